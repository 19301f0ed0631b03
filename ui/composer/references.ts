// Turns a reference in the draft, such as `#12` or an issue's address, into a context chip.
import { chipOf } from "../../machines/client/composer/drafts.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { beforeSending, placeChip } from "./attachments.ts";
import type { ReferenceSource } from "./slots.ts";

/** Where the reference stands as a word of its own. The user may have typed or deleted while it was loaded. */
function spanOf(text: string, reference: string): { start: number; end: number } | undefined {
  let start = text.lastIndexOf(reference);
  while (start >= 0 && /\w/.test(text.charAt(start + reference.length)))
    start = start === 0 ? -1 : text.lastIndexOf(reference, start - 1);
  return start < 0 ? undefined : { start, end: start + reference.length };
}

export function expandReference(workbench: Workbench, id: string, source: ReferenceSource, reference: string): void {
  void beforeSending(id, async () => {
    try {
      const loaded = await source.load(workbench, id, reference);
      const span = spanOf(workbench.drafts.of(id).text, reference);
      if (!loaded || !span) return true;
      placeChip(workbench, id, chipOf(loaded.context), span);
      loaded.placed?.();
      return true;
    } catch (error) {
      toast(`${reference} could not be read. ${messageOf(error)}`, { level: "error" });
      return false;
    }
  });
}
