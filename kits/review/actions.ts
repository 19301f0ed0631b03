import { messageOf } from "tau/kit";
import { composerGates, reviseWork, type Workbench } from "tau/kit/view";
import { Failure } from "tau/kit/widgets";
import { type Comment, lineOf, type PlacedComment, promptOf, type ShownFile } from "./comments.ts";
import { placeComments } from "./current-lines.ts";
import { stateOf, type Revert } from "./kept.ts";
import type { Changes } from "./loading.ts";
import { review } from "./protocol.ts";
import { viewedMarkOf } from "./rows.ts";

const MAX_VIEWED = 3000;
const MAX_REVERTS = 50;

export type Verb = "stage" | "unstage" | "revert";
/** Runs something that changes the repository, and then shows the result. */
export type Act = (name: string, work: () => Promise<unknown>) => void;

export function toggleViewed(workbench: Workbench, file: ShownFile): void {
  const { viewed } = stateOf(workbench);
  const mark = viewedMarkOf(file);
  const others = viewed.current.filter((other) => other !== mark);
  viewed.set(others.length < viewed.current.length ? others : [...others.slice(-MAX_VIEWED), mark]);
}

export async function undoRevert(workbench: Workbench, { cwd, at, reverted }: Revert): Promise<void> {
  const { reverts } = stateOf(workbench);
  await workbench.peer.ask(review, "undo-revert", { cwd, reverted });
  reverts.set(reverts.current.filter((other) => other.at !== at));
}

export async function change(
  workbench: Workbench,
  cwd: string,
  verb: Verb,
  { file: { path, from, version }, hunk }: { file: ShownFile; hunk?: number },
  act: Act,
): Promise<void> {
  const shown = { path, from, version, hunk };
  if (verb !== "revert") return workbench.peer.ask(review, verb, { cwd, shown });
  const revert = { cwd, at: Date.now(), reverted: await workbench.peer.ask(review, "revert", { cwd, shown }) };
  const { reverts } = stateOf(workbench);
  reverts.set([revert, ...reverts.current].slice(0, MAX_REVERTS));
  const action = { label: "Undo", run: () => act("undo", () => undoRevert(workbench, revert)) };
  workbench.toast(`Reverted ${hunk === undefined ? "" : "a hunk of "}${path}`, { action });
}

export function changeAll(
  { peer }: Workbench,
  cwd: string,
  group: "unstaged" | "staged",
  all: readonly ShownFile[],
): Promise<void> {
  const files = all.filter((file) => file.group === group).map(({ path, from, version }) => ({ path, from, version }));
  return peer.ask(review, group === "staged" ? "unstage-all" : "stage-all", { cwd, files });
}

export async function push(workbench: Workbench, cwd: string): Promise<void> {
  try {
    const { to, moved } = await workbench.peer.ask(review, "push", { cwd });
    workbench.toast(moved ? `Pushed to ${to}` : `${to} is up to date`);
  } catch (error) {
    Failure.toast(workbench, "Nothing was pushed", messageOf(error));
  }
  reviseWork();
}

/** Pi's login to a provider is not the one that another runtime uses. */
export function modelToAsk({ composers }: Workbench): string | undefined {
  const { runtime, modelKey } = composers.onScreen;
  return runtime === "pi" ? modelKey : undefined;
}

export function commentsOf(all: ReadonlyMap<string, Comment>, thread: string, folder: string | undefined): Comment[] {
  return [...all.values()].filter((comment) => comment.thread === thread && comment.folder === folder);
}

/** While the host is away, the diff on screen is the newest that this page knows of the files. */
async function placed(
  workbench: Workbench,
  cwd: string,
  comments: readonly Comment[],
  files: readonly ShownFile[],
): Promise<PlacedComment[]> {
  if (workbench.connection.getSnapshot().matches({ linked: "online" }))
    return workbench.asOneCommand(() => placeComments(workbench.peer, cwd, comments));
  return comments.map((one) => {
    const line = lineOf(one, files);
    return { ...one, number: line?.new ?? line?.old ?? one.number, gone: !line || one.source?.turn !== undefined };
  });
}

/** The comments go only once the outbox or the composer has them, both of which outlast the page. */
export async function sendComments(
  workbench: Workbench,
  { thread, cwd }: { thread: string; cwd: string },
  changes?: Changes,
): Promise<void> {
  const { comments } = stateOf(workbench);
  const folder = workbench.navigation.addedFolderOnScreen;
  const composer = workbench.composers.onScreen;
  const { fresh } = composer.draft;
  if (!fresh) for (const gate of workbench.registry.read(composerGates)) if (!(await gate(workbench, composer))) return;
  const standing =
    changes?.standing ?? (await workbench.asOneCommand(() => workbench.peer.ask(review, "standing", { cwd })));
  const all = commentsOf(comments.current, thread, folder);
  const written = all.filter(({ text }) => text.trim());
  if (written.length === 0) return;
  const text = promptOf(await placed(workbench, cwd, written, changes?.files ?? []), standing);
  // They were sent or edited in the meantime.
  if (written.some((one) => comments.current.get(one.id)?.text !== one.text)) return;
  // A new thread is started by its composer, which holds the choices for it.
  if (fresh) workbench.drafts.restore(thread, { text });
  else {
    workbench.composers.sendPrompt(thread, { text });
    // On a phone Review covers the conversation, so the prompt cannot be seen to arrive.
    if (workbench.form.current === "phone") workbench.stage.send({ type: "hide" });
  }
  // One that was empty may have been written since.
  for (const one of all) if (comments.current.get(one.id)?.text === one.text) comments.put(one.id, undefined);
  if (fresh && composer.draft.text.trim() === "")
    await workbench.composers.sendDraft(workbench.composers.onScreen, false);
  workbench.composers.focus();
}
