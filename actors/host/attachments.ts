import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { type Attachment, isImage, MAX_ATTACHMENT_BYTES, type Prompt } from "../../machines/protocol/prompt.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { DeliveredPrompt } from "../../machines/protocol/runtime.ts";

const KEPT_MS = 90 * 86_400_000;
/** Short enough for any file system, at four bytes a character. */
const NAME_LENGTH = 60;

/** The files that clients have attached, each in a folder named by its id. */
export class AttachmentStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async store(attachment: Attachment, bytes: Uint8Array): Promise<void> {
    if (bytes.length > MAX_ATTACHMENT_BYTES) throw new Refusal("invalid", `${attachment.name} is larger than 25 MB.`);
    const path = this.#pathOf(attachment);
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), { mode: 0o600 });
  }

  check(attachments: readonly Attachment[] = []): void {
    const missing = attachments.find((attachment) => !existsSync(this.#pathOf(attachment)));
    if (missing) throw new Refusal("not-found", `The attachment ${missing.name} is not on the host. Attach it again.`);
  }

  /** The text, with a line for each file that says where it is. */
  named(text: string, attachments: readonly Attachment[] = []): string {
    const lines = attachments.map((attachment) => `Attached file: ${this.#pathOf(attachment)}`);
    return lines.length > 0 ? `${text}\n\n${lines.join("\n")}` : text;
  }

  resolve(prompt: Prompt): DeliveredPrompt {
    const { attachments = [] } = prompt;
    // A line that names a file would be run as one more command.
    if (prompt.shell) return { ...prompt, images: [] };
    const images = attachments.filter(isImage).map((image) => ({ path: this.#pathOf(image), mime: image.mime }));
    return {
      ...prompt,
      images,
      text: this.named(
        prompt.text,
        attachments.filter((attachment) => !isImage(attachment)),
      ),
    };
  }

  async prune(stillQueued: ReadonlySet<string>): Promise<void> {
    for (const id of existsSync(this.#folder) ? await readdir(this.#folder) : []) {
      const folder = join(this.#folder, id);
      if (!stillQueued.has(id) && Date.now() - (await stat(folder)).mtimeMs > KEPT_MS)
        await rm(folder, { recursive: true });
    }
  }

  #pathOf({ id, name }: Attachment): string {
    const safe = Array.from(name.replaceAll(/[^\p{L}\p{N}._-]+/gu, "_"))
      .slice(-NAME_LENGTH)
      .join("");
    return join(this.#folder, id, safe.replace(/^\.+$/, "file"));
  }
}
