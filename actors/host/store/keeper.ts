import { statSync, writeFileSync } from "node:fs";
import pLimit from "p-limit";
import type { Clock } from "../../../machines/protocol/clock.ts";
import { AS_NODE } from "../../system/own-node.ts";
import { TAG_VARIABLE } from "../../system/process-tags.ts";
import { runProgram } from "../../system/run-process.ts";
import { backupsOf } from "./backup-files.ts";
import { compactionIsDue, STORE_TASK_DEADLINE_MS } from "./compact.ts";
import type { Database } from "./database.ts";
import { repairRequest } from "./repair/repair.ts";
import { saveLayout } from "./repair/schema.ts";
import type { StoreTask } from "./tasks.ts";

const HOUR_MS = 3_600_000;
const FIRST_BACKUP_DELAY_MS = 30_000;
/** A larger store is backed up less often than hourly, but at least daily. */
const BYTES_AN_HOUR = 100 * 1024 ** 2;
/** A compaction keeps the host from writing, so a larger store waits until no turn runs. */
const COMPACTED_AT_ONCE_BYTES = 32 * 1024 ** 2;
const IDLE_POLL_MS = 1000;

type Task = Pick<StoreTask, "kind" | "deleted">;

export interface StoreKeeperOptions {
  readonly path: string;
  readonly database: Database;
  /** The worker process's script. */
  readonly script: string;
  readonly tag: string;
  readonly clock: Clock;
  readonly logError: (message: string, error: unknown) => void;
  readonly isTurnRunning: () => boolean;
  /** Restarts the host, which repairs the store. It is urgent if the host's own statements fail. */
  readonly restart: (isUrgent: boolean) => void;
}

/** Looks after the store while the host runs: backups, checks, scrubbing and compaction, each in a process of its own. */
export class StoreKeeper {
  readonly #options: StoreKeeperOptions;
  readonly #tasks = pLimit(1);
  #backup = new AbortController();
  #timer: unknown;
  #idlePoll: unknown;
  #isDamaged = false;

  constructor(options: StoreKeeperOptions) {
    this.#options = options;
    options.database.onDamage = (error) => {
      this.foundDamage(error.message, true);
      // Whoever asked for the statement sees this.
      error.message = "Tau's database is damaged. Tau is restarting to repair it, so try again in a moment.";
    };
  }

  start(): void {
    const { path, database, clock, logError } = this.#options;
    try {
      saveLayout(path, database);
    } catch (error) {
      logError("The store's layout could not be saved", error);
    }
    const maintain = (): void => {
      this.#timer = clock.setTimeout(maintain, HOUR_MS / 4);
      this.#compactInBackground();
      this.#backUpIfDue().catch((error: unknown) => logError("The store could not be backed up", error));
    };
    this.#timer = clock.setTimeout(maintain, FIRST_BACKUP_DELAY_MS);
  }

  foundDamage(description: string, isUrgent: boolean): void {
    const { path, logError, restart } = this.#options;
    if (!this.#isDamaged) logError("The store is damaged, so the host will restart and repair it", description);
    this.#isDamaged = true;
    try {
      // The check at the start is a quick one, and might not find this.
      writeFileSync(repairRequest(path), "");
    } catch (error) {
      logError("The store's repair could not be requested", error);
    }
    restart(isUrgent);
  }

  /** Resolves with the damage that it has found, if any. */
  check(): Promise<string | undefined> {
    return this.#run({ kind: "check" });
  }

  /** The threads' rows are gone already. This removes what is left of them in the store's files and its copies. */
  async scrub(deleted: readonly string[]): Promise<void> {
    this.#backup.abort();
    this.#backup = new AbortController();
    const damage = await this.#run({ kind: "scrub", deleted });
    if (damage !== undefined) throw new Error(`The store must be repaired first: ${damage}`);
    await this.#compactWhenIdle();
  }

  /** Call it when nothing else uses the store. An empty log also spares the next start from checking one. */
  async stop(willTakeLong: () => void): Promise<void> {
    const { database, clock, logError } = this.#options;
    for (const timer of [this.#timer, this.#idlePoll]) clock.clearTimeout(timer);
    this.#backup.abort();
    try {
      if (this.#isDamaged) return;
      if (compactionIsDue(database).read()) {
        willTakeLong();
        await this.#compactWhenIdle();
      }
      database.exec("PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)");
    } catch (error) {
      logError("The store could not be compacted", error);
    }
  }

  #compactInBackground(): void {
    const { logError } = this.#options;
    this.#compactWhenIdle().catch((error: unknown) => logError("The store could not be compacted", error));
  }

  /** Compacts the store if that is due. If it has to wait for a turn, it resolves at once and tries again later. */
  #compactWhenIdle(): Promise<void> {
    const { path, database, clock, isTurnRunning } = this.#options;
    return this.#tasks(async () => {
      clock.clearTimeout(this.#idlePoll);
      if (this.#isDamaged || !compactionIsDue(database).read()) return;
      if (isTurnRunning() && statSync(path).size > COMPACTED_AT_ONCE_BYTES) {
        this.#idlePoll = clock.setTimeout(() => this.#compactInBackground(), IDLE_POLL_MS);
        return;
      }
      // A prompt that arrives in the meantime is then stored afterwards, instead of being refused.
      database.setBusyTimeout(STORE_TASK_DEADLINE_MS);
      await this.#runWorker({ kind: "compact" }).finally(() => database.setBusyTimeout());
    });
  }

  async #backUpIfDue(): Promise<void> {
    const { path, clock } = this.#options;
    const last = backupsOf(path)[0]?.at ?? 0;
    const [file, wal] = [statSync(path), statSync(`${path}-wal`, { throwIfNoEntry: false })];
    const interval = HOUR_MS * Math.min(24, Math.max(1, file.size / BYTES_AN_HOUR));
    const isDue = clock.now() - last >= interval && Math.max(file.mtimeMs, wal?.mtimeMs ?? 0) > last;
    if (isDue || last > clock.now()) await this.#run({ kind: "back-up" }, this.#backup.signal);
  }

  #run(task: Task, signal?: AbortSignal): Promise<string | undefined> {
    return this.#tasks(() => (signal?.aborted ? undefined : this.#runWorker(task, signal)));
  }

  async #runWorker(task: Task, signal?: AbortSignal): Promise<string | undefined> {
    const { path, script, tag, clock } = this.#options;
    const { stdout, stderr, failure, how } = await runProgram([process.execPath, script], {
      input: JSON.stringify({ ...task, store: path, now: clock.now() } satisfies StoreTask),
      env: { ...process.env, ...AS_NODE, [TAG_VARIABLE]: `${tag}store/` },
      deadlineMs: STORE_TASK_DEADLINE_MS,
      signal,
    });
    if (failure && signal?.aborted) return undefined;
    if (failure) throw new Error(`The store's worker ${how}. ${/^\w*Error\b.*$/m.exec(stderr)?.[0] ?? ""}`);
    if (stdout) this.foundDamage(stdout, false);
    return stdout || undefined;
  }
}
