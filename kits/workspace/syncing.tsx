// Fetch, Pull and "Update from <base>" in the page.
import { deferred, reviseWork, type Workbench } from "tau/kit/view";
import type { MenuEntry } from "../common/api.ts";
import { type Checkout, type Distance, type UpdateRequest, workspace } from "./protocol.ts";
import { describeUpdate } from "./words.ts";

const UpdateDialog = deferred(() => import("./update-dialog.tsx"));

async function whileShowing<Result>(workbench: Workbench, text: string, work: Promise<Result>): Promise<Result> {
  workbench.toast(text, { sticky: true });
  try {
    return await work;
  } finally {
    workbench.closeToast(text);
    reviseWork();
  }
}

export async function fetch(workbench: Workbench, cwd: string): Promise<void> {
  await whileShowing(workbench, "Fetching…", workbench.peer.ask(workspace, "fetch", { cwd }));
  workbench.toast("Fetched from all remotes.");
}

async function updateFrom(workbench: Workbench, cwd: string, from: UpdateRequest["from"]): Promise<void> {
  const { id } = workbench.composers.onScreen;
  const work = workbench.peer.ask(workspace, "update", { cwd, from });
  const result = await whileShowing(workbench, from === "base" ? "Updating…" : "Pulling…", work);
  if (result.files.length === 0) workbench.toast(describeUpdate(result));
  else workbench.overlay.set(<UpdateDialog update={result} thread={id} cwd={cwd} />);
}

export const update = (workbench: Workbench, cwd: string): Promise<void> => updateFrom(workbench, cwd, "base");
export const pull = (workbench: Workbench, cwd: string): Promise<void> => updateFrom(workbench, cwd, "upstream");

export function syncEntries(workbench: Workbench, cwd: string, { base, upstream, hasRemote }: Checkout): MenuEntry[] {
  const hint = ({ behind }: Distance): string | undefined =>
    behind > 0 ? `${behind.toLocaleString()} behind` : undefined;
  const entries: MenuEntry[] = [
    ...(base ? [{ label: `Update from ${base.name}`, hint: hint(base), run: () => update(workbench, cwd) }] : []),
    ...(upstream ? [{ label: "Pull", hint: hint(upstream), run: () => pull(workbench, cwd) }] : []),
    ...(hasRemote ? [{ label: "Fetch", run: () => fetch(workbench, cwd) }] : []),
  ];
  return entries.length > 0 ? [...entries, "separator"] : [];
}
