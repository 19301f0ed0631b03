import type { AnyActor } from "xstate";
import { createActorWith } from "../../../machines/effects.ts";
import { jobMachine, type JobPosition } from "../../../machines/host/job.ts";
import {
  decodeAnswer,
  type EncodedPlan,
  encodePlan,
  type JobKind,
  type JobRequest,
  type Planner,
  runStep,
  shapeOf,
} from "../../../machines/protocol/job.ts";
import { isDisconnected, Refusal } from "../../../machines/protocol/refusal.ts";
import type { Activity } from "../../system/host-activity.ts";
import { type UnplannedJob, JobTable, type PlannedJob, type StoredJob } from "../store/job-table.ts";
import { ThreadTable } from "../store/thread-table.ts";
import type { HostDependencies } from "../thread/dependencies.ts";
import { Job, type JobDependencies, type JobStart } from "./job.ts";
import { covers, JobLocks, overlap, replaces, type Scope, sharedCheckout, type ThreadPlace } from "./locks.ts";

/** A job that still cannot end is dropped after this long, when the copies that its undo needs expire. */
const GIVE_UP_MS = 30 * 86_400_000;
const OTHER_HOST_POLL_MS = 1000;

export type RunJob<Plan> = <Answer>(request: JobRequest, planner: Planner<Plan, Answer>) => Promise<Answer>;

export interface WorkingThread extends ThreadPlace {
  readonly title: string;
}

export interface JobsOptions {
  readonly world: HostDependencies;
  readonly workingThreads: () => WorkingThread[];
  readonly addNotice: JobDependencies["addNotice"];
  /** A job has ended, so prompts that waited for it can run. */
  readonly released: () => void;
}

/** Every job of the host: core's own, and those whose steps a kit runs. */
export class Jobs {
  readonly #options: JobsOptions;
  readonly #deps: JobDependencies;
  readonly #locks = new JobLocks();
  readonly #kinds: JobKind[] = [];
  readonly #running = new Map<string, { job: Job; actor: AnyActor; scope: Scope }>();
  /** Stored jobs that are tried again once no thread works in their checkout. */
  readonly #postponed = new Set<string>();
  #draining = false;
  #poll: unknown;

  constructor(options: JobsOptions) {
    const { world, addNotice } = options;
    this.#options = options;
    this.#deps = {
      table: new JobTable(world.database),
      clock: world.clock,
      logError: world.logError,
      addNotice,
      runStep: (kit, call) => (kit === undefined ? runStep(this.#kinds, call) : world.kits.runJobStep(kit, call)),
    };
  }

  /** Adds a kind of core's own, and returns the function that runs a job of that kind. Call it before `resume`. */
  define<Plan>(kind: JobKind<Plan>): RunJob<Plan> {
    this.#kinds.push(kind as JobKind);
    return async (request, planner) =>
      decodeAnswer(await this.run({ ...request, ...shapeOf(kind) }, () => encodePlan(planner)));
  }

  /** Resolves with the planner's answer once every step has run. */
  async run(order: UnplannedJob, plan: () => Promise<EncodedPlan>): Promise<string | undefined> {
    const hasSteps = order.undoable.length > 0;
    if (this.#draining && hasSteps && !this.#running.has(order.id))
      throw new Refusal("busy", "Tau is quitting. Start it again, and then repeat this.");
    if (hasSteps) this.resume((stored) => stored.id === order.id || overlap(stored, order));
    const running = this.#running.get(order.id);
    if (running) return running.job.result;
    const receipt = hasSteps ? this.#deps.table.receipt(order.id) : undefined;
    if (receipt) return receipt.answer;
    // Checked now as well, so that nobody waits in line only to be refused.
    this.#refuseIfWorking(order);
    return this.#start(order, () => this.#plan(order, plan));
  }

  /** Resumes the stored jobs that are not running: those that a crash interrupted, and those that were suspended. */
  resume(isWanted: (job: StoredJob) => boolean = () => true): void {
    const { table, clock, logError } = this.#deps;
    for (const stored of table.all()) {
      if (this.#running.has(stored.id) || !isWanted(stored)) continue;
      // Waiting in line would hold back the prompts of a sub-agent that the working thread may be waiting for.
      if (this.#workingThreadIn(stored)) {
        this.#postponed.add(stored.id);
        continue;
      }
      this.#postponed.delete(stored.id);
      // A job that ends badly has said so in its thread and in the log.
      const giveUpIfOld = (error: unknown): void => {
        const isStillStored = (): boolean => table.all().some(({ id }) => id === stored.id);
        if (isDisconnected(error) || clock.now() - stored.startedAt <= GIVE_UP_MS || !isStillStored()) return;
        table.remove(stored.id);
        this.#reportGivenUp(stored, "after trying for 30 days");
      };
      this.#start(stored, stored)
        .catch(giveUpIfOld)
        .catch((error: unknown) => logError("An expired job could not be removed", error));
    }
  }

  /** Whether a job of this host keeps that thread's prompts waiting. */
  holds(thread: ThreadPlace): boolean {
    return this.#locks.wanted.some((scope) => covers(scope, thread));
  }

  /** Another host cannot announce the end of its job, so a turn polls until no such job blocks it. */
  async untilOtherHostsAllow(thread: ThreadPlace, signal: AbortSignal): Promise<void> {
    const { otherHosts, clock } = this.#options.world;
    this.#publish();
    while (!signal.aborted && otherHosts.read().some(({ jobs }) => jobs.some((job) => covers(job, thread))))
      await new Promise<void>((resolve) => clock.setTimeout(resolve, OTHER_HOST_POLL_MS));
  }

  /** Call it when a thread has begun or ended a turn. */
  threadsChanged(): void {
    if (this.#postponed.size > 0 && !this.#draining) this.resume(({ id }) => this.#postponed.has(id));
    this.#locks.grant();
    this.#publish();
  }

  /** Refuses new jobs, and resolves once none is partway through its steps. */
  async drain(): Promise<void> {
    this.#draining = true;
    for (let held = this.#locks.held; held.length > 0; held = this.#locks.held) {
      const busy = [...this.#running.values()].filter(({ scope }) => held.includes(scope));
      await Promise.allSettled(busy.map(({ job }) => job.result));
    }
  }

  dispose(): void {
    this.#deps.clock.clearTimeout(this.#poll);
    // The last in line stops first, so that stopping a job does not pass its locks to the next.
    for (const { job, actor } of [...this.#running.values()].toReversed()) {
      actor.stop();
      job.abandon(new Refusal("disconnected", "Tau has stopped."));
    }
  }

  #start(order: UnplannedJob & { position?: JobPosition }, source: JobStart["source"]): Promise<string | undefined> {
    const { id, undoable, position } = order;
    const { world, released } = this.#options;
    // A new job is refused while a thread works there. An interrupted job must still end, so it waits instead.
    const isReady = (): boolean => !position || this.#isIdle(order);
    const job = new Job(this.#deps, {
      source,
      locks: (send) => this.#locks.request(order, isReady, () => send({ type: "locks.granted" })),
    });
    const actor = createActorWith(jobMachine, job, { input: { undoable, position }, clock: world.clock });
    this.#running.set(id, { job, actor, scope: order });
    actor.subscribe({
      error: (error) => job.abandon(error as Error),
      complete: () => {
        this.#running.delete(id);
        this.#publish();
        released();
      },
    });
    world.inspect(`jobs/${id}`, actor, () => order.doing);
    actor.start();
    this.#publish();
    return job.result;
  }

  async #plan(order: UnplannedJob, plan: () => Promise<EncodedPlan>): Promise<PlannedJob> {
    const { table, clock } = this.#deps;
    // Published before the others are read, so that of two hosts at least one sees the other.
    this.#publish();
    this.#refuseIfWorking(order);
    const planned = { ...order, ...(await plan()), startedAt: clock.now() };
    if (order.undoable.length === 0) return planned;
    const folder = order.reportIn ?? order.checkout;
    const reportTo = order.thread ?? (folder && new ThreadTable(this.#options.world.database).latestIn(folder));
    const replaced = table.all().filter((stored) => !this.#running.has(stored.id) && replaces(order, stored));
    table.add(
      { ...planned, reportTo },
      replaced.map(({ id }) => id),
    );
    for (const stored of replaced) this.#reportGivenUp(stored, `because it is now ${order.doing}`);
    return { ...planned, reportTo };
  }

  #reportGivenUp({ id, doing, reportTo }: StoredJob, why: string): void {
    const { addNotice, logError } = this.#deps;
    const text = `Tau has given up ${doing}, ${why}. Part of that may have been done. \`tau restore\` lists the files that it replaced.`;
    this.#postponed.delete(id);
    logError("A job was given up", text);
    if (reportTo !== undefined)
      addNotice(reportTo, text).catch((error: unknown) => logError(`Thread ${reportTo} could not be told`, error));
  }

  #workingThreadIn(scope: Scope): WorkingThread | undefined {
    return this.#options.workingThreads().find((thread) => covers(scope, thread));
  }

  #isIdle(scope: Scope): boolean {
    if (this.#workingThreadIn(scope)) return false;
    if (this.#otherHostConflict(scope) === undefined) return true;
    const { clock } = this.#deps;
    clock.clearTimeout(this.#poll);
    this.#poll = clock.setTimeout(() => this.#locks.grant(), OTHER_HOST_POLL_MS);
    return false;
  }

  #refuseIfWorking(scope: Scope): void {
    const working = this.#workingThreadIn(scope);
    const reason = !working
      ? this.#otherHostConflict(scope)
      : working.id === scope.thread
        ? "The thread is working. Stop it first."
        : `“${working.title}” is working in ${sharedCheckout(scope, working)}. Wait for it, or stop it.`;
    if (reason !== undefined) throw new Refusal("busy", reason);
  }

  #otherHostConflict(scope: Scope): string | undefined {
    for (const { state, threads, jobs } of this.#options.world.otherHosts.read()) {
      const other = `another Tau host, whose state folder is ${state}`;
      const working = threads.find((thread) => covers(scope, thread));
      if (working)
        return `A thread is working in ${sharedCheckout(scope, working) ?? working.cwd} under ${other}. Wait for it, or stop it there.`;
      if (jobs.some((job) => overlap(job, scope)))
        return `These files are being changed by ${other}. Try again shortly.`;
    }
    return undefined;
  }

  #publish(): void {
    const activity: Activity = {
      threads: this.#options.workingThreads().map(({ id, cwd, addedFolders }) => ({ id, cwd, addedFolders })),
      jobs: this.#locks.held.map(({ checkout, otherCheckouts, thread, lock }) => ({
        checkout,
        otherCheckouts,
        thread,
        lock,
      })),
    };
    this.#options.world.otherHosts.publish(activity);
  }
}
