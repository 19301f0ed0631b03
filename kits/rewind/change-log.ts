// A file's time tells only of its last change, so the checkout is also compared between a turn's tool calls.
import { changeTimeOf } from "./activity.ts";
import type { ChangeTime } from "./attribution.ts";
import type { Checkout } from "./checkout.ts";
import type { Turn } from "./records.ts";

/** Tool calls that follow each other more closely than this leave nobody the time to save a file. */
const MIN_INTERVAL_MS = 300;
/** Where a snapshot is slower than this, snapshots get at most a tenth of the turn's time. */
const SLOW_SNAPSHOT_MS = 2000;

/** The changes of a file's contents that were seen during one turn, each with its time. */
export class ChangeLog {
  readonly sightings: ChangeTime[] = [];
  /** A tool call has ended, or the user has left the terminal, since the last comparison. */
  isDue = false;
  readonly #turn: Turn;
  readonly #checkout: Checkout;
  #last: { tree?: string; at: number };
  #notBefore: number;

  constructor(turn: Turn, checkout: Checkout) {
    this.#turn = turn;
    this.#checkout = checkout;
    this.#last = { at: turn.at };
    this.#notBefore = turn.at + MIN_INTERVAL_MS;
  }

  /** Takes a snapshot and records what has changed, unless the last one is recent. */
  async update(): Promise<void> {
    const startedAt = Date.now();
    if (startedAt < this.#notBefore) return;
    [this.isDue, this.#notBefore] = [false, startedAt + MIN_INTERVAL_MS];
    await this.#checkout.alone(async () => {
      if (this.#turn.before && this.#turn.endedAt === undefined) await this.record(await this.#checkout.snapshot());
    });
    const took = Date.now() - startedAt;
    if (took > SLOW_SNAPSHOT_MS) this.#notBefore = startedAt + 10 * took;
  }

  /** Call it within the checkout's `alone`. */
  async record({ tree, at }: { tree: string; at: number }): Promise<void> {
    const { root, before = "" } = this.#turn;
    const { tree: earlier = before, at: since } = this.#last;
    for (const change of await this.#checkout.objects.diffTrees(earlier, tree))
      this.sightings.push({ ...changeTimeOf(root, change.path, since), since, isDeletion: !change.after });
    this.#last = { tree, at };
  }
}
