import { statSync, writeFileSync } from "node:fs";
import pLimit from "p-limit";
import type { Clock } from "../../../machines/protocol/clock.ts";
import { AS_NODE } from "../../system/own-node.ts";
import { TAG_VARIABLE } from "../../system/process-tags.ts";
import { runProgram } from "../../system/run-process.ts";
import { backupsOf } from "./backup-files.ts";
import { compact, compactionIsDue } from "./compact.ts";
import type { Database } from "./database.ts";
import { repairRequest } from "./repair/repair.ts";
import { saveLayout } from "./repair/schema.ts";
import type { StoreTask } from "./tasks.ts";

const HOUR_MS = 3_600_000;
const FIRST_BACKUP_DELAY_MS = 30_000;
/** A larger store is backed up less often than hourly, but at least daily. */
const BYTES_AN_HOUR = 100 * 1024 ** 2;

export interface StoreKeeperOptions {
  readonly path: string;
  readonly database: Database;
  /** The worker process's script. */
  readonly script: string;
  readonly tag: string;
  readonly clock: Clock;
  readonly logError: (message: string, error: unknown) => void;
  /** Restarts the host, which repairs the store. It is urgent if the host's own statements fail. */
  readonly restart: (isUrgent: boolean) => void;
}

/** Looks after the store while the host runs: backups, checks and scrubbing, each in a process of its own. */
export class StoreKeeper {
  readonly #options: StoreKeeperOptions;
  readonly #tasks = pLimit(1);
  #backup = new AbortController();
  #timer: unknown;
  #isDamaged = false;

  constructor(options: StoreKeeperOptions) {
    this.#options = options;
    options.database.onDamage = (error) => {
      this.foundDamage(error.message, true);
      // Whoever asked for the statement sees this.
      error.message = "Tau's store is damaged. The host is restarting to repair it, so try again in a moment.";
    };
  }

  start(): void {
    const { path, database, clock, logError } = this.#options;
    try {
      saveLayout(path, database);
    } catch (error) {
      logError("The store's layout could not be saved", error);
    }
    const backUpIfDue = (): void => {
      this.#timer = clock.setTimeout(backUpIfDue, HOUR_MS / 4);
      this.#backUpIfDue().catch((error: unknown) => logError("The store could not be backed up", error));
    };
    this.#timer = clock.setTimeout(backUpIfDue, FIRST_BACKUP_DELAY_MS);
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
  }

  /** Call it when nothing else uses the store. An empty log also spares the next start from checking one. */
  stop(willTakeLong: () => void): void {
    const { path, database, clock, logError } = this.#options;
    clock.clearTimeout(this.#timer);
    this.#backup.abort();
    try {
      if (this.#isDamaged) return;
      if (!compactionIsDue(database).read())
        return database.exec("PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)");
      willTakeLong();
      compact(path, database);
    } catch (error) {
      logError("The store could not be compacted", error);
    }
  }

  async #backUpIfDue(): Promise<void> {
    const { path, clock } = this.#options;
    const last = backupsOf(path)[0]?.at ?? 0;
    const [file, wal] = [statSync(path), statSync(`${path}-wal`, { throwIfNoEntry: false })];
    const interval = HOUR_MS * Math.min(24, Math.max(1, file.size / BYTES_AN_HOUR));
    const isDue = clock.now() - last >= interval && Math.max(file.mtimeMs, wal?.mtimeMs ?? 0) > last;
    if (isDue || last > clock.now()) await this.#run({ kind: "back-up" }, this.#backup.signal);
  }

  #run(task: Pick<StoreTask, "kind" | "deleted">, signal?: AbortSignal): Promise<string | undefined> {
    const { path, script, tag, clock } = this.#options;
    const run = async (): Promise<string | undefined> => {
      if (signal?.aborted) return undefined;
      const { stdout, stderr, failure, how } = await runProgram([process.execPath, script], {
        input: JSON.stringify({ ...task, store: path, now: clock.now() } satisfies StoreTask),
        env: { ...process.env, ...AS_NODE, [TAG_VARIABLE]: `${tag}store/` },
        deadlineMs: HOUR_MS,
        signal,
      });
      if (failure && signal?.aborted) return undefined;
      if (failure) throw new Error(`The store's worker ${how}. ${/^\w*Error\b.*$/m.exec(stderr)?.[0] ?? ""}`);
      if (stdout) this.foundDamage(stdout, false);
      return stdout || undefined;
    };
    return this.#tasks(run);
  }
}
