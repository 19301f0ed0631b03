import type { Workbench } from "../workbench.ts";

/** This thread's prompts, then all others sent from this device; newest first. */
export function historyOf({ views, promptHistory }: Workbench, id: string): string[] {
  const { items = [], queue = [] } = views.view(id) ?? {};
  const own = [...items.filter((item) => item.kind === "user"), ...queue.filter(({ continuation }) => !continuation)];
  return [...new Set([...own.map(({ text }) => text).toReversed(), ...promptHistory.current])];
}
