import { EventEmitter, once } from "node:events";
import type { CDPSession } from "playwright-core";
import { logUnlessGone } from "./failures.ts";
import type { Frame } from "./protocol.ts";

/** An asker that has gone is forgotten after this long. */
const WAIT_MS = 20_000;
/** A client on a slow link asks again within this. */
const LINGER_MS = 3000;
const RETRY_MS = 100;
/** A frame that seems this much older than the last is from a clock that was set back. */
const CLOCK_JUMP_SECONDS = 2;

/** A page's frames. Only the newest is kept, and none is made while nobody asks. */
export class Screencast {
  readonly #cdp: CDPSession;
  readonly #waiting = new EventEmitter().setMaxListeners(0);
  #latest: (Omit<Frame, "bytes"> & { data: string }) | undefined;
  #takenAt = 0;
  /** Set for as long as it casts. */
  #lingering: NodeJS.Timeout | undefined;

  constructor(cdp: CDPSession) {
    this.#cdp = cdp;
    cdp.on("Page.screencastFrame", ({ data, metadata, sessionId }) => {
      cdp.send("Page.screencastFrameAck", { sessionId }).catch(logUnlessGone("Preview could not acknowledge a frame"));
      const { timestamp = 0 } = metadata;
      // Chromium encodes frames side by side, so an earlier one can arrive last.
      if (timestamp < this.#takenAt && timestamp > this.#takenAt - CLOCK_JUMP_SECONDS) return;
      this.#takenAt = timestamp;
      if (!this.#lingering || data === this.#latest?.data) return;
      this.#latest = { id: crypto.randomUUID(), data, width: metadata.deviceWidth, height: metadata.deviceHeight };
      this.wake();
    });
  }

  async next(seen: string | undefined): Promise<Frame | undefined> {
    if (!this.#lingering) this.#start();
    const isNew = (): boolean => this.#latest !== undefined && this.#latest.id !== seen;
    // It rejects when the time is up, as it does for a still page.
    if (!isNew()) await Promise.allSettled([once(this.#waiting, "woken", { signal: AbortSignal.timeout(WAIT_MS) })]);
    this.#lingering?.refresh();
    if (!this.#latest || !isNew()) return undefined;
    const { data, ...rest } = this.#latest;
    return { ...rest, bytes: Buffer.from(data, "base64") };
  }

  /** After a resize, Chromium may scale a still page's last frame to the size before, and send no other. */
  restart(): void {
    if (!this.#lingering) return;
    clearTimeout(this.#lingering);
    this.#cdp.send("Page.stopScreencast").catch(logUnlessGone("Preview could not stop its screencast"));
    this.#start();
  }

  /** Answers those who wait, also when another page has come to the front. */
  wake(): void {
    this.#waiting.emit("woken");
  }

  #start(): void {
    const lingering = setTimeout(() => {
      if (this.#waiting.listenerCount("woken") > 0) return;
      this.#lingering = this.#latest = undefined;
      this.#cdp.send("Page.stopScreencast").catch(logUnlessGone("Preview could not stop its screencast"));
    }, LINGER_MS);
    this.#lingering = lingering;
    // Chromium refuses while a page is being replaced by the next.
    this.#cdp
      .send("Page.startScreencast", { format: "jpeg", quality: 80, sendLastFrame: true })
      .catch((error: unknown) => {
        logUnlessGone("Preview could not start its screencast")(error);
        clearTimeout(lingering);
        this.#lingering = undefined;
        setTimeout(() => this.wake(), RETRY_MS);
      });
  }
}
