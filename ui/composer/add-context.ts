import { chipOf } from "../../machines/client/composer/drafts.ts";
import type { PromptContext } from "../../machines/client/composer/prompt-context.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { attach, placeChip } from "./attachments.ts";
import { MAX_INLINE_PASTE_LENGTH } from "./paste.ts";

/** Inserts a context chip at the caret. The prompt gets its label there, and its text at the end. */
export async function addContext(workbench: Workbench, id: string, context: PromptContext): Promise<void> {
  const { kind, label, text, source } = context;
  if (!/^[\w./-]+$/.test(kind))
    throw new Error(`The kind of a context may contain only letters, digits and ._/-, but it is “${kind}”.`);
  if (text.length > MAX_INLINE_PASTE_LENGTH)
    return attach(workbench, id, [new File([text], `${label}.txt`, { type: "text/plain" })]);
  try {
    placeChip(workbench, id, chipOf({ kind, label, text, source: source?.replaceAll(/\s/g, " ") }));
  } catch (error) {
    toast(`${label} was not added: ${messageOf(error)}.`, { level: "error" });
  }
}
