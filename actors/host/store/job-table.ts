import type { JobPosition } from "../../../machines/host/job.ts";
import type { EncodedPlan, JobRequest, JobShape } from "../../../machines/protocol/job.ts";
import type { Database } from "./database.ts";

/** A job before it is planned. */
export interface UnplannedJob extends JobRequest, JobShape {
  /** The kit that has its steps. Absent for core's own jobs. */
  readonly kit?: string;
}

export interface PlannedJob extends UnplannedJob, EncodedPlan {
  readonly startedAt: number;
  /** The thread whose transcript is told how it ended after a crash. */
  readonly reportTo?: string;
}

export interface StoredJob extends PlannedJob {
  readonly position: JobPosition;
}

const receiptOf = (id: string): string => `job ${id}`;

/** The jobs that have been planned and have not ended. A finished one leaves only its answer, as a receipt. */
export class JobTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Oldest first. */
  all(): StoredJob[] {
    const sql = "SELECT job, step, undoing FROM jobs ORDER BY rowid";
    return this.#database.all<{ job: string; step: number; undoing: number }>(sql).map(({ job, step, undoing }) => ({
      ...(JSON.parse(job) as PlannedJob),
      position: { step, undoing: undoing === 1 },
    }));
  }

  receipt(id: string): { answer: string | undefined } | undefined {
    const row = this.#database.get<{ answer: string | null }>(
      "SELECT answer FROM receipts WHERE id = ?",
      receiptOf(id),
    );
    return row && { answer: row.answer ?? undefined };
  }

  /** `replaced` are jobs that could not end, and must not act on what this one is about to write. */
  add(job: PlannedJob, replaced: readonly string[]): void {
    this.#database.transaction(() => {
      for (const id of replaced) this.remove(id);
      this.#database.run("INSERT INTO jobs VALUES (?, ?, 0, 0)", job.id, JSON.stringify(job));
    });
  }

  move(id: string, { step, undoing }: JobPosition): void {
    this.#database.run("UPDATE jobs SET step = ?, undoing = ? WHERE id = ?", step, undoing, id);
  }

  finish({ id, answer }: PlannedJob, now: number): void {
    this.#database.transaction(() => {
      this.remove(id);
      this.#database.run("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)", receiptOf(id), answer, now);
    });
  }

  remove(id: string): void {
    this.#database.run("DELETE FROM jobs WHERE id = ?", id);
  }
}
