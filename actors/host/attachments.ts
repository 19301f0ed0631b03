import { hash } from "node:crypto";
import { existsSync, linkSync, mkdirSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import {
  type Attachment,
  FILE_LINE,
  isImage,
  MAX_ATTACHMENT_BYTES,
  type Prompt,
  storedName,
} from "../../machines/protocol/prompt.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { DeliveredPrompt } from "../../machines/protocol/runtime.ts";

const KEPT_MS = 90 * 86_400_000;

export interface Fingerprint {
  readonly size: number;
  readonly digest: string;
}

export function fingerprintOf(bytes: Uint8Array): Fingerprint {
  return { size: bytes.length, digest: hash("sha256", bytes) };
}

/** The attachments that a text names in the lines that `named` adds. */
export function attachmentIdsIn(text: string): string[] {
  return Array.from(
    text.matchAll(/Attached file: .{0,4096}?attachments[/\\]+([0-9a-f-]{36})[/\\]/g),
    ([, id = ""]) => id,
  );
}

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
    if (missing)
      throw new Refusal("not-found", `The attachment ${missing.name} is no longer available. Attach it again.`);
  }

  /** The text, with a line for each file that says where it is. A sandbox can read only those in its `sharedFolder`. */
  named(text: string, attachments: readonly Attachment[] = [], sharedFolder?: string): string {
    const lines = attachments.map((attachment) => FILE_LINE + this.#share(attachment, sharedFolder));
    return lines.length > 0 ? `${text}\n\n${lines.join("\n")}` : text;
  }

  resolve(prompt: Prompt, sharedFolder?: string): DeliveredPrompt {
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
        sharedFolder,
      ),
    };
  }

  /** The attachments that have one of these contents. An image reaches a journal without its id. */
  async withContent(wanted: readonly Fingerprint[]): Promise<string[]> {
    const found: string[] = [];
    for (const id of wanted.length > 0 ? await this.ids() : []) {
      for (const name of await readdir(join(this.#folder, id))) {
        const path = join(this.#folder, id, name);
        const { size } = await stat(path);
        const digests = wanted.filter((print) => print.size === size).map(({ digest }) => digest);
        if (digests.length > 0 && digests.includes(fingerprintOf(await readFile(path)).digest)) found.push(id);
      }
    }
    return found;
  }

  async ids(): Promise<string[]> {
    const entries = existsSync(this.#folder) ? await readdir(this.#folder, { withFileTypes: true }) : [];
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  }

  async remove(id: string): Promise<void> {
    // An id that a damaged row has emptied would name the whole folder.
    if (/^[0-9a-f-]{36}$/i.test(id)) await rm(join(this.#folder, id), { recursive: true, force: true });
  }

  async prune(stillQueued: ReadonlySet<string>, failed: (id: string, error: unknown) => void): Promise<void> {
    for (const id of await this.ids()) {
      try {
        if (!stillQueued.has(id) && Date.now() - (await stat(join(this.#folder, id))).mtimeMs > KEPT_MS)
          await this.remove(id);
      } catch (error) {
        failed(id, error);
      }
    }
  }

  #share(attachment: Attachment, folder = this.#folder): string {
    const [stored, shared] = [this.#pathOf(attachment), this.#pathOf(attachment, folder)];
    if (existsSync(stored) && !existsSync(shared)) {
      mkdirSync(dirname(shared), { recursive: true });
      linkSync(stored, shared);
    }
    return shared;
  }

  #pathOf({ id, name }: Attachment, folder = this.#folder): string {
    return join(folder, id, storedName(name));
  }
}
