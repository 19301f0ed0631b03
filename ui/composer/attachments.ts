import { chipFor } from "../../machines/client/chips.ts";
import { attachedIn, freeName } from "../../machines/client/drafts.ts";
import { type Attachment, isImage, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from "../../machines/protocol/prompt.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { applyEdit, composerField } from "./field.ts";

/** Within what every provider takes, also once the bytes are base64. */
const MAX_IMAGE_SIDE = 2000;
const MAX_IMAGE_BYTES = 3.5 * 1024 * 1024;
const MAX_SOURCE_IMAGE_BYTES = 100 * 1024 * 1024;

/** An image that a provider refuses would stay in the history and fail every later turn, so it is made to fit now. */
async function fittedImage(file: File): Promise<Blob> {
  if (file.size > MAX_SOURCE_IMAGE_BYTES) throw new Error("it is larger than 100 MB");
  const image = await createImageBitmap(file).catch(() =>
    Promise.reject(new Error("it is not an image that this browser can read")),
  );
  let scale = Math.min(1, MAX_IMAGE_SIDE / Math.max(image.width, image.height));
  if (scale === 1 && file.size <= MAX_IMAGE_BYTES && isImage({ mime: file.type })) return file;
  for (let type = file.type === "image/jpeg" ? file.type : "image/png"; ; type = "image/jpeg") {
    const canvas = new OffscreenCanvas(
      Math.max(1, Math.round(image.width * scale)),
      Math.max(1, Math.round(image.height * scale)),
    );
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    const fitted = await canvas.convertToBlob({ type, quality: 0.88 });
    if (fitted.size <= MAX_IMAGE_BYTES) return fitted;
    if (type === "image/jpeg") scale *= 0.75;
  }
}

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

/** Puts a chip at the caret for each file. One that cannot be used is refused by name, and the others still go in. */
export async function attach(workbench: Workbench, id: string, files: readonly File[]): Promise<void> {
  const { drafts, route } = workbench;
  for (const file of files) {
    try {
      if (attachedIn(drafts.of(id)).length >= MAX_ATTACHMENTS)
        throw new Error(`a prompt takes at most ${MAX_ATTACHMENTS} attachments`);
      const kept = await keepFile(workbench, file.name, await usable(file));
      const { attachments, text } = drafts.of(id);
      const name = freeName(file.name, attachments);
      drafts.change(id, { attachments: [...attachments, { ...kept, name }] });
      const field = route.current.id === id ? composerField() : null;
      const gap = /\S$/.test(text.slice(0, field?.selectionEnd)) ? " " : "";
      if (field)
        applyEdit(field, { start: field.selectionEnd, end: field.selectionEnd, insert: `${gap}${chipFor(name)} ` });
      else drafts.change(id, { text: `${text}${gap}${chipFor(name)} ` });
    } catch (error) {
      toast(`${file.name} was not attached: ${messageOf(error)}.`, { level: "error" });
    }
  }
}

export function chooseFiles(workbench: Workbench, id: string): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.addEventListener("change", () => void attach(workbench, id, [...(input.files ?? [])]));
  input.click();
}
