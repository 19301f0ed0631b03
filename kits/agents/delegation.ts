import { Prompt, type Statechart } from "tau/kit";
import { type Actor, waitFor } from "xstate";
import type { Peer } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { request } from "./api.ts";
import type { Closed, delegationMachine, Ending, Order, Progress, Seen } from "./machine.ts";
import type { PendingCancellations } from "./pending-cancellations.ts";
import { isBusy, type Place, type ChildSnapshot, unlessGoneOrAway } from "./place.ts";
import type { AgentRow, AgentStatus, Spent } from "./protocol.ts";
import { type AgentRecord, AGENTS, REPORTS, type Store } from "./records.ts";
import { type Ancestor, QuestionRelay } from "./relay.ts";
import { reportOf, unstoppedNote } from "./words.ts";

/** What a delegation needs of the tree that it is in. */
export interface TreeDependencies {
  /** The parent's host. */
  readonly peer: Peer;
  readonly store: Store;
  readonly clock: KitHost["clock"];
  readonly pendingCancellations: PendingCancellations;
  readonly logged: KitHost["logged"];
  /** Resolves once the host will start the kit again after a crash. */
  noteOpenWork(): Promise<void>;
  threadsAbove(agent: string): Ancestor[];
  awaitsAgents(thread: string): boolean;
  dismissAgentsOf(thread: string): Promise<void>;
}

function endingOf({ kind, reason, resetsAt }: Prompt.Outcome): Ending {
  if (kind === "completed") return { kind: "done" };
  if (kind === "stopped") return STOPPED_BY_USER;
  const until = resetsAt === undefined ? "" : ` until ${new Date(resetsAt).toISOString()}`;
  const what = {
    failed: "",
    unavailable: "It could not start.",
    interrupted: "It was cut short.",
    limited: `A provider's limit stops it${until}.`,
  };
  return { kind: "failed", reason: `${what[kind]} ${reason ?? ""}`.trim() };
}

export const STOPPED_BY_USER: Ending = { kind: "stopped", reason: "The user stopped it." };

/** One sub-agent: its record, its place, and the effects of its delegation. */
export class Delegation {
  /** Set when its parent's actor spawns it. */
  actor!: Actor<typeof delegationMachine>;
  readonly place: Place;
  /** The record as it is stored. */
  record: AgentRecord;
  readonly #tree: TreeDependencies;
  #spent: Spent;

  constructor(record: AgentRecord, place: Place, tree: TreeDependencies) {
    this.record = record;
    this.place = place;
    this.#tree = tree;
    this.#spent = record.spent;
  }

  effects(): Statechart.EffectsOf<typeof delegationMachine> {
    const [{ id }, place, tree] = [this.record, this.place, this.#tree];
    return {
      send: (order) => this.#send(order),
      watch: (seen) => this.#watch(seen),
      // If this fails, the sub-agent stays suspended and can be resumed again.
      resume: () =>
        void place.resume(id).catch(unlessGoneOrAway).catch(tree.logged("A sub-agent could not be resumed")),
      stop: () => tree.dismissAgentsOf(id).then(() => place.stop(id)),
      report: ({ ending, snapshot }) => this.#report(ending, snapshot),
    };
  }

  get resting(): boolean {
    return this.actor.getSnapshot().matches("resting");
  }

  get status(): AgentStatus {
    const now = this.actor.getSnapshot();
    const { snapshot, away } = this.#progress;
    if (this.#tree.pendingCancellations.has(this.record.id)) return "stopping";
    if (now.matches("resting")) return this.record.ending?.kind ?? "stopped";
    if (away !== undefined) return "unreachable";
    if (now.matches({ supervising: "suspended" })) return "interrupted";
    if (now.matches({ supervising: "delegating" })) return "delegating";
    if (snapshot?.questions.some(({ relayed }) => !relayed)) return "asking";
    return snapshot?.info.phase === "slot" ? "queued" : "working";
  }

  get #progress(): Progress {
    const now = this.actor.getSnapshot();
    return now.matches("supervising") ? now.context.progress : { snapshot: now.context.progress.snapshot };
  }

  get cost(): number {
    return this.#spent.cost;
  }

  row(level: number): AgentRow {
    const { id, name, task, runtime, model, ownFolder, cwd, elapsedMs, open, ending, remote, branch } = this.record;
    const { status } = this;
    const { snapshot, away } = this.#progress;
    const reason = remote && status === "stopping" ? unstoppedNote(remote.name) : this.resting ? ending?.reason : away;
    const where = remote
      ? { machine: { id: remote.id, name: remote.name }, branch }
      : { worktree: ownFolder ? cwd : undefined };
    const shown = { model: snapshot?.info.model ?? model, status, since: open?.since };
    return { ...this.#spent, ...shown, ...where, id, level, name, task, runtime, reason, elapsedMs };
  }

  /** Resolves once the child has the order, or rejects with the reason. `check` may throw just before the send. */
  order(order: Order, check?: () => void): Promise<void> {
    return request(this.actor, { type: "order", order }, check);
  }

  /** A turn that its parent did not order is supervised all the same, so that it can ask and be stopped. */
  async follow(prompted: boolean): Promise<void> {
    const { actor } = this;
    if (prompted) actor.send({ type: "prompted" });
    const isEnding = (): boolean => actor.getSnapshot().hasTag("ending");
    while (isEnding()) await waitFor(actor, () => !isEnding());
    actor.send({ type: "follow" });
  }

  /** Resolves once no order is on its way. */
  async arrived(): Promise<void> {
    await waitFor(this.actor, (now) => !now.matches("sending"));
  }

  /** Resolves once it has no task. */
  async stop(ending: Ending): Promise<void> {
    if (!this.resting) this.place.hurry?.();
    this.actor.send({ type: "stop", ending });
    const rests = waitFor(this.actor, (now) => now.matches("resting") || now.matches("unsaved"));
    await Promise.all([rests, this.#tree.dismissAgentsOf(this.record.id)]);
  }

  async #send({ launch, text }: Order): Promise<void> {
    const { id, open, ending } = this.record;
    const prompt = crypto.randomUUID();
    const task = { id: prompt, since: open?.since ?? this.#tree.clock.now() };
    if (!launch && text === undefined) {
      this.record = { ...this.record, open: open ?? { ...task, kind: ending?.kind === "failed" ? "retried" : "own" } };
      return this.#tree
        .noteOpenWork()
        .then(() => this.#save({}))
        .catch(this.#tree.logged("A sub-agent's task could not be stored"));
    }
    if (!open || open.kind === "own") {
      await this.#tree.noteOpenWork();
      await this.#save({ open: { ...task, kind: "ordered" } });
    }
    if (text !== undefined) await this.place.message(id, prompt, text);
    if (!launch) return;
    this.record = { ...this.record, cwd: await this.place.start(id, prompt, launch) };
    // It runs whether or not this can be stored.
    await this.#save({}).catch(this.#tree.logged("A sub-agent's folder could not be stored"));
  }

  #watch(seen: (event: Seen) => void): () => void {
    const { id, remote } = this.record;
    const relays = this.#tree
      .threadsAbove(id)
      .map(
        (above) => new QuestionRelay(this.#tree, above, (question, answer) => this.place.answer(id, question, answer)),
      );
    const stop = this.place.watch(id, {
      seen: ({ info, queue, questions }) => {
        // After a crash right at its start, this is the first time that its folder is known.
        this.record = { ...this.record, cwd: info.cwd, addedFolders: info.addedFolders };
        // Its own sub-agents on this host send their questions to all their ancestors themselves.
        const asked = questions.filter(({ relayed }) => remote || !relayed);
        for (const relay of relays) relay.show(asked);
        this.#count(info.usage);
        seen({ type: "progressed", progress: { snapshot: { info, queue, questions } } });
        seen(this.#judge({ info, queue, questions }));
      },
      gone: (reason) =>
        seen({
          type: "seen.ended",
          ending: this.record.cwd === undefined ? { kind: "void" } : { kind: "failed", reason, gone: true },
        }),
      away: (away) => seen({ type: "progressed", progress: { away } }),
    });
    return () => {
      stop();
      for (const relay of relays) relay.show([]);
    };
  }

  #judge(snapshot: ChildSnapshot): Seen {
    if (isBusy(snapshot)) return { type: "seen.working" };
    const { outcome = { kind: "completed" } } = snapshot.info;
    // Another host's end leaves the parent running, and perhaps waiting, so it is told.
    if (outcome.reason === Prompt.HOST_STOPPED && !this.record.remote) return { type: "seen.cut-short" };
    if (outcome.kind === "completed" && this.#tree.awaitsAgents(this.record.id)) return { type: "seen.delegating" };
    return { type: "seen.ended", ending: endingOf(outcome) };
  }

  #count(usage: Spent | undefined): void {
    const before = this.cost;
    // Rewinding a thread does not give its cost back.
    if (usage && usage.cost >= before) this.#spent = { cost: usage.cost, covered: usage.covered, tokens: usage.tokens };
    if (this.cost > before) this.actor.send({ type: "cost.rose" });
  }

  async #report(given: Ending, snapshot?: ChildSnapshot): Promise<Closed> {
    const { id, parent, open, cwd, elapsedMs, model } = this.record;
    const { store, clock } = this.#tree;
    if (given.kind !== "done" && given.kind !== "void") await this.#tree.dismissAgentsOf(id);
    const result =
      open && given.kind !== "void" && !given.gone
        ? await this.place.result(id, open.kind === "ordered" ? open.id : undefined)
        : undefined;
    const { kind, reason } = result || given.gone ? given : ({ kind: "void" } as Ending);
    if (!open || kind === "void") {
      // An agent that never had a thread leaves no trace.
      await (cwd === undefined ? store.write(AGENTS + id, undefined) : this.#save({ open: undefined }));
      return cwd === undefined ? { removed: true } : {};
    }
    this.#count(result?.spent);
    const text = reportOf(this.record, given, result);
    const report =
      kind === "dismissed" || open.kind === "own"
        ? undefined
        : { id: open.id, parent, agent: id, at: clock.now(), text };
    // The report counts only once the record below says that its task has ended.
    if (report) await store.write(REPORTS + report.id, report);
    await this.#save({
      open: undefined,
      ending: { kind: kind === "dismissed" ? "stopped" : kind, reason: reason?.slice(0, 2000) },
      elapsedMs: elapsedMs + clock.now() - open.since,
      model: snapshot?.info.model ?? model,
      branch: result?.branch ?? this.record.branch,
    });
    return { report };
  }

  /** Its thread has been deleted for good. What it has cost still counts for its parent. */
  eraseText(): Promise<void> {
    const { ending } = this.record;
    return this.#save({ name: "Deleted agent", task: "", branch: undefined, ending: ending && { kind: ending.kind } });
  }

  async #save(changes: Partial<AgentRecord>): Promise<void> {
    const record = { ...this.record, ...changes, spent: this.#spent };
    await this.#tree.store.write(AGENTS + record.id, record);
    this.record = record;
  }
}
