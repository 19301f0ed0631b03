import { openPanel, type Workbench } from "tau/kit/view";
import { type Split, terminalsOf } from "./protocol.ts";
import { shared } from "./shared.ts";

export const PANEL = "terminal";

export function bringForward(thread: string, id: string): void {
  shared.current.front.put(thread, id);
  shared.current.focusRequest.set(id);
}

export function noteDraft({ drafts }: Workbench, thread: string): void {
  if (drafts.of(thread).fresh) shared.current.drafted.put(thread, true);
}

/** Opens a terminal for the thread on screen, and gives it the focus. */
export async function openTerminal(workbench: Workbench, options: { run?: string; split?: Split } = {}): Promise<void> {
  const { id: thread } = workbench.route.current;
  const cwd = workbench.navigation.projectOnScreen;
  if (cwd === undefined) throw new Error("Choose a project first: a terminal starts in its folder.");
  const { opening } = shared.current;
  noteDraft(workbench, thread);
  opening.add(thread);
  try {
    openPanel(workbench, PANEL);
    bringForward(thread, await workbench.peer.ask(terminalsOf(thread), "open", { cwd, ...options }));
  } finally {
    opening.delete(thread);
  }
}
