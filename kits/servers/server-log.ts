import { stripVTControlCharacters } from "node:util";
import { Feed } from "tau/kit/host";
import { appendToLog } from "./protocol.ts";

const GATHER_MS = 50;
/** Few events are kept, since a watcher that has missed them can take the whole log instead. */
const REPLAY_LENGTH = 4;

/** The end of a server's output, as plain text. */
export class ServerLog {
  readonly feed = new Feed<string, string>(() => this.#text, REPLAY_LENGTH);
  readonly #added: (text: string) => void;
  #text = "";
  #pending = "";
  #timer: NodeJS.Timeout | undefined;

  constructor(added: (text: string) => void) {
    this.#added = added;
  }

  get text(): string {
    this.flush();
    return this.#text;
  }

  write(output: string): void {
    this.#pending = appendToLog(this.#pending, output);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    const text = stripVTControlCharacters(this.#pending)
      .replaceAll(/\r+\n?/g, "\n")
      .toWellFormed();
    [this.#pending, this.#timer] = ["", undefined];
    if (text === "") return;
    this.#text = appendToLog(this.#text, text);
    this.feed.publish(text);
    this.#added(text);
  }
}
