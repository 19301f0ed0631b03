import type { EffectsOf } from "../../../machines/effects.ts";
import type { jobMachine, JobOutcome, JobPosition } from "../../../machines/host/job.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { StepCall } from "../../../machines/protocol/job.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import type { JobTable, PlannedJob } from "../store/job-table.ts";

export interface JobDependencies {
  readonly table: JobTable;
  readonly clock: Clock;
  readonly runStep: (kit: string | undefined, call: StepCall) => Promise<void>;
  readonly addNotice: (thread: string, text: string) => Promise<void>;
  readonly logError: (message: string, error: unknown) => void;
}

export interface JobStart {
  readonly locks: EffectsOf<typeof jobMachine>["locks"];
  /** A stored job is resumed. A new one is planned and stored by the function, once it has its locks. */
  readonly source: PlannedJob | (() => Promise<PlannedJob>);
}

/** The job machine's effects for one job. */
export class Job implements EffectsOf<typeof jobMachine> {
  readonly locks: EffectsOf<typeof jobMachine>["locks"];
  readonly #deps: JobDependencies;
  readonly #source: JobStart["source"];
  readonly #result = Promise.withResolvers<string | undefined>();
  #planned: PlannedJob | undefined;
  /** Why the job failed, and why it could then not be undone. */
  #failure: unknown;
  #undoFailure: unknown;
  #outcome: JobOutcome | undefined;

  constructor(deps: JobDependencies, { locks, source }: JobStart) {
    this.#deps = deps;
    this.locks = locks;
    this.#source = source;
    if (typeof source !== "function") this.#planned = source;
  }

  /** The planner's answer as JSON text, once every step has run. */
  get result(): Promise<string | undefined> {
    return this.#result.promise;
  }

  async plan(): Promise<void> {
    try {
      if (typeof this.#source === "function") this.#planned = await this.#source();
    } catch (error) {
      throw (this.#failure = error);
    }
  }

  runStep(step: number): Promise<void> {
    return this.#call(step, false).catch((error: unknown) => Promise.reject((this.#failure = error) as Error));
  }

  undoStep(step: number): Promise<void> {
    return this.#call(step, true).catch((error: unknown) => Promise.reject((this.#undoFailure = error) as Error));
  }

  async savePosition(position: JobPosition): Promise<void> {
    this.#logged("A job's progress could not be stored", () => this.#deps.table.move(this.#job.id, position));
  }

  async report(outcome: JobOutcome): Promise<void> {
    const { addNotice, logError } = this.#deps;
    const { reportTo, doing } = this.#job;
    this.#outcome = outcome;
    if (outcome === "suspended") logError(`Tau could not finish ${doing}`, this.#undoFailure ?? this.#failure);
    if (reportTo === undefined || (outcome !== "suspended" && !this.#resumed)) return;
    await addNotice(reportTo, this.#describe(outcome)).catch((error: unknown) =>
      logError(`The end of a job could not be noted in thread ${reportTo}`, error),
    );
  }

  async forget(outcome: JobOutcome): Promise<void> {
    const { table, clock } = this.#deps;
    this.#logged("A job's end could not be stored", () =>
      outcome === "finished" ? table.finish(this.#job, clock.now()) : table.remove(this.#job.id),
    );
  }

  answer(succeeded: boolean): void {
    if (succeeded) this.#result.resolve(this.#job.answer);
    else if (this.#outcome === "suspended" || (this.#outcome && this.#resumed))
      this.#result.reject(new Refusal("failed", this.#describe(this.#outcome)));
    else this.#result.reject(this.#failure);
  }

  /** The host is ending before the job has. The next host resumes it from the store. */
  abandon(reason: Error): void {
    this.#result.reject(reason);
  }

  get #job(): PlannedJob {
    if (!this.#planned) throw new Error("The job has not been planned.");
    return this.#planned;
  }

  get #resumed(): boolean {
    return typeof this.#source !== "function";
  }

  #describe(outcome: JobOutcome): string {
    const { doing } = this.#job;
    const reasons = [this.#failure, this.#undoFailure].filter((error) => error !== undefined).map(messageOf);
    const opening = `Tau was interrupted while it was ${doing}.`;
    const sentences = {
      finished: [opening, "That work is now complete."],
      undone: [opening, "The partial changes were undone, so you can try again.", ...reasons],
      suspended: [`Tau stopped partway through ${doing}, and will try again later.`, ...new Set(reasons)],
    };
    return sentences[outcome].join(" ").trim();
  }

  #call(step: number, undo: boolean): Promise<void> {
    const { kit, kind, plan, startedAt } = this.#job;
    return this.#deps.runStep(kit, { kind, step, undo, plan, startedAt, resumed: this.#resumed });
  }

  #logged(message: string, write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#deps.logError(message, error);
      throw error;
    }
  }
}
