import { Refusal, Statechart, threadAt, threads } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { services } from "tau/kit/host";
import type { ThreadView } from "../common/api.ts";
import type { JobKind, KitHost } from "../common/host-api.ts";
import { eachMinute, failurePrompt, followTurn, isWaiting, limitsIn, MINUTE_MS, stalled } from "../goals/host-api.ts";
import { chooseMachine } from "../remote-work/api.ts";
import { cancel, fire, limitReached, promptIdOf } from "../triggers/host-api.ts";
import { countChanges } from "./changes.ts";
import type { CheckSlot } from "./check-slot.ts";
import type { KeepPlan } from "./keeping.ts";
import { type EntrantActor, entrantMachine } from "./machine.ts";
import { type Place, placeHere, placeOn } from "./place.ts";
import { type Entrant, isRunning } from "./protocol.ts";
import { refOf, type StoredRace, type Work } from "./stored.ts";

const KEPT_TEXT_LENGTH = 8000;

export interface Dependencies extends GitContext, Pick<KitHost, "clock"> {
  readonly keepJob: JobKind<KeepPlan>;
  /** Returns the check slot of the local host, or of the remote host with that id. */
  readonly slotOf: (machine?: string) => CheckSlot;
}

export interface Keeper {
  changed(): void;
  save(): Promise<void>;
}

/** Runs the effects of an entrant's machine, and writes the results into the race's record. */
export class RunningEntrant implements Statechart.EffectsOf<typeof entrantMachine> {
  readonly actor: EntrantActor;
  readonly shown: Entrant;
  readonly work: Work;
  readonly #deps: Dependencies;
  readonly #race: StoredRace;
  readonly #keeper: Keeper;
  /** Settles once the last check has ended, and what it left has been noted. */
  #checking: Promise<unknown> | undefined;

  constructor(deps: Dependencies, race: StoredRace, shown: Entrant, work: Work, keeper: Keeper) {
    this.#deps = deps;
    this.#race = race;
    this.shown = shown;
    this.work = work;
    this.#keeper = keeper;
    const { stage, problem, verdict } = shown;
    const hasCheck = race.shown.check !== "";
    this.actor = Statechart.createActorWith(entrantMachine, this, {
      input: {
        stage: stage === "asking" || (stage === "checking" && work.isSending) ? "working" : stage,
        problem,
        verdict,
        hasCheck,
        hasRounds: (race.shown.rounds ?? 1) > 1,
      },
    });
  }

  async place(): Promise<Place> {
    const { thread, machine } = this.shown;
    const options = { context: this.#deps, race: this.#race, thread, work: this.work };
    return machine ? placeOn(machine.id, options) : placeHere(options);
  }

  async startThread(): Promise<void> {
    const { thread: id, runtime, model, label } = this.shown;
    const { shown, prompt, machine: wanted } = this.#race;
    if (wanted !== undefined && !this.work.placed) {
      const chosen = await chooseMachine(this.#deps.peer, wanted, { runtime, model });
      this.work.placed = true;
      this.show({ machine: chosen && { id: chosen.id, name: chosen.name } });
      // Otherwise a restart could start it a second time, on another host.
      await this.#keeper.save();
    }
    const place = await this.place();
    const { peer } = place;
    const folder = await place.folderToStartIn();
    // The same ids after a restart, so that the prompt is sent once.
    await peer.ask(threads, "start", { id, runtime, model, ...folder, ...prompt }, id).catch(async (error: unknown) => {
      if (!Refusal.is(error, "disconnected")) await place.remove();
      throw error;
    });
    await peer.ask(threadAt(id), "rename", { title: `${label}: ${shown.title}` }, `${id}-title`);
    this.work.cwd = (await peer.ask(threads, "rows", { ids: [id] }))[0]?.cwd;
  }

  stopThread(): void {
    if (this.work.isSending) this.takeBack();
    // A thread that no longer exists does not need to be stopped.
    this.place()
      .then(({ peer }) => peer.ask(threadAt(this.shown.thread), "stop", {}))
      .catch(Refusal.ignore("not-found"))
      .catch(this.#deps.logged("An entrant was not stopped"));
  }

  async awaitTurn(_: unknown, signal: AbortSignal): Promise<void> {
    if (this.work.isSending) await this.#sendRound();
    let view = await this.#follow(signal, false);
    // Nobody watches a race, so an entrant continues after one interruption, such as a restart.
    if (view.info.outcome?.kind === "interrupted" && this.#race.shown.expiresAt === undefined) {
      await (await this.place()).peer.ask(threadAt(this.shown.thread), "resume", {});
      view = await this.#follow(signal, true);
    }
    const answer = view.items.findLast(({ kind }) => kind === "assistant")?.text ?? "";
    this.show({ answer: answer.slice(0, KEPT_TEXT_LENGTH).toWellFormed() });
    const { outcome } = view.info;
    if (outcome?.kind !== "completed") throw new Error(outcome?.reason ?? "It was stopped.");
  }

  async recordWork(_: unknown, signal: AbortSignal): Promise<void> {
    const { git } = this.#deps;
    const { root, shown } = this.#race;
    await this.#checking;
    const tree = await (await this.place()).tree();
    this.work.seenAt = Date.now();
    if (tree === undefined) throw new Error("Its worktree is gone.");
    // What only a check has left behind is not the entrant's work, now or after a further prompt.
    this.work.isUnchanged = this.work.seen.includes(tree);
    if (this.work.isUnchanged) return this.show({ output: "" });
    const [earlier, seen] = [this.work.commit, this.work.seen.at(-1)];
    const work = earlier && (await git.run(root, ["rev-parse", `${earlier}^{tree}`])).line;
    const own = work && seen ? await git.at(root).withoutScriptOutput({ work, seen, now: tree }) : tree;
    const commit = await git.at(root).commitTree(own, shown.base, `${this.shown.label}: ${shown.title}`);
    const counts = await countChanges(git, root, shown.base, commit);
    signal.throwIfAborted();
    await git.runWithoutHooks(root, ["update-ref", refOf(this.shown.thread), commit]);
    Object.assign(this.work, { commit, seen: [tree] });
    this.show({ ...counts, output: "" });
  }

  holdSlot(send: (event: { type: "slot.granted" }) => void): () => void {
    return this.#deps.slotOf(this.shown.machine?.id).hold(() => send({ type: "slot.granted" }));
  }

  async runCheck(_: unknown, signal: AbortSignal): Promise<void> {
    const show = (output: string): void => {
      if (!signal.aborted) this.show({ output });
    };
    const check = this.place().then((place) => place.check(signal, show));
    this.#checking = Promise.allSettled([check]).then(() => this.#keeper.changed());
    const { output, problem } = await check;
    show(output);
    if (problem !== undefined) throw new Error(problem);
  }

  /** Gives the entrant another round with the check's output, unless a goal would give up here. */
  async handBack(problem: string | undefined, signal: AbortSignal): Promise<boolean> {
    const { thread, output, workMs, round = 1 } = this.shown;
    const { cwd, rounds } = this.#race.shown;
    const { peer } = await this.place();
    const failure = { problem, output, changed: this.work.isUnchanged ? 0 : 1 };
    const limits = await limitsIn(this.#deps.peer, cwd, rounds);
    const loop = { thread, limits, round, startedAt: 0, now: workMs, costAtStart: 0 };
    if (stalled([this.work.lastFailure ?? {}, failure]) ?? (await limitReached(peer, loop))) return false;
    signal.throwIfAborted();
    Object.assign(this.work, { lastFailure: failure, isSending: true });
    this.show({ round: round + 1 });
    const failed = this.#deps.logged("An entrant could not be given another round");
    return (await this.#sendRound().catch(failed)) !== undefined;
  }

  /** Safe to repeat. Resolves with the prompt's id. */
  async #sendRound(): Promise<string> {
    const { check, rounds = 1 } = this.#race.shown;
    const prompt = failurePrompt(check, this.work.lastFailure ?? {}, { round: this.shown.round ?? 1, rounds });
    try {
      await this.#keeper.save();
      return await fire(await this.place(), { ...this.#trigger, ...prompt });
    } finally {
      this.work.isSending = undefined;
    }
  }

  takeBack(): void {
    this.work.isSending = undefined;
    const trigger = this.#trigger;
    this.place()
      .then(({ peer }) => cancel(peer, trigger))
      .catch(this.#deps.logged("An entrant's next round was not stopped"));
  }

  get #trigger(): { id: string; thread: string } {
    const { thread, round = 1 } = this.shown;
    return { id: `race ${thread} round ${round}`, thread };
  }

  /** Call it before the agent or the check writes in the worktree again, so that each one's files can be told apart. */
  async prepareForMore(): Promise<void> {
    if (this.shown.stage === "checking") this.actor.send({ type: "again" });
    else if (!isRunning(this.shown) && this.work.cwd !== undefined && (await (await this.place()).isEditedByHand()))
      this.work.adopted = true;
    await this.#checking;
    await this.#keeper.save();
  }

  /** Drops all that the race has kept of this entrant's thread. */
  async erase(): Promise<void> {
    this.actor.send({ type: "stop" });
    await this.#checking;
    await this.#deps.git
      .runWithoutHooks(this.#race.root, ["update-ref", "-d", refOf(this.shown.thread)])
      .catch(this.#deps.logged("An entrant's commit was not released"));
    Object.assign(this.work, { commit: undefined, erased: true });
    this.show({ answer: "", output: "", files: [], changes: undefined, problem: undefined });
  }

  /** In a race of several rounds, it stops the turn at the limit on time or cost, and then rejects. */
  async #follow(signal: AbortSignal, isResumed: boolean): Promise<ThreadView> {
    const { thread } = this.shown;
    const { cwd, rounds = 1 } = this.#race.shown;
    const { peer } = await this.place();
    let since: number | undefined;
    let latest: ThreadView["info"] | undefined;
    let [usedMs, limit]: [number, string | undefined] = [this.shown.workMs, undefined];
    // A further prompt of the user's is not one of the race's rounds.
    const isInRound = (): boolean =>
      latest?.phase === "working" &&
      !isWaiting(latest) &&
      (isResumed || [thread, promptIdOf(this.#trigger.id)].includes(latest.turnPrompt ?? ""));
    const stopLooking = eachMinute(this.#deps, async () => {
      if (rounds === 1 || !isInRound()) return;
      const limits = await limitsIn(this.#deps.peer, cwd, rounds);
      const loop = { thread, limits, round: 0, startedAt: 0, now: (usedMs += MINUTE_MS), costAtStart: 0 };
      limit = await limitReached(peer, loop);
      if (limit && isInRound()) this.stopThread();
    });
    const view = await followTurn(peer, thread, signal, ({ info }) => {
      latest = info;
      // The wait for a run slot or for the worktree's set-up is not counted.
      if (info.phase === "working") since ??= Date.now();
      const { cost = 0, covered = 0 } = info.usage ?? {};
      this.show({ stage: info.status === "waiting" ? "asking" : "working", cost: cost + covered });
    }).finally(stopLooking);
    if (since !== undefined) this.show({ workMs: this.shown.workMs + Date.now() - since });
    if (limit && view.info.outcome?.kind === "stopped") throw new Error(limit);
    return view;
  }

  show(changes: Partial<Entrant>): void {
    const hadFailed = this.shown.verdict === "failed";
    Object.assign(this.shown, changes);
    if (hadFailed !== (this.shown.verdict === "failed")) this.#reportCheck();
    this.#keeper.changed();
  }

  /** The entrant's turn has completed, so without a status the inbox would call it finished. */
  #reportCheck(): void {
    const { thread, machine, verdict, problem } = this.shown;
    if (machine) return;
    const failed = { state: "failed", reason: "check", label: "Check failed", untilNextTurn: true } as const;
    const status = verdict === "failed" ? { ...failed, detail: problem?.slice(0, 1000).toWellFormed() } : undefined;
    this.#deps.peer
      .ask(services, "set-status", { thread, name: "race-check", status })
      .catch(Refusal.ignore("not-found"))
      .catch(this.#deps.logged("An entrant's status could not be set"));
  }
}
