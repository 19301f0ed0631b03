import { Refusal } from "../../machines/protocol/refusal.ts";
import type { TrashedThread } from "../../machines/protocol/threads.ts";
import { projectOf } from "../system/worktree-folders.ts";
import type { Journal } from "./runtime.ts";
import type { ThreadRecord, ThreadTable } from "./store/thread-table.ts";
import type { World } from "./thread/surroundings.ts";

export const TRASH_RETENTION_MS = 30 * 86_400_000;

/** Where deleted threads' journals lie. */
export interface Bin {
  readonly retentionMs: number;
  pathOf(id: string): string;
  empty(id: string): Promise<void>;
}

/** Deleted threads. The row is marked before the journal moves and unmarked after it is back, so a crash loses neither. */
export class Trash {
  readonly #world: World;
  readonly #table: ThreadTable;
  readonly #bin: Bin;
  readonly #busy = new Set<string>();

  constructor(world: World, table: ThreadTable, bin: Bin) {
    this.#world = world;
    this.#table = table;
    this.#bin = bin;
  }

  list(): TrashedThread[] {
    return this.#table.trashed().map(({ id, title, cwd, trashedAt }) => ({
      id,
      title,
      cwd,
      project: projectOf(cwd),
      purgeAt: (trashedAt ?? 0) + this.#bin.retentionMs,
    }));
  }

  async put(record: ThreadRecord): Promise<void> {
    this.#table.setTrashed(record.id, this.#world.clock.now());
    try {
      await this.#alone(record.id, () => this.#journalOf(record).trash(record.journal, this.#bin.pathOf(record.id)));
    } catch (error) {
      this.#table.setTrashed(record.id, null);
      throw error;
    }
  }

  restore(id: string): Promise<void> {
    return this.#alone(id, async (record) => {
      await this.#journalOf(record).restore(record.journal, this.#bin.pathOf(id));
      this.#table.setTrashed(id, null);
    });
  }

  purge(id: string): Promise<void> {
    return this.#alone(id, async ({ cwd }) => {
      await this.#bin.empty(id);
      this.#table.remove(id);
      this.#world.kits.happened({ type: "thread-deleted", thread: id }, cwd);
    });
  }

  async purgeExpired(): Promise<void> {
    for (const { id, purgeAt } of this.list()) if (purgeAt <= this.#world.clock.now()) await this.purge(id);
  }

  /** A thread in the trash has no actor, and so no lifecycle queue to keep a purge from meeting a restore. */
  async #alone(id: string, work: (record: ThreadRecord) => Promise<void>): Promise<void> {
    const record = this.#table.get(id);
    if (!record || record.trashedAt === null) throw new Refusal("not-found", `There is no thread ${id} in the trash.`);
    if (this.#busy.has(id)) throw new Refusal("busy", `The thread ${id} is being moved. Try again in a moment.`);
    this.#busy.add(id);
    try {
      await work(record);
    } finally {
      this.#busy.delete(id);
    }
  }

  #journalOf({ runtime }: ThreadRecord): Journal {
    return this.#world.runtimes.get(runtime).journal;
  }
}
