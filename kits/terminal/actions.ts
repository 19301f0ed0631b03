// What the kit's commands do. Each has the name of its command.
import { openPanel, type Workbench } from "tau/kit/view";
import { addContext } from "tau/kit/widgets";
import { bringForward, openTerminal, PANEL } from "./open.ts";
import { type Split, terminalsOf } from "./protocol.ts";
import { shared } from "./shared.ts";

const hasKeyboard = (): boolean => Boolean(document.activeElement?.closest(".terminals"));

export function toggle(workbench: Workbench): void {
  if (!hasKeyboard()) return openPanel(workbench, PANEL);
  workbench.stage.closePanel(PANEL);
  workbench.composers.focus();
}

export function run(workbench: Workbench, text?: string): Promise<void> {
  return openTerminal(workbench, { run: text?.trim() ? text.replaceAll("\r\n", "\n") : undefined });
}

export function leave(workbench: Workbench): void {
  workbench.stages.of(workbench.route.current.id).actor.send({ type: "show-chat" });
  workbench.composers.focus();
}

function split(workbench: Workbench, side: Split["side"]): Promise<void> {
  const of = shared.current.panel?.current.id;
  return openTerminal(workbench, { split: of === undefined ? undefined : { of, side } });
}
export const splitRight = (workbench: Workbench): Promise<void> => split(workbench, "right");
export const splitBelow = (workbench: Workbench): Promise<void> => split(workbench, "below");

export function next({ route }: Workbench): void {
  const { terminals = [], current } = shared.current.panel ?? {};
  const following = terminals[terminals.findIndex(({ id }) => id === current?.id) + 1] ?? terminals[0];
  if (following) bringForward(route.current.id, following.id);
}

export async function quote(workbench: Workbench): Promise<void> {
  const text = shared.current.panel?.text().trimEnd();
  if (!text) return workbench.toast("The terminal is empty.");
  await addContext(workbench, workbench.route.current.id, { kind: "terminal-output", label: "Terminal", text });
  leave(workbench);
}

export async function close({ peer, route }: Workbench): Promise<void> {
  const { terminals = [], current } = shared.current.panel ?? {};
  if (!current) return;
  const { id: thread } = route.current;
  await peer.ask(terminalsOf(thread), "close", { id: current.id });
  const others = terminals.filter(({ id }) => id !== current.id);
  const successor = others.findLast(({ tab }) => tab === current.tab) ?? others.at(-1);
  if (successor) bringForward(thread, successor.id);
}
