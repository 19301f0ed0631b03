import { firstState, threadAt } from "tau/kit";
import type { KitHost } from "../common/host-api.ts";
import type { Facts } from "./items.ts";

interface Followed {
  asked?: Facts["asked"];
  readonly ready: Promise<unknown>;
  close(): void;
}

/** Follows the first open question of each thread that waits for an answer. */
export class OpenQuestions {
  readonly #followed = new Map<string, Followed>();
  readonly #host: KitHost;
  readonly #changed: () => void;
  #isFirstCall = true;

  constructor(host: KitHost, changed: () => void) {
    this.#host = host;
    this.#changed = changed;
    host.signal.addEventListener("abort", () => this.follow([]));
  }

  of(thread: string): Facts["asked"] {
    return this.#followed.get(thread)?.asked;
  }

  /** Resolves once every followed thread has been read. */
  get ready(): Promise<unknown> {
    return Promise.all(Array.from(this.#followed.values(), ({ ready }) => ready));
  }

  /** Follows these threads, and no others. */
  follow(waiting: readonly string[]): void {
    for (const [thread, followed] of this.#followed)
      if (!waiting.includes(thread) && this.#followed.delete(thread)) followed.close();
    for (const thread of waiting)
      if (!this.#followed.has(thread)) this.#followed.set(thread, this.#open(thread, this.#isFirstCall));
    this.#isFirstCall = false;
  }

  /** A question that was open before this kit started dates from its thread's last activity. */
  #open(thread: string, isOld: boolean): Followed {
    const watch = this.#host.peer.watch(threadAt(thread));
    watch.subscribe(() => {
      const view = watch.current.status === "ready" ? watch.current.state : undefined;
      const question = view?.questions[0];
      if (question?.id === followed.asked?.question?.id) return;
      const at = isOld && !followed.asked ? view?.info.updatedAt : undefined;
      followed.asked = question && { question, at: at ?? this.#host.clock.now() };
      this.#changed();
    });
    const closed = new AbortController();
    const followed: Followed = {
      // The thread may be answered or deleted before it has been read.
      ready: Promise.allSettled([firstState(watch, undefined, closed.signal)]),
      close: () => (closed.abort(), watch.close()),
    };
    return followed;
  }
}
