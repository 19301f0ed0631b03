import { splitFiles } from "../../machines/protocol/prompt.ts";
import type { Workbench } from "../workbench.ts";

const HISTORY_LENGTH = 200;
const MAX_REMEMBERED_LENGTH = 5000;

/** The typed text by prompt id, since Pi stores only what a template expanded to. */
const asTyped = new Map<string | undefined, string>();

export function remember({ promptHistory }: Workbench, prompt: string, text: string): void {
  if (text.length > MAX_REMEMBERED_LENGTH) return;
  asTyped.set(prompt, text);
  promptHistory.set([text, ...promptHistory.current.filter((sent) => sent !== text)].slice(0, HISTORY_LENGTH));
}

/** This thread's prompts, then all others sent from this device; newest first. */
export function historyOf({ views, promptHistory }: Workbench, id: string): string[] {
  const { items = [], queue = [] } = views.view(id) ?? {};
  const own = [
    ...items
      .filter((item) => item.kind === "user")
      .map(({ prompt, text }) => asTyped.get(prompt) ?? splitFiles(text).text),
    ...queue.filter(({ continuation }) => !continuation).map(({ text }) => text),
  ];
  return [...new Set([...own.toReversed(), ...promptHistory.current])].filter((text) => text !== "");
}
