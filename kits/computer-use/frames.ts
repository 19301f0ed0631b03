import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Frame } from "../preview/protocol.ts";
import type { Picture } from "./driver.ts";

const SHORTEST_PAUSE_MS = 80;
const LONGEST_PAUSE_MS = 2000;

/** The live picture. Each capture answers a panel's request, and panels that ask at the same time share one. */
export class Frames {
  readonly #capture: () => Promise<Picture>;
  #next: Promise<Frame> | undefined;
  #lastId: string | undefined;
  /** It grows while the screen stays the same. */
  #pauseMs = SHORTEST_PAUSE_MS;
  #pause = new AbortController();

  constructor(capture: () => Promise<Picture>) {
    this.#capture = capture;
  }

  async after(seen: string | undefined): Promise<Frame | undefined> {
    this.#next ??= this.#take().finally(() => (this.#next = undefined));
    if (seen === undefined) this.expectChange();
    const frame = await this.#next;
    return frame.id === seen ? undefined : frame;
  }

  /** Ends a long pause. */
  expectChange(): void {
    if (this.#pauseMs > SHORTEST_PAUSE_MS) this.#pause.abort();
    this.#pauseMs = SHORTEST_PAUSE_MS;
  }

  async #take(): Promise<Frame> {
    this.#pause = new AbortController();
    await Promise.allSettled([sleep(this.#pauseMs, undefined, { signal: this.#pause.signal })]);
    const { bytes, width, height } = await this.#capture();
    const id = hash("sha1", bytes);
    this.#pauseMs = id === this.#lastId ? Math.min(this.#pauseMs * 1.5, LONGEST_PAUSE_MS) : SHORTEST_PAUSE_MS;
    this.#lastId = id;
    return { id, bytes, width, height };
  }
}
