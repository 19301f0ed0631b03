import { chipFor, type Span } from "../../machines/client/composer/chips.ts";
import { attachedIn, type Chip, freeName } from "../../machines/client/composer/drafts.ts";
import { type Attachment, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from "../../machines/protocol/prompt.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { applyEdit, composerField } from "./field.ts";
import { fittedImage } from "./fitted-image.ts";

async function usable(file: File): Promise<Blob> {
  if (file.size === 0) throw new Error("it is empty");
  if (file.type.startsWith("image/") && file.type !== "image/svg+xml") return fittedImage(file);
  if (file.size > MAX_ATTACHMENT_BYTES) throw new Error("it is larger than 25 MB");
  // A copy, since the file on disk may change before the prompt is sent.
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(new Error("it is a folder, or cannot be read")));
  return new Blob([bytes], { type: file.type });
}

/** Keeps a file's bytes on this device, and describes it for a draft. */
export async function keepFile({ platform }: Workbench, name: string, blob: Blob): Promise<Attachment> {
  const attachment = { id: crypto.randomUUID(), name, mime: blob.type, size: blob.size };
  await platform.files.put(attachment.id, blob);
  return attachment;
}

/** Puts a chip at the caret, or at the draft's end while its composer is not on screen. */
export function placeChip({ drafts, route }: Workbench, id: string, chip: Chip, replaced?: Span): void {
  const { attachments, text } = drafts.of(id);
  if (attachedIn(drafts.of(id)).length >= MAX_ATTACHMENTS)
    throw new Error(`a prompt can have up to ${MAX_ATTACHMENTS} attachments`);
  const name = freeName(chip.name, attachments);
  drafts.change(id, { attachments: [...attachments, { ...chip, name }] });
  const field = route.current.id === id ? composerField() : null;
  if (replaced) {
    const { start, end } = replaced;
    const insert = chipFor(name);
    if (!field || field !== document.activeElement)
      return drafts.change(id, { text: text.slice(0, start) + insert + text.slice(end) });
    const { selectionEnd: caret } = field;
    return applyEdit(field, { start, end, insert, caret: caret < end ? caret : caret + insert.length - (end - start) });
  }
  const at = field?.selectionEnd ?? text.length;
  const insert = `${/\S/.test(text.charAt(at - 1)) ? " " : ""}${chipFor(name)} `;
  field?.focus();
  // A covered field cannot take the focus, and the edit would go to the focused element instead.
  if (field && field === document.activeElement) applyEdit(field, { start: at, end: at, insert });
  else drafts.change(id, { text: text.slice(0, at) + insert + text.slice(at) });
}

async function addChips(workbench: Workbench, id: string, files: readonly File[]): Promise<boolean> {
  let allAdded = true;
  for (const file of files) {
    try {
      placeChip(workbench, id, await keepFile(workbench, file.name, await usable(file)));
    } catch (error) {
      toast(`${file.name} was not attached: ${messageOf(error)}.`, { level: "error" });
      allAdded = false;
    }
  }
  return allAdded;
}

/** The drafts that chips are being added to, each with a promise of whether all were added. */
export const attaching = new Map<string, Promise<boolean>>();

/** A send waits for `add`, and is dropped if that returns false. */
export async function beforeSending(id: string, add: () => Promise<boolean>): Promise<void> {
  const earlier = attaching.get(id) ?? Promise.resolve(true);
  const adding = earlier.then(async (allAdded) => (await add()) && allAdded);
  attaching.set(id, adding);
  await adding;
  if (attaching.get(id) === adding) attaching.delete(id);
}

/** Inserts a chip at the caret for each file. An unusable file is reported, and the others are still added. */
export function attach(workbench: Workbench, id: string, files: readonly File[]): Promise<void> {
  return beforeSending(id, () => addChips(workbench, id, files));
}

export function chooseFiles(workbench: Workbench, id: string): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.addEventListener("change", () => void attach(workbench, id, [...(input.files ?? [])]));
  input.click();
}
