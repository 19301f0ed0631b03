import type { Database } from "../../actors/host/store/database.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import type { ManualClock } from "../support/manual-clock.ts";

/** What every life of the host shares. */
export interface Machine {
  readonly clock: ManualClock;
  readonly database: Database;
  diskFull: boolean;
  writes: number;
  /** How many writes a full disk has refused. */
  refusedWrites: number;
}

/** One run of the host process. It can end between any two of its steps, after which nothing that it does has any effect. */
export class Life {
  dead = false;
  /** The steps that it has left. */
  fuse = Infinity;
  readonly #machine: Machine;
  readonly #timers = new Set<unknown>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** Returns whether the host is still there to take this step. */
  step(): boolean {
    if (--this.fuse < 0) this.dead = true;
    return !this.dead;
  }

  write(): void {
    if (!this.step()) throw new Error("The host has crashed.");
    if (this.#machine.diskFull) {
      this.#machine.refusedWrites++;
      throw new Error("The disk is full.");
    }
    this.#machine.writes++;
  }

  end(): void {
    this.dead = true;
    for (const timer of this.#timers) this.#machine.clock.clearTimeout(timer);
  }

  readonly clock: Clock = {
    now: () => this.#machine.clock.now(),
    setTimeout: (run, ms) => {
      const timer = this.dead ? undefined : this.#machine.clock.setTimeout(run, ms);
      this.#timers.add(timer);
      return timer;
    },
    clearTimeout: (timer) => this.#machine.clock.clearTimeout(timer),
  };

  /** The real store, which can fail before each statement, before a commit, and be left right after one. */
  get database(): Database {
    const real = this.#machine.database;
    // Nothing else writes here, and reading the same rows again would take a fifth of a seed's time.
    const read = new Map<string, Map<string, any[]>>();
    const guarded: Pick<Database, "get" | "all" | "run" | "transaction"> = {
      get: (sql, ...values) => real.get(sql, ...values),
      all: (sql, ...values) => {
        const [results, key] = [read.get(sql) ?? new Map(), JSON.stringify(values)];
        if (!results.has(key))
          read.set(
            sql,
            results.set(
              key,
              real.all<object>(sql, ...values).map((row) => ({ ...row })),
            ),
          );
        return [...results.get(key)];
      },
      run: (sql, ...values) => {
        this.write();
        read.clear();
        return real.run(sql, ...values);
      },
      transaction: (work) => {
        try {
          const result = real.transaction(() => {
            const value = work();
            this.write();
            return value;
          });
          this.step();
          return result;
        } finally {
          read.clear();
        }
      },
    };
    return { ...guarded, runUnsynced: guarded.run } as Database;
  }
}
