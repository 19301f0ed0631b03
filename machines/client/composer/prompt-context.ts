// A chip's context travels in the prompt's own text, so every runtime reads it and every transcript keeps it.
import { CONTEXT_START } from "../../protocol/prompt.ts";

/** A text that goes with a prompt, and that the composer shows as a chip. */
export interface PromptContext {
  /** Letters, digits and `._/-`. It selects the kit's icon and Detail, and tells the model what the text is. */
  readonly kind: string;
  /** The chip's label, which also stands for the context in the prompt's text. */
  readonly label: string;
  readonly text: string;
  /** Where it is from, such as `src/a.ts:3-9`. */
  readonly source?: string;
}

const BLOCK = /\n\nContext \[(.{1,255}?)\] \(([\w./-]+)\)(?: from (.+))?:\n(`{3,})\n([^]*?)\n\4(?=\n|$)/gy;

/** Returns the text to append to a prompt for that context. */
export function blockOf({ label, kind, source, text }: PromptContext): string {
  let fence = "```";
  // The fence is longer than any run of backticks inside, so that the text cannot end its own block.
  for (const [ticks] of text.matchAll(/`{3,}/g)) if (ticks.length >= fence.length) fence = `${ticks}\``;
  return `${CONTEXT_START}${label}] (${kind})${source ? ` from ${source}` : ""}:\n${fence}\n${text}\n${fence}`;
}

/** Splits a prompt into the user's text and the context blocks that follow it. */
export function splitContext(prompt: string): { words: string; contexts: PromptContext[] } {
  const start = prompt.indexOf(CONTEXT_START);
  if (start < 0) return { words: prompt, contexts: [] };
  let end = start;
  const contexts = [...prompt.slice(start).matchAll(BLOCK)].map(
    ([block, label = "", kind = "", source, , text = ""]) => {
      end += block.length;
      return { label, kind, source, text };
    },
  );
  return { words: prompt.slice(0, start) + prompt.slice(end), contexts };
}
