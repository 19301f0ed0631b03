import { threads } from "tau/kit";
import { Folder, type Git, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { ObservedEvent } from "../common/host-api.ts";
import { checkedOutByOthers, readToolActivity } from "./activity.ts";
import { attribute, joinRenames, type Origin } from "./attribution.ts";
import { ChangeLog } from "./change-log.ts";
import type { Checkout, Snapshot } from "./checkout.ts";
import type { Change } from "./objects.ts";
import type { Turn } from "./records.ts";
import { TurnWatch } from "./turn-watch.ts";

interface TurnEnd {
  readonly end: Snapshot;
  readonly changes: readonly Change[];
  readonly endedAt: number;
}

/** Follows the running turns, and says at the end of each who changed which file. */
export class Attributor {
  readonly #peer: Peer;
  readonly #git: Git;
  readonly #watched = new Map<Turn, { turn: Turn; log: ChangeLog; watch: TurnWatch }>();
  /** The processes that each thread's commands have left running. */
  readonly #background = new Map<string, ReadonlySet<number>>();

  constructor(peer: Peer, git: Git, signal: AbortSignal) {
    this.#peer = peer;
    this.#git = git;
    const list = peer.watch(threads);
    list.subscribe((event) => {
      if (event?.type === "row-changed" || event?.type === "child-changed")
        for (const { watch } of this.#watchedOf(event.row.id)) watch.sawStatus(event.row.status === "waiting");
    });
    signal.addEventListener("abort", () => list.close());
  }

  /** Call it before any of the turn's tools can run. */
  async begin(turn: Turn, checkout: Checkout): Promise<void> {
    const [running = []] = await this.#peer.ask(services, "processes", { threads: [turn.thread] });
    const watch = new TurnWatch(running, this.#background.get(turn.thread) ?? new Set());
    this.#watched.set(turn, { turn, log: new ChangeLog(turn, checkout), watch });
  }

  /** The tool may write a file that the user has just saved, and that save would then leave no trace in the file's time. */
  async beforeTool(thread: string): Promise<void> {
    await Promise.all(this.#watchedOf(thread).map(({ log }) => log.update()));
  }

  toolEnded(thread: string): void {
    for (const { log } of this.#watchedOf(thread)) log.isDue = true;
  }

  terminalUsed({ cwd, tag, at, isNew }: Extract<ObservedEvent, { type: "terminal-used" }>): void {
    for (const { turn, watch } of this.#watched.values())
      if (Folder.isWithin(cwd, turn.root) || Folder.isWithin(turn.root, cwd)) watch.terminalUsed(tag, at, isNew);
  }

  /** Call it several times a second while turns run. */
  async sample(): Promise<void> {
    const watched = [...this.#watched.values()];
    const processes = await this.#peer.ask(services, "processes", { threads: watched.map(({ turn }) => turn.thread) });
    for (const [number, { watch }] of watched.entries()) watch.sawProcesses(processes[number] ?? []);
    for (const { log, watch } of watched) {
      if (await watch.sampleTerminals()) log.isDue = true;
      if (log.isDue) await log.update();
    }
  }

  /** `changes` lead to the snapshot `end`. After a crash, only the transcript says what the turn did. */
  async end(turn: Turn, checkout: Checkout, { end, changes, endedAt }: TurnEnd): Promise<Map<string, Origin>> {
    const { thread, before = "" } = turn;
    const { watch = new TurnWatch([], new Set()), log = new ChangeLog(turn, checkout) } = this.#watched.get(turn) ?? {};
    const [running = []] = await this.#peer.ask(services, "processes", { threads: [thread] });
    watch.sawProcesses(running);
    if (changes.length === 0 && !watch.hasSeenProcesses) return new Map();
    const { commands, edits } = await readToolActivity(this.#peer, turn, endedAt);
    const { spans, leftRunning } = watch.withProcesses(commands);
    this.#background.set(thread, leftRunning.intersection(new Set(running)));
    if (changes.length === 0) return new Map();

    const checkedOut = await checkedOutByOthers(this.#git, turn, commands, () => checkout.objects.filesOf(before));
    await log.record(end);
    const changed = new Set(changes.map(({ path }) => path));
    const sightings = log.sightings.filter(({ path }) => changed.has(path));
    const origins = attribute(sightings, { commands: spans, edits, terminal: watch.terminal, checkedOut });
    joinRenames(origins, changes);
    return origins;
  }

  /** The turn is over, whether or not `end` was reached. */
  release(turn: Turn): void {
    this.#watched.delete(turn);
    if (this.#background.get(turn.thread)?.size === 0) this.#background.delete(turn.thread);
  }

  /** A thread's running turn is followed in each of its repositories. */
  #watchedOf(thread: string): { log: ChangeLog; watch: TurnWatch }[] {
    return [...this.#watched.values()].filter(({ turn }) => turn.thread === thread);
  }
}
