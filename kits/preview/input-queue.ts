import { Refusal } from "tau/kit";
import type { ActionResult, Input } from "./protocol.ts";

const MAX_BATCH = 1000;

type Send = (input: { batch: string; events: Input[] }) => Promise<ActionResult>;

/** Sends one batch at a time, so that input keeps its order and movement never piles up on a slow link. */
export class InputQueue {
  readonly #send: Send;
  readonly #hear: (actionResult: ActionResult) => void;
  #waiting: Input[] = [];
  #isSending = false;

  constructor(send: Send, hear: (actionResult: ActionResult) => void) {
    this.#send = send;
    this.#hear = hear;
  }

  add(event: Input): void {
    const last = this.#waiting.at(-1);
    if (last?.type === "move" && event.type === "move") Object.assign(last, event);
    else if (last?.type === "aim" && event.type === "aim") this.#waiting.splice(-1, 1, event);
    else if (last?.type === "wheel" && event.type === "wheel")
      Object.assign(last, { dx: last.dx + event.dx, dy: last.dy + event.dy });
    else this.#waiting.push(event);
    if (!this.#isSending) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#isSending = true;
    try {
      while (this.#waiting.length > 0)
        this.#hear(await this.#send({ batch: String(Math.random()), events: this.#waiting.splice(0, MAX_BATCH) }));
    } catch (error) {
      // A refusal means that the page has gone, which the panel shows.
      if (!(error instanceof Refusal)) console.error(error, "Input could not be sent to the preview");
      this.#waiting = [];
    }
    this.#isSending = false;
  }
}
