import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Prompt, readOnce, Refusal, Statechart, threadAt } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import type { Actor } from "xstate";
import type { ThreadInfo } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { limitsIn } from "../goals/host-api.ts";
import { goals } from "../goals/protocol.ts";
import { STATUS as REQUEST } from "../requests/protocol.ts";
import { commitEverything } from "../review/host-api.ts";
import { cancel, costOf, fire, limitReached } from "../triggers/host-api.ts";
import { isAncestor } from "../workspace/host-api.ts";
import { advanceAll } from "./advancing.ts";
import { candidateWith, candidateWithout, type Merged } from "./candidates.ts";
import type { Line } from "./line.ts";
import { DEADLINE_MINUTES, landingMachine, type Outcome } from "./machine.ts";
import { goalCheckOf, obstacle, triggerFor, triggerIdOf, untilSettled } from "./mending.ts";
import { bringIn } from "./merging.ts";
import { type Part, type Problem, STATUS } from "./protocol.ts";
import type { Candidate, StoredLanding } from "./records.ts";
import { protectedRefOf, submit, untilMerged, watchOf, withdraw } from "./requesting.ts";
import type { Scratches } from "./scratches.ts";

const RETRY_MS = 3000;

export interface Dependencies {
  readonly host: KitHost;
  readonly context: GitContext;
  readonly scratches: Scratches;
  readonly line: Line;
  /** The commits that undid a worktree's landings since its last one, newest first. */
  readonly undosOf: (root: string) => string[];
  readonly save: (record: StoredLanding) => Promise<void>;
}

function isWorking({ phase, queued, held = 0, statuses = {} }: ThreadInfo, except: readonly string[]): boolean {
  const others = Object.entries(statuses).filter(([name]) => !except.includes(name));
  return phase !== undefined || queued > held || others.some(([, { state }]) => state === "running");
}

/** Runs the effects of a landing's machine, and writes their results into its record. */
export class RunningLanding implements Statechart.EffectsOf<typeof landingMachine> {
  readonly actor: Actor<typeof landingMachine>;
  /** Settles once the latest scratch worktree is gone, which a cancel does not wait for. */
  cleaned: Promise<unknown> = Promise.resolve();
  readonly #deps: Dependencies;
  readonly #record: StoredLanding;

  constructor(deps: Dependencies, record: StoredLanding) {
    this.#deps = deps;
    this.#record = record;
    const { stage, round, problem, undoes } = record.shown;
    const input = { stage, round, problem, canMend: undoes === undefined };
    this.actor = Statechart.createActorWith(landingMachine, this, { input, clock: deps.host.clock });
  }

  placeInLine(send: (event: { type: "turn-came" }) => void): () => void {
    const projects = this.#record.shown.parts.map(({ project }) => project);
    return this.#deps.line.join(projects, () => send({ type: "turn-came" }));
  }

  deadline(send: (event: { type: "expired" }) => void): () => void {
    const { clock } = this.#deps.host;
    const timer = clock.setTimeout(() => send({ type: "expired" }), DEADLINE_MINUTES * 60_000);
    return () => clock.clearTimeout(timer);
  }

  async merge(_: unknown, signal: AbortSignal): Promise<Outcome> {
    const { shown, candidates } = this.#record;
    await this.#noteAdvanced();
    const left = shown.parts.filter(({ commit }) => commit === undefined);
    if (left.length > 0 && shown.undoes === undefined) {
      const { info } = await readOnce(this.#deps.host.peer, threadAt(shown.thread));
      if (isWorking(info, this.#ownStatuses)) return { is: "working" };
      // A thread that was queued before its turn began had no goal yet.
      Statechart.required(shown.parts[0]).check ??= await goalCheckOf(this.#deps.host.peer, shown.thread);
    }
    for (const part of left) {
      signal.throwIfAborted();
      const merged = await this.#mergePart(part);
      if (merged && "problem" in merged) return this.#fault(part, merged.problem, merged.source, merged.files);
      candidates[shown.parts.indexOf(part)] = merged ?? null;
    }
    const moves = this.#moves;
    shown.viaRequest = this.#record.submitted !== undefined || moves.some(({ candidate }) => candidate.isRemote);
    if (shown.viaRequest && moves.some(({ part }) => part !== shown.parts[0]))
      return obstacle(
        "failed",
        "One of its bases is protected, and a pull request cannot hold the work in several repositories.",
      );
    return { is: moves.length > 0 ? "merged" : "done" };
  }

  async check(_: unknown, signal: AbortSignal): Promise<Outcome> {
    const { shown } = this.#record;
    for (const { part, candidate } of this.#moves) {
      if (part.check === undefined) continue;
      const trial = { part, thread: shown.thread, commit: candidate.to, command: part.check };
      const checking = this.#deps.scratches.check(trial, signal);
      this.cleaned = Promise.allSettled([checking]);
      const { failed, output } = await checking;
      const what = shown.undoes ? `${part.base} without this landing` : `the merge with ${part.base}`;
      if (failed === "setup")
        return obstacle("check", `The set-up fails on ${what}, so the check could not run.`, output);
      if (failed)
        return this.#fault(part, { reason: "check", text: `The check fails on ${what}.`, output }, candidate.source);
    }
    // The candidates must be on disk before a base moves to one.
    await this.#deps.save(this.#record);
    return { is: shown.viaRequest ? "protected" : "passed" };
  }

  async advance(): Promise<Outcome> {
    const { host, context } = this.#deps;
    const view = await readOnce(host.peer, threadAt(this.#record.shown.thread)).catch(Refusal.ignore("not-found"));
    // A hook could run what a sandboxed agent has written, and it would run it outside the sandbox.
    const skipsHooks = view === undefined || Prompt.restricts(view.info.access);
    return advanceAll(context, this.#moves, skipsHooks, (part, commit) => void (part.commit = commit));
  }

  pause(_: unknown, signal: AbortSignal): Promise<void> {
    return sleep(RETRY_MS, undefined, { signal });
  }

  async request(_: unknown, signal: AbortSignal): Promise<Outcome> {
    const { host, context, save } = this.#deps;
    const record = this.#record;
    const { id, thread, undoes } = record.shown;
    const { part, candidate } = Statechart.required(this.#moves[0]);
    const tree = (await context.git.run(part.project, ["rev-parse", `${candidate.to}^{tree}`])).line;
    const watch = await watchOf(host.peer, thread);
    // A watch that has ended during a later check is not started again.
    if (record.submitted === undefined || (record.submitted !== candidate.to && watch)) {
      if (watch?.outdatedTree === tree)
        return obstacle("failed", `Its pull request would not give the files that were checked on ${part.base}.`);
      // A revert reaches the forge on the thread's branch. After a squash, it applies only once the base is there.
      const reverts = undoes
        ? [candidate.from, candidate.to]
        : candidate.source === candidate.from
          ? []
          : [candidate.source];
      for (const commit of reverts)
        if (!(await bringIn(context, part, commit)))
          return obstacle(
            "conflict",
            `${part.branch} conflicts with ${part.base}. Revert its pull request on the forge.`,
          );
      signal.throwIfAborted();
      await submit(host.peer, thread, tree, `landing ${id} ${candidate.to}`);
      record.submitted = candidate.to;
      // A cancel may have come before there was a watch to end.
      if (signal.aborted && !host.signal.aborted) this.withdrawRequest();
      await save(record);
    }
    const outcome = await untilMerged(host.peer, thread, tree, signal);
    record.place = Date.now();
    // If somebody has merged it with further commits, the merge that was checked here no longer says what has landed.
    const head = outcome.is === "done" && existsSync(part.root) && (await context.git.at(part.root).head());
    if (head && (undoes || (await isAncestor(context.git.at(part.project), head, candidate.to))))
      part.commit = candidate.to;
    return outcome;
  }

  withdrawRequest(): void {
    if (this.#record.submitted === undefined) return;
    const { peer, logged } = this.#deps.host;
    withdraw(peer, this.#record.shown.thread).catch(logged("A landing's pull request could not be withdrawn"));
  }

  async follow(_: unknown, signal: AbortSignal): Promise<Outcome> {
    const reason = await this.#untilSettled(signal);
    return reason === undefined ? { is: "done" } : obstacle("failed", `Its thread did not finish. ${reason}`);
  }

  async mend({ round, problem }: { round: number; problem: Problem }, signal: AbortSignal): Promise<Outcome> {
    const { host, context, save } = this.#deps;
    const [{ peer }, record] = [host, this.#record];
    const { shown } = record;
    const { thread } = shown;
    const fault = Statechart.required(record.fault);
    const part = Statechart.required(shown.parts[fault.part]);
    const giveUp = (why: string): Outcome => obstacle(problem.reason, `${problem.text} ${why}`, problem.output);
    record.mending ??= { costAtStart: await costOf(peer, thread), round: 0 };
    // After a restart, the prompt of this round may have been sent already.
    if (record.mending.round < round) {
      const limit = await limitReached(peer, {
        ...record.mending,
        thread,
        limits: await limitsIn(peer, part.cwd),
        round: 0,
        // Each round's goal limits its own time, and leaves out sleep and the wait for a usage limit's reset.
        startedAt: Date.now(),
      });
      if (limit) return giveUp(limit);
      record.mending.round = round;
    }
    await save(record);
    signal.throwIfAborted();
    // If Tau cannot merge it, the agent is asked to.
    const hasBase =
      problem.reason === "check" &&
      (await bringIn(context, part, fault.source).catch(Refusal.ignore("busy", "failed", "invalid"))) === true;
    signal.throwIfAborted();
    await fire(host, triggerFor(shown, part, fault, problem, hasBase));
    const reason = await this.#untilSettled(signal);
    if (reason === undefined) return { is: "done" };
    // Otherwise the inbox would give the goal's failed check as the reason, even for a conflict.
    await peer.ask(goals, "dismiss", { thread }).catch(host.logged("A landing's goal could not be dismissed"));
    return giveUp(`Its thread could not fix that. ${reason}`);
  }

  stopThread(): void {
    const { peer, logged } = this.#deps.host;
    const { shown } = this.#record;
    cancel(peer, { id: triggerIdOf(shown), thread: shown.thread })
      .then(() => peer.ask(threadAt(shown.thread), "stop", {}))
      .catch(Refusal.ignore("not-found"))
      .catch(logged("A landing's thread could not be stopped"));
  }

  /** The thread's statuses that wait for this landing. */
  get #ownStatuses(): string[] {
    return this.#record.submitted === undefined ? [STATUS] : [STATUS, REQUEST];
  }

  /** The parts whose base has yet to move. */
  get #moves(): { part: Part; candidate: Candidate }[] {
    const { shown, candidates } = this.#record;
    return shown.parts.flatMap((part, at) =>
      candidates[at] && !part.commit ? { part, candidate: candidates[at] } : [],
    );
  }

  async #untilSettled(signal: AbortSignal): Promise<string | undefined> {
    const { shown } = this.#record;
    const reason = await untilSettled(
      this.#deps.host.peer,
      shown.thread,
      this.#ownStatuses,
      `resume ${triggerIdOf(shown)}`,
      signal,
    );
    this.#record.place = Date.now();
    return reason;
  }

  /** A host may have ended between moving a base and noting that. */
  async #noteAdvanced(): Promise<void> {
    for (const { part, candidate } of this.#moves) {
      const repository = this.#deps.context.git.at(part.project);
      const isIn =
        (await repository.commitAt(candidate.to)) &&
        (await isAncestor(repository, candidate.to, `refs/heads/${part.base}`));
      if (isIn) part.commit = candidate.to;
    }
    this.#record.candidates.fill(null);
  }

  async #mergePart(part: Part): Promise<Merged> {
    const { host, context, undosOf } = this.#deps;
    const { shown, reverts, fault, submitted } = this.#record;
    const at = shown.parts.indexOf(part);
    const remote = reverts && !shown.viaRequest ? undefined : await protectedRefOf(host, context, part);
    if (submitted && !remote) throw new Refusal("invalid", `${part.base} is no longer protected. Land it again.`);
    if (reverts) return candidateWithout(context, part, remote, Statechart.required(reverts[at]));
    const commit = () => commitEverything(context, { root: part.root, thread: shown.thread, message: shown.title });
    // The request's watch may be committing the same files.
    await (submitted ? commit().catch(commit) : commit());
    const resolved = fault?.part === at ? fault.files : [];
    return candidateWith(context, part, remote, { undos: undosOf(part.root), resolved });
  }

  #fault(part: Part, problem: Problem, source: string, files: string[] = []): Outcome {
    this.#record.fault = { part: this.#record.shown.parts.indexOf(part), source, files };
    return { is: "fault", problem };
  }
}
