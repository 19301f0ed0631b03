import * as z from "zod/mini";
import type { JobKind, JobRequest } from "../../machines/protocol/job.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { TrashedThread } from "../../machines/protocol/threads.ts";
import { projectOf } from "../system/worktree-folders.ts";
import type { Jobs, RunJob } from "./jobs/jobs.ts";
import { Deletions } from "./store/deletions.ts";
import type { ThreadRecord, ThreadTable } from "./store/thread-table.ts";
import type { HostDependencies } from "./thread/dependencies.ts";

export const TRASH_RETENTION_MS = 30 * 86_400_000;
/** Purges that run together share the rewriting of the store and the search index. */
const PURGED_TOGETHER = 100;

/** Where deleted threads' journals lie. */
export interface TrashFolder {
  readonly retentionMs: number;
  pathOf(id: string): string;
  empty(id: string): Promise<void>;
}

export interface DeletedThread {
  readonly id: string;
  readonly runtime: string;
  readonly journal: string;
  readonly cwd: string;
  readonly trashedAt?: number | null;
}

/** Removes the data of a permanently deleted thread besides its journal and rows. The simulation has none. */
export interface ThreadEraser {
  retainedData(thread: ThreadRecord): string[];
  /** `session` is its journal's path in the trash. Both steps are safe to repeat. */
  removeFiles(thread: DeletedThread, session: string): Promise<void>;
  removeTraces(thread: DeletedThread): Promise<void>;
  /** Finishes with the kits that were off, or failed, at an earlier deletion. */
  catchUp(): Promise<void>;
}

export interface TrashOptions {
  readonly world: HostDependencies;
  readonly table: ThreadTable;
  readonly bin: TrashFolder;
  readonly eraser?: ThreadEraser;
  readonly jobs: Jobs;
  /** A thread has gone into the trash, or come out of it. */
  readonly moved: (id: string) => void;
}

const trashPlan = z.object({
  id: z.string(),
  runtime: z.string(),
  journal: z.string(),
  cwd: z.string(),
  trashedAt: z.nullish(z.number()),
  /** The threads that hold the transcripts of its runtime's own sub-agents. They go wherever it goes. */
  subAgents: z.optional(z.array(z.string())),
});
type TrashPlan = z.infer<typeof trashPlan>;

function jobKinds({
  world,
  table,
  bin,
  eraser,
  moved,
}: TrashOptions): Record<"put" | "restore" | "purge", JobKind<TrashPlan>> {
  const threadsOf = ({ id, subAgents = [] }: TrashPlan): string[] => [id, ...subAgents];
  const setTrashed = (plan: TrashPlan, at: number | null): void =>
    world.database.transaction(() => threadsOf(plan).forEach((id) => table.setTrashed(id, at)));
  const unmark = (plan: TrashPlan): void => {
    setTrashed(plan, null);
    threadsOf(plan).forEach(moved);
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
        { run: (plan, { startedAt }) => setTrashed(plan, startedAt), undo: unmark },
        { run: (plan) => moveIn(plan).then(() => threadsOf(plan).forEach(moved)), undo: moveOut },
      ],
    },
    restore: {
      name: "restore",
      plan: trashPlan,
      // A move that fails leaves the journal in the trash, so there is nothing to undo.
      steps: [{ run: moveOut, undo: () => {} }, { run: unmark }],
    },
    purge: {
      name: "purge",
      plan: trashPlan,
      steps: [
        { run: (plan) => eraser?.removeFiles(plan, bin.pathOf(plan.id)) },
        { run: ({ id }) => bin.empty(id) },
        {
          run({ id, subAgents = [] }) {
            for (const thread of [...subAgents, id]) new Deletions(world.database).removeThread(thread);
            subAgents.forEach(moved);
          },
        },
        {
          async run(plan) {
            if (!eraser) return world.kits.notifyObservers({ type: "thread-deleted", thread: plan.id }, plan.cwd);
            await Promise.all([plan.id, ...(plan.subAgents ?? [])].map((id) => eraser.removeTraces({ ...plan, id })));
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
    const { eraser } = this.#options;
    return this.#entries().map((record) => ({
      id: record.id,
      title: record.title,
      cwd: record.cwd,
      project: projectOf(record.cwd),
      purgeAt: this.#expiryOf(record),
      stays: eraser?.retainedData(record) ?? [],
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

  /** A failure for one thread does not affect the others. */
  async purgeExpired(): Promise<void> {
    const { world, table } = this.#options;
    const expired = this.#entries().filter((record) => this.#expiryOf(record) <= world.clock.now());
    const purge = async ({ id, trashedAt }: ThreadRecord): Promise<void> => {
      try {
        // It may have been restored, and deleted anew, while the ones before it were purged.
        if (table.get(id)?.trashedAt === trashedAt) await this.purge(id, `expiry ${id} ${trashedAt}`);
      } catch (error) {
        world.logError(`Thread ${id} could not be purged from the trash`, error);
      }
    };
    while (expired.length > 0) await Promise.all(expired.splice(0, PURGED_TOGETHER).map(purge));
  }

  /** A runtime's own sub-agent is in the trash as part of its parent, and has no entry of its own. */
  #entries(): ThreadRecord[] {
    const { world, table } = this.#options;
    const isPartOfParent = ({ parent, runtime, journal }: ThreadRecord): boolean =>
      parent !== null && world.runtimes.get(runtime).journal.subAgents?.(journal).subAgent !== undefined;
    return table.trashed().filter((record) => !isPartOfParent(record));
  }

  #expiryOf({ trashedAt }: ThreadRecord): number {
    return (trashedAt ?? 0) + this.#options.bin.retentionMs;
  }

  #plan(id: string, inTrash: boolean): { plan: TrashPlan; answer: void } {
    const record = this.#options.table.get(id);
    if (!record || (record.trashedAt !== null) !== inTrash)
      throw new Refusal("not-found", `There is no thread ${id} ${inTrash ? "in" : "outside"} the trash.`);
    const own = this.#options.world.runtimes.get(record.runtime).journal.subAgents?.(record.journal);
    const subAgents = own?.subAgents?.map(({ thread }) => thread);
    return { plan: trashPlan.parse({ ...record, subAgents }), answer: undefined };
  }
}

function requestFor(thread: string, id: string, doing: string): JobRequest {
  return { id, thread, doing };
}
