import { type Draft, isBlank } from "../../machines/client/composer/drafts.ts";
import { startOf } from "../../machines/client/outbox/outbox.ts";
import { focusComposer } from "../composer/field.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Route, Workbench } from "../workbench.ts";

/** A phone shows its list, and so no thread. */
export function isOnList({ form, sidebarOpen }: Workbench): boolean {
  return form.current === "phone" && sidebarOpen.current;
}

/** Shows a thread or a draft. An empty draft is dropped when it is left. */
export function openThread(
  { route, drafts, finding, sidebarOpen, stages, form, views, outbox }: Workbench,
  id: string,
  reveal?: Route["reveal"],
): void {
  const left = route.current.id;
  const isUnsent = startOf(outbox.current.prompts, id);
  // The thread is requested first, so that the host reads it while the page renders.
  if (left !== id && !drafts.of(id).fresh && !isUnsent) views.of(id);
  if (form.current === "phone") sidebarOpen.set(false);
  stages.of(id).actor.send({ type: "show-chat" });
  if (left === id && !reveal) return;
  finding.set(false);
  route.set({ id, reveal });
  if (left !== id && drafts.of(left).fresh && isBlank(drafts.of(left))) drafts.put(left, undefined);
}

/** Shows the composer of a new thread in that folder. */
export function openDraft(
  workbench: Workbench,
  cwd: string | undefined,
  choices?: Pick<Draft, "runtime" | "model">,
): void {
  const id = crypto.randomUUID();
  workbench.drafts.change(id, { ...choices, fresh: { at: Date.now(), cwd } });
  openThread(workbench, id);
  focusComposer();
}

/** Returns a phone to its list. An empty draft replaces the thread, so that the thread does not count as seen. */
export function showList(workbench: Workbench): void {
  if (isOnList(workbench)) return;
  openDraft(workbench, undefined);
  workbench.sidebarOpen.set(true);
}

/** Returns the folder of the thread or draft that is on screen. */
export function projectOnScreen({ route, views, drafts }: Workbench): string | undefined {
  return views.view(route.current.id)?.info.cwd ?? drafts.of(route.current.id).fresh?.cwd;
}

/** Discards the draft of a new thread. */
export function discardDraft(workbench: Workbench, id: string): void {
  const { drafts, route } = workbench;
  const draft = drafts.of(id);
  if (route.current.id === id) openDraft(workbench, draft.fresh?.cwd);
  drafts.put(id, undefined);
  if (!isBlank(draft))
    toast("The draft was discarded.", { action: { label: "Undo", run: () => drafts.put(id, draft) } });
}

/** For a thread that the user has picked: its composer takes the keyboard, unless they came to read a message. */
export function chooseThread(workbench: Workbench, id: string, reveal?: Route["reveal"]): void {
  openThread(workbench, id, reveal);
  if (!reveal) focusComposer();
}
