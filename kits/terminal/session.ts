import { setTimeout as sleep } from "node:timers/promises";
import { FIRST_SIZE, Screen } from "./screen.ts";
import type { Launch, Report } from "./shell-protocol.ts";
import { Shell } from "./shell.ts";

/** The pause between two batches of output. */
const TICK_MS = 8;
/** The program is paused while the host has this many reports unread. */
const MAX_REPORTS = 128;

/** A shell and its screen, in the worker. */
export class Session {
  readonly shell: Shell;
  readonly screen: Screen;
  readonly forgotten = Promise.withResolvers<void>();
  readonly #reports: Report[] = [];
  #taken = Promise.withResolvers<void>();
  #wake: (() => void) | undefined;

  constructor(launch: Launch) {
    this.shell = new Shell(launch, FIRST_SIZE);
    this.screen = new Screen({
      changed: (event) => this.#report(event),
      answer: (text) => this.shell.type(Buffer.from(text)),
      titled: (title) => this.#report({ type: "titled", title }),
    });
    void this.#copyOutput();
  }

  /** Waits for something to report. Empty once the session is forgotten. */
  async read(): Promise<Report[]> {
    if (this.#reports.length === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
    this.#taken.resolve();
    this.#taken = Promise.withResolvers();
    return this.#reports.splice(0);
  }

  type(bytes: Uint8Array): void {
    if (!this.shell.type(bytes)) this.#report({ type: "input-refused" });
  }

  forget(): void {
    this.forgotten.resolve();
    this.#wake?.();
  }

  #report(report: Report): void {
    this.#reports.push(report);
    this.#wake?.();
  }

  async #copyOutput(): Promise<void> {
    for (let text; (text = await this.shell.read()) !== undefined; await sleep(TICK_MS)) {
      await this.screen.print(text);
      if (this.#reports.length >= MAX_REPORTS) await Promise.race([this.#taken.promise, this.forgotten.promise]);
    }
    this.#report({ type: "exited", failure: await this.shell.ended });
  }
}
