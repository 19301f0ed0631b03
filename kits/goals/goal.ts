import { readOnce, Refusal, Statechart, threadAt, threads } from "tau/kit";
import type { Actor } from "xstate";
import type { ThreadView } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { cancel, fire, limitReached, promptIdOf } from "../triggers/host-api.ts";
import type { CheckResult, CheckRun } from "./check.ts";
import { eachMinute, followTurn, isAtRest, isWaiting, MINUTE_MS } from "./follow-turn.ts";
import { goalMachine, type Progress, type TurnEnd, type Verdict } from "./machine.ts";
import type { Goal, Result } from "./protocol.ts";
import { failurePrompt, stalled } from "./rounds.ts";
import type { Snapshot, Snapshots } from "./snapshots.ts";
import type { GoalStore, StoredGoal } from "./stored.ts";
import { testsAmong } from "./test-files.ts";

const KEPT_OUTPUTS = 5;
const MAX_CHANGED_TESTS = 200;

/** What a goal does outside the host. */
export interface Checker {
  readonly runCheck: (run: CheckRun) => Promise<CheckResult>;
  readonly snapshots: Pick<Snapshots, "take" | "changes">;
}

export interface GoalDependencies extends Checker {
  readonly host: KitHost;
  readonly store: GoalStore;
  readonly publish: (goal: Goal) => void;
}

/** Runs the effects of a goal's machine, and writes the results into its record. */
export class RunningGoal implements Statechart.EffectsOf<typeof goalMachine> {
  readonly actor: Actor<typeof goalMachine>;
  readonly stored: StoredGoal;
  readonly #deps: GoalDependencies;
  readonly #goal: Goal;
  /** The thread as it was last seen during a turn. */
  #info: ThreadView["info"] | undefined;

  constructor(deps: GoalDependencies, stored: StoredGoal) {
    this.#deps = deps;
    this.stored = stored;
    this.#goal = stored.shown;
    const input = { ...stored.shown, resumes: stored.resumes };
    this.actor = Statechart.createActorWith(goalMachine, this, { input, clock: deps.host.clock });
  }

  show({ stage, round, resumes, reason }: Progress): void {
    // What a check printed before it was stopped stays on screen.
    const output = stage === "checking" ? "" : stage.startsWith("stop") ? this.#goal.output : undefined;
    Object.assign(this.#goal, { stage, round, reason, output });
    this.stored.resumes = resumes;
    this.#deps.store.changed(this.stored);
    this.#deps.publish(this.#goal);
  }

  logFailure({ error }: { error: unknown }): void {
    this.#deps.host.logged("The prompt of a stopped goal could not be taken back")(error);
  }

  countMinutes(send: (event: { type: "limit-reached"; reason: string }) => void): () => void {
    return eachMinute(this.#deps.host, async () => {
      if (this.#info && isWaiting(this.#info)) return;
      this.stored.minutes++;
      if (!this.#mayStopTurn()) return;
      // The last round may take its turn too, so only time and cost count here.
      const limit = await this.#limitReached(0);
      if (limit && this.#mayStopTurn()) send({ type: "limit-reached", reason: `${limit} Tau stopped the turn.` });
    });
  }

  /** A project's default stops only the turns that it has begun or resumed, and never one of the user's. */
  #mayStopTurn(): boolean {
    const { isDefault, round } = this.#goal;
    if (this.#info?.phase === undefined) return false;
    return !isDefault || (round > 1 && (this.#info.turnPrompt === this.prompt || this.stored.resumes > 0));
  }

  stopTurn(): void {
    const { peer, logged } = this.#deps.host;
    peer.ask(threadAt(this.#goal.thread), "stop", {}).catch(logged("A turn was not stopped at its goal's limit"));
  }

  async awaitTurn(_: unknown, signal: AbortSignal): Promise<TurnEnd> {
    const { peer } = this.#deps.host;
    const { thread, isDefault, round } = this.#goal;
    const view = await followTurn(peer, thread, signal, ({ info }) => (this.#info = info));
    const { kind = "completed" } = view.info.outcome ?? {};
    const { prompt } = this;
    const fate =
      prompt && (await peer.ask(threadAt(thread), "await-prompt", { prompt }).catch(Refusal.ignore("not-found")));
    if (kind === "stopped" || (fate && fate.kind === "withdrawn")) return "stopped";
    // Until its check has failed, a project's default must not change what happens to an ordinary turn.
    if (kind === "interrupted" && !(isDefault && round === 1)) return kind;
    return kind === "completed" ? kind : "unfinished";
  }

  resumeTurn(): Promise<void> {
    return this.#deps.host.peer.ask(threadAt(this.#goal.thread), "resume", {});
  }

  async runRound(_: unknown, signal: AbortSignal): Promise<Verdict> {
    const { runCheck, snapshots, publish } = this.#deps;
    const { thread, check, round, isDefault } = this.#goal;
    const { cwd, addedFolders, seen } = this.stored;
    if (!(await this.#isAtRest())) return { kind: "outdated" };
    const files = await snapshots.take([cwd, ...addedFolders]);
    const changes = round === 0 ? undefined : await snapshots.changes(seen, files);
    if (isDefault && round === 1 && changes?.length === 0) return { kind: "skipped" };

    const onOutput = (output: string): void => {
      if (!signal.aborted) publish(Object.assign(this.#goal, { output }));
    };
    const { passed, problem, output } = await runCheck({ cwd, command: check, thread, signal, onOutput });
    const result: Result = { round, prompt: this.prompt, problem, output, changed: changes?.length };
    const results = [...this.#goal.results.filter((other) => other.round < round), result].map((kept) =>
      kept.round > round - KEPT_OUTPUTS ? kept : { ...kept, output: undefined },
    );
    const tests = new Set([...this.#goal.changedTests, ...(await testsAmong(changes ?? [], check, cwd))]);
    const changedTests = passed ? await this.#stillChanged([...tests], files) : [...tests];
    const reason = passed ? undefined : (stalled(results) ?? (await this.#limitReached(round)));
    // What the check itself has written is not the next round's work.
    const left = passed ? files : await snapshots.take([cwd, ...addedFolders]);
    if (!(await this.#isAtRest())) return { kind: "outdated" };

    signal.throwIfAborted();
    Object.assign(this.#goal, { results, changedTests: changedTests.slice(0, MAX_CHANGED_TESTS) });
    this.stored.seen = left;
    return { kind: passed ? "passed" : reason === undefined ? "again" : "given-up", reason };
  }

  async handBack(_: unknown, signal: AbortSignal): Promise<void> {
    const { host, store } = this.#deps;
    const { thread, check, round, limits, results } = this.#goal;
    // Otherwise the next host could check again and end the goal, while this round's prompt runs.
    await store.saved(thread);
    signal.throwIfAborted();
    const prompt = failurePrompt(check, results.at(-1) ?? {}, { round, rounds: limits.rounds });
    await fire(host, { id: this.#triggerOfRound(), thread, ...prompt });
  }

  async takeBack(): Promise<void> {
    const { thread, results } = this.#goal;
    // The next host must know of the stop, or it would take the refused prompt for a failure.
    await Promise.allSettled([this.#deps.store.saved(thread)]);
    if (results.length > 0) await cancel(this.#deps.host.peer, { id: this.#triggerOfRound(), thread });
  }

  /** For a goal that another replaces. A turn that has begun goes on, as the new goal's first round. */
  async withdrawPrompt(): Promise<void> {
    const { thread, results } = this.#goal;
    const prompt = promptIdOf(this.#triggerOfRound());
    if (results.length > 0) await this.#deps.host.peer.ask(threads, "recall", { thread, prompt, withdraw: true });
  }

  #triggerOfRound(): string {
    return `goal ${this.#goal.id} round ${this.#goal.round}`;
  }

  /** The prompt that began this round, if it is known. */
  get prompt(): string | undefined {
    const { results, round } = this.#goal;
    return results.some((result) => result.round < round) ? promptIdOf(this.#triggerOfRound()) : this.stored.prompt;
  }

  async #isAtRest(): Promise<boolean> {
    return isAtRest(await readOnce(this.#deps.host.peer, threadAt(this.#goal.thread)));
  }

  #limitReached(round: number): Promise<string | undefined> {
    const { thread, limits } = this.#goal;
    const { minutes, costAtStart } = this.stored;
    const loop = { thread, limits, round, costAtStart, startedAt: 0, now: minutes * MINUTE_MS };
    return limitReached(this.#deps.host.peer, loop);
  }

  /** Leaves out the tests that are back as they were when the goal began. */
  async #stillChanged(tests: string[], files: Snapshot): Promise<string[]> {
    const changes = tests.length > 0 && (await this.#deps.snapshots.changes(this.stored.baseline, files));
    if (!changes) return tests;
    const changed = new Set(await testsAmong(changes, this.#goal.check, this.stored.cwd));
    return tests.filter((path) => changed.has(path));
  }
}
