import { Database } from "../../../actors/host/store/database.ts";
import { migrate } from "../../../actors/host/store/migrations.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import type { HostPart } from "../../../actors/kit/kit-host.ts";
import type { Outcome, Prompt } from "../../../machines/protocol/prompt.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { Random } from "../../support/random.ts";
import type { Machine } from "../life.ts";
import type { Counts } from "../simulate.ts";
import type { SimulatedHost } from "./host.ts";

/** Something that fires triggers, with what its user does and what it promises. Add one to `SOURCES` in simulate.ts. */
export interface Source {
  readonly kit: string;
  /** The kit's real host part. It is started in each life of the host. */
  readonly hostPart: HostPart;
  /** Lets the user or the outside world do something. */
  act(host: SimulatedHost): void;
  /** The agent's work in a turn that is not stopped. */
  work(thread: string, prompt: Prompt): Outcome;
  crashed?(): void;
  /** Called once the faults are over and nothing is left to do. Returns whether it has given the host more to do. */
  finish?(host: SimulatedHost): boolean;
  /** Throws unless the source has kept its promises. */
  check(): void;
}

/** Making a store takes longer than a whole seed, so one is emptied instead. */
const database = new Database(":memory:");
migrate(database);
const TABLES = ["prompts", "threads", "receipts", "jobs", "kit_values", "memos"];

/** All that outlives a crash. */
export class World implements Machine {
  readonly clock = new ManualClock();
  readonly database = database;
  readonly threads = new ThreadTable(database);
  readonly random: Random;
  readonly source: Source;
  /** Each prompt that has reached an agent, in order. */
  readonly received: { thread: string; prompt: Prompt }[] = [];
  readonly surprises: unknown[] = [];
  /** The faults are over. */
  calm = false;
  diskFull = false;
  writes = 0;
  refusedWrites = 0;
  readonly #counts: Counts;

  constructor(seed: number, counts: Counts, makeSource: (world: World) => Source) {
    for (const table of TABLES) database.run(`DELETE FROM ${table}`);
    this.random = new Random(seed);
    this.#counts = counts;
    this.source = makeSource(this);
  }

  count(what: string): void {
    this.#counts.set(what, (this.#counts.get(what) ?? 0) + 1);
  }

  addThread(id: string): void {
    this.threads.add({ id, runtime: "pi", journal: id, cwd: id, title: id, updatedAt: 0 });
  }

  deliver(thread: string, prompt: Prompt): void {
    if (this.received.some((earlier) => earlier.prompt.id === prompt.id))
      this.surprises.push(`The prompt "${prompt.cause ?? prompt.text}" reached the agent twice.`);
    this.received.push({ thread, prompt });
    if (prompt.cause) this.count("trigger delivered");
  }

  /** The causes of the triggers that have reached an agent, in order. */
  get causes(): string[] {
    return this.received.flatMap(({ prompt }) => prompt.cause ?? []);
  }
}
