import { firstState, modelsOf, type ThreadRow, Transcript } from "tau/kit";
import { type PaletteRow, ranked, RuntimeMark, stateOfRuntime, type Workbench } from "tau/kit/view";

/** Short enough to read through before it is sent. */
const RECAP_LENGTH = 8000;
const MAX_FILES = 40;

/** The first prompt of the thread that takes over. It needs no model, so it can be had at a usage limit. */
function summaryOf(
  { title, cwd }: { title: string; cwd: string },
  from: string,
  items: readonly Transcript.Item[],
): string {
  const changed = items.flatMap((item) =>
    item.kind === "tool" && item.status === "done" && (item.action === "edit" || item.action === "write")
      ? [item.subject.startsWith(`${cwd}/`) ? item.subject.slice(cwd.length + 1) : item.subject]
      : [],
  );
  const files = [...new Set(changed)];
  const listed = files.slice(-MAX_FILES).map((file) => `- ${file}`);
  const more = files.length > MAX_FILES ? [`- and ${files.length - MAX_FILES} more`] : [];
  // Messages say more than tool calls do, except at the end, where the calls show the state of the work.
  const lastSaid = items.findLastIndex(({ kind }) => kind === "user" || kind === "assistant");
  const told = items.filter((item, at) => item.kind !== "tool" || at > lastSaid);
  return [
    `Continue: ${title.replace(/^Continue: /, "")}`,
    `${from} began this work in the same folder. Check the state of the files, then go on from where it stopped.`,
    ...(files.length > 0 ? [["Files that it changed:", ...listed, ...more].join("\n")] : []),
    `The conversation so far:\n\n${Transcript.recap(told, RECAP_LENGTH)}`,
  ].join("\n\n");
}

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
  workbench.drafts.change(id, { text: summaryOf(info, from, items), access, fresh });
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
