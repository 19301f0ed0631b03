import { firstState, modelsOf, Transcript } from "tau/kit";
import { ranked, RuntimeMark, stateOfRuntime, type Workbench } from "tau/kit/view";
import type { PaletteRow, ThreadRow } from "../common/api.ts";
import { summaryOf } from "./api.ts";

/** Short enough to read through before it is sent. */
const RECAP_LENGTH = 8000;

/** The summary goes into a draft, where it can be edited and given a model like any other. */
export async function continueIn(
  workbench: Workbench,
  thread: string,
  to: { runtime: string; model?: string },
): Promise<void> {
  const { runtimes } = await firstState(workbench.host);
  const { info, items } = await Transcript.readWhole(workbench.peer, thread);
  const from = runtimes.find(({ id }) => id === info.runtime)?.label ?? info.runtime;
  const { mode = info.mode } = workbench.drafts.of(thread);
  workbench.navigation.openDraft(info.cwd, to);
  const { id } = workbench.route.current;
  // A restriction carries over, but the user must grant full access again.
  const access = info.access === "full" ? undefined : info.access;
  // The work so far is in these folders, so a default of a new worktree must not apply.
  const fresh = { at: Date.now(), cwd: info.cwd, addedFolders: info.addedFolders, isFolderChosen: true };
  workbench.drafts.change(id, { text: summaryOf(info, from, items, RECAP_LENGTH), access, fresh });
  await workbench.composers.carryMode(id, mode);
}

/** The other runtimes, those that can run first. One that cannot leads to its card. */
export async function targetsFor(
  workbench: Workbench,
  thread: Pick<ThreadRow, "id" | "runtime">,
  query: string,
): Promise<PaletteRow[]> {
  const { runtimes } = await firstState(workbench.host);
  const rows = runtimes
    .filter(({ id }) => id !== thread.runtime)
    .map(async ({ id, label }) => {
      const { ready, text } = stateOfRuntime({ catalog: await workbench.peer.ask(modelsOf(id), "refresh", {}) });
      const run = (): unknown =>
        ready ? continueIn(workbench, thread.id, { runtime: id }) : workbench.navigation.openRuntimeCard(id);
      return { id, label, ready, run, icon: <RuntimeMark runtime={id} />, note: ready ? undefined : text };
    });
  const sorted = (await Promise.all(rows)).toSorted((a, b) => Number(b.ready) - Number(a.ready));
  return ranked(sorted, query);
}
