import type { ClipboardEvent } from "react";
import { isShell } from "../../machines/client/composer/drafts.ts";
import { MAX_PROMPT_LENGTH } from "../../machines/protocol/prompt.ts";
import { IS_WEBKIT } from "../format.ts";
import { attempt } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { attach } from "./attachments.ts";
import { expandReference } from "./references.ts";
import { contextKinds, referenceSourcesOf } from "./slots.ts";

/** A longer text becomes a file, since a field that long is slow to type in and hard to scroll. */
export const MAX_INLINE_PASTE_LENGTH = 100_000;
export const PASTED_TEXT = "Pasted text";

/** A paste event does not say which command caused it, so the chord or the menu sets this beforehand. */
export const nextPaste = { asText: false };

export function checkRoom(length: number): void {
  if (length > MAX_PROMPT_LENGTH)
    throw new Error("Nothing was pasted: a prompt can be up to 4,000,000 characters long. Attach the text as a file.");
}

/** WebKit on Linux leaves an image out of the paste event, but lets the page read the clipboard during that event. */
async function pasteUnlistedImage(workbench: Workbench, id: string): Promise<void> {
  const [item] = await navigator.clipboard.read();
  if (!item?.types.includes("image/png")) return;
  await attach(workbench, id, [new File([await item.getType("image/png")], "image.png", { type: "image/png" })]);
}

export function paste(workbench: Workbench, id: string, event: ClipboardEvent<HTMLTextAreaElement>): void {
  const { clipboardData: data, currentTarget: field } = event;
  const { asText } = nextPaste;
  nextPaste.asText = false;
  if (IS_WEBKIT && data.types.length === 0) return attempt(() => pasteUnlistedImage(workbench, id));
  const text = data.getData("text/plain");
  // Office programs put a picture of the copied text beside it.
  const copiedText = text !== "" && (asText || data.types.includes("text/html"));
  const files =
    text.length > MAX_INLINE_PASTE_LENGTH && !asText
      ? [new File([text], `${PASTED_TEXT}.txt`, { type: "text/plain" })]
      : copiedText
        ? []
        : [...data.files];
  const length = field.value.length - (field.selectionEnd - field.selectionStart) + text.length;
  if (files.length === 0 && length <= MAX_PROMPT_LENGTH) {
    const sources = asText || isShell(field.value) ? [] : referenceSourcesOf(workbench.registry.read(contextKinds));
    const source = sources.find((one) => one.takesPasted(text));
    return source && expandReference(workbench, id, source, text.trim());
  }
  event.preventDefault();
  attempt(() => (files.length > 0 ? attach(workbench, id, files) : checkRoom(length)));
}
