import * as z from "zod/mini";
import type { JobKind, JobRequest } from "../../machines/protocol/job.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { TrashedThread } from "../../machines/protocol/threads.ts";
import { projectOf } from "../system/worktree-folders.ts";
import type { Jobs, RunJob } from "./jobs/jobs.ts";
import type { ThreadTable } from "./store/thread-table.ts";
import type { World } from "./thread/surroundings.ts";

export const TRASH_RETENTION_MS = 30 * 86_400_000;

/** Where deleted threads' journals lie. */
export interface Bin {
  readonly retentionMs: number;
  pathOf(id: string): string;
  empty(id: string): Promise<void>;
}

export interface TrashOptions {
  readonly world: World;
  readonly table: ThreadTable;
  readonly bin: Bin;
  readonly jobs: Jobs;
  /** A thread has gone into the trash, or come out of it. */
  readonly moved: (id: string) => void;
}

const trashPlan = z.object({ id: z.string(), runtime: z.string(), journal: z.string(), cwd: z.string() });
type TrashPlan = z.infer<typeof trashPlan>;

function jobKinds({ world, table, bin, moved }: TrashOptions): Record<"put" | "restore" | "purge", JobKind<TrashPlan>> {
  const mark = (id: string, at: number | null): void => {
    table.setTrashed(id, at);
    moved(id);
  };
  const moveIn = ({ id, runtime, journal }: TrashPlan): Promise<void> =>
    world.runtimes.get(runtime).journal.trash(journal, bin.pathOf(id));
  const moveOut = ({ id, runtime, journal }: TrashPlan): Promise<void> =>
    world.runtimes.get(runtime).journal.restore(journal, bin.pathOf(id));
  return {
    // The row is marked first, or the index would take the missing journal for a deleted thread.
    put: {
      name: "trash",
      plan: trashPlan,
      steps: [
        { run: ({ id }, { startedAt }) => table.setTrashed(id, startedAt), undo: ({ id }) => mark(id, null) },
        { run: (plan) => moveIn(plan).then(() => moved(plan.id)), undo: moveOut },
      ],
    },
    restore: {
      name: "restore",
      plan: trashPlan,
      // A move that fails leaves the journal in the trash, so there is nothing to undo.
      steps: [{ run: moveOut, undo: () => {} }, { run: ({ id }) => mark(id, null) }],
    },
    purge: {
      name: "purge",
      plan: trashPlan,
      steps: [
        { run: ({ id }) => bin.empty(id) },
        {
          run({ id, cwd }) {
            table.remove(id);
            world.kits.happened({ type: "thread-deleted", thread: id }, cwd);
          },
        },
      ],
    },
  };
}

/** Deleted threads. Moving one in, moving it out and deleting it for good are jobs. */
export class Trash {
  readonly #options: TrashOptions;
  readonly #run: Record<"put" | "restore" | "purge", RunJob<TrashPlan>>;

  constructor(options: TrashOptions) {
    const { put, restore, purge } = jobKinds(options);
    const { jobs } = options;
    this.#options = options;
    this.#run = { put: jobs.define(put), restore: jobs.define(restore), purge: jobs.define(purge) };
  }

  list(): TrashedThread[] {
    const { table, bin } = this.#options;
    return table.trashed().map(({ id, title, cwd, trashedAt }) => ({
      id,
      title,
      cwd,
      project: projectOf(cwd),
      purgeAt: (trashedAt ?? 0) + bin.retentionMs,
    }));
  }

  /** `command` is the id of the command that asks, here and below. */
  put(id: string, command: string, closeRuntime: () => Promise<void>): Promise<void> {
    return this.#run.put(requestFor(id, command, "moving this thread to the trash"), async () => {
      await closeRuntime();
      return this.#plan(id, false);
    });
  }

  restore(id: string, command: string): Promise<void> {
    const request = requestFor(id, command, "restoring this thread from the trash");
    return this.#run.restore(request, async () => this.#plan(id, true));
  }

  purge(id: string, command: string): Promise<void> {
    return this.#run.purge(requestFor(id, command, "deleting a thread for good"), async () => this.#plan(id, true));
  }

  async purgeExpired(): Promise<void> {
    const now = this.#options.world.clock.now();
    for (const { id, purgeAt } of this.list()) if (purgeAt <= now) await this.purge(id, `expiry ${id} ${purgeAt}`);
  }

  #plan(id: string, inTrash: boolean): { plan: TrashPlan; answer: void } {
    const record = this.#options.table.get(id);
    if (!record || (record.trashedAt !== null) !== inTrash)
      throw new Refusal("not-found", `There is no thread ${id} ${inTrash ? "in" : "outside"} the trash.`);
    return { plan: trashPlan.parse(record), answer: undefined };
  }
}

function requestFor(thread: string, id: string, doing: string): JobRequest {
  return { id, thread, doing };
}
