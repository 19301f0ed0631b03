import { type Peer, threads } from "tau/kit";
import type { Git } from "tau/kit/git";
import { isWithin, services, type ThreadHappening } from "tau/kit/host";
import { checkedOutByOthers, readToolActivity, sightingOf } from "./activity.ts";
import { attribute, isWithinSpans, type Origin } from "./attribution.ts";
import type { Checkout } from "./checkout.ts";
import type { Turn } from "./records.ts";
import { TurnWatch } from "./turn-watch.ts";

/** Follows the running turns, and says at the end of each who changed which file. */
export class Attributor {
  readonly #peer: Peer;
  readonly #git: Git;
  readonly #watched = new Map<string, { turn: Turn; checkout: Checkout; watch: TurnWatch }>();
  /** The processes that each thread's commands have left running. */
  readonly #background = new Map<string, ReadonlySet<number>>();

  constructor(peer: Peer, git: Git, signal: AbortSignal) {
    this.#peer = peer;
    this.#git = git;
    const list = peer.watch(threads);
    list.subscribe((event) => {
      if (event?.type === "row-changed" || event?.type === "child-changed")
        this.#watched.get(event.row.id)?.watch.sawStatus(event.row.status === "waiting");
    });
    signal.addEventListener("abort", () => list.close());
  }

  /** Call it before any of the turn's tools can run. */
  async begin(turn: Turn, checkout: Checkout): Promise<void> {
    const [running = []] = await this.#peer.ask(services, "processes", { threads: [turn.thread] });
    const watch = new TurnWatch(running, this.#background.get(turn.thread) ?? new Set());
    this.#watched.set(turn.thread, { turn, checkout, watch });
  }

  terminalUsed({ cwd, tag, at, isNew }: Extract<ThreadHappening, { type: "terminal-used" }>): void {
    for (const { turn, watch } of this.#watched.values())
      if (isWithin(cwd, turn.root) || isWithin(turn.root, cwd)) watch.terminalUsed(tag, at, isNew);
  }

  /** Call it several times a second while turns run. */
  async sample(): Promise<void> {
    const watched = [...this.#watched.values()];
    const processes = await this.#peer.ask(services, "processes", { threads: watched.map(({ turn }) => turn.thread) });
    for (const [number, { watch }] of watched.entries()) watch.sawProcesses(processes[number] ?? []);
    for (const { turn, checkout, watch } of watched) {
      const { before } = turn;
      if (!before || !(await watch.sampleTerminals())) continue;
      // The agent may write the same file later, and the user's save would then leave no trace in its time.
      const changes = await checkout.alone(async () =>
        checkout.objects.changes(before, (await checkout.snapshot()).tree),
      );
      const sightings = changes.map(({ path }) => sightingOf(turn.root, path, turn.at));
      watch.sightings.push(...sightings.filter(({ at, byFolder }) => !byFolder && isWithinSpans(watch.terminal, at)));
    }
  }

  /** After a crash, only the transcript says what the turn did. */
  async end(turn: Turn, checkout: Checkout, paths: readonly string[], endedAt: number): Promise<Map<string, Origin>> {
    const { thread, root, before = "" } = turn;
    const watch = this.#watched.get(thread)?.watch ?? new TurnWatch([], new Set());
    const [running = []] = await this.#peer.ask(services, "processes", { threads: [thread] });
    watch.sawProcesses(running);
    if (paths.length === 0 && !watch.hasSeenProcesses) return new Map();
    const { commands, edits } = await readToolActivity(this.#peer, turn, endedAt);
    const { spans, leftRunning } = watch.withProcesses(commands);
    this.#background.set(thread, leftRunning.intersection(new Set(running)));
    if (paths.length === 0) return new Map();

    const checkedOut = await checkedOutByOthers(this.#git, turn, commands, () => checkout.objects.filesOf(before));
    const changed = new Set(paths);
    const sightings = [
      ...watch.sightings.filter(({ path }) => changed.has(path)),
      ...paths.map((path) => sightingOf(root, path, turn.at)),
    ];
    return attribute(sightings, { commands: spans, edits, terminal: watch.terminal, checkedOut });
  }

  /** The turn is over, whether or not `end` was reached. */
  release(thread: string): void {
    this.#watched.delete(thread);
    if (this.#background.get(thread)?.size === 0) this.#background.delete(thread);
  }
}
