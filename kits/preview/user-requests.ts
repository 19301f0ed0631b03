import type { FileChooser } from "playwright-core";
import { Refusal } from "tau/kit";
import type { SentFile, UserRequest } from "./protocol.ts";

interface Answer {
  readonly files?: readonly SentFile[];
  readonly text?: string;
}

/** What a page waits for that only the user can give: files, or the clipboard. A newer request declines the older one. */
export class UserRequests {
  readonly #changed: () => void;
  #open: { request: UserRequest; settle: (answer: Answer) => unknown } | undefined;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get current(): UserRequest | undefined {
    return this.#open?.request;
  }

  async askForFiles(chooser: FileChooser): Promise<void> {
    const field = chooser.element();
    const [accepted, folder] = await Promise.all([field.getAttribute("accept"), field.getAttribute("webkitdirectory")]);
    const accept = accepted?.slice(0, 1000).toWellFormed();
    const { files } = await this.#ask({
      kind: folder === null ? "files" : "folder",
      multiple: chooser.isMultiple(),
      accept,
    });
    if (!files?.length) return field.dispatchEvent("cancel");
    await chooser.setFiles(
      files.map(({ name, mime, bytes }) => ({ name, mimeType: mime, buffer: Buffer.from(bytes) })),
    );
  }

  async askForClipboard(): Promise<string | undefined> {
    return (await this.#ask({ kind: "clipboard" })).text;
  }

  /** The id makes sure that an answer reaches no other page than the one that the user saw asking. */
  answer(id: string, answer: Answer): void {
    if (id === this.current?.id) this.#settle(answer);
    else if (answer.files ?? answer.text) throw new Refusal("not-found", "The page is no longer waiting for that.");
  }

  decline(): void {
    this.#settle({});
  }

  #ask(request: Omit<UserRequest, "id">): Promise<Answer> {
    this.decline();
    return new Promise((settle) => {
      this.#open = { request: { ...request, id: crypto.randomUUID() }, settle };
      this.#changed();
    });
  }

  #settle(answer: Answer): void {
    if (!this.#open) return;
    this.#open.settle(answer);
    this.#open = undefined;
    this.#changed();
  }
}
