import { readOnce, Statechart, threadAt } from "tau/kit";
import { OPEN_WORK, services } from "tau/kit/host";
import type { Actor } from "xstate";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import type { KitHost, ObservedEvent } from "../common/host-api.ts";
import { ceilingFor, lowerOf, type AccessSettings } from "./access.ts";
import { Delegation, type TreeDependencies, STOPPED_BY_USER } from "./delegation.ts";
import { type delegationMachine, subAgentsMachine } from "./machine.ts";
import { Mailbox } from "./mailbox.ts";
import { PendingCancellations } from "./pending-cancellations.ts";
import { placeAt, unlessGoneOrAway } from "./place.ts";
import { type AgentRow, type Counts, LIMITS } from "./protocol.ts";
import { type AgentRecord, agentRecord, AGENTS, PENDING_STOPS, report, REPORTS, type Store } from "./records.ts";
import type { Ancestor } from "./relay.ts";
import { RemotePlace } from "./remote-place.ts";
import { settingsIn } from "./settings.ts";

export interface AgentTreesOptions extends Pick<KitHost, "peer" | "signal" | "logged" | "inspect"> {
  readonly store: Store;
  readonly clock: KitHost["clock"];
}

type SubAgents = Actor<typeof subAgentsMachine>;

export function costNote(maxCost: number): string {
  return `The agents of this thread have reached their cost limit of $${maxCost}. The user can raise it under Settings → General → Sub-agents.`;
}

/** Every thread's tree of sub-agents, and the rules that span more than one of them. */
export class AgentTrees implements TreeDependencies {
  readonly peer: Peer;
  readonly store: Store;
  readonly clock: KitHost["clock"];
  readonly logged: KitHost["logged"];
  readonly pendingCancellations: PendingCancellations = new PendingCancellations(this, () => this.#workEnded());
  readonly #agents = new Map<string, Delegation>();
  readonly #inspect: KitHost["inspect"];
  readonly #parents = new Map<string, SubAgents>();
  readonly #mailboxes = new Map<string, Mailbox>();
  readonly #listeners = new Set<() => void>();
  /** The calls that are about to give an agent a task, with their threads. */
  readonly #ordering = new Map<Promise<unknown>, string>();
  #openWork: Promise<void> | undefined;

  private constructor({ peer, store, clock, signal, logged, inspect }: AgentTreesOptions) {
    this.peer = peer;
    this.store = store;
    this.clock = clock;
    this.logged = logged;
    this.#inspect = inspect;
    signal.addEventListener("abort", () => this.#parents.forEach((actor) => actor.stop()));
  }

  static async load(options: AgentTreesOptions): Promise<AgentTrees> {
    const { store, signal } = options;
    const [records, reports] = [await store.readAll(AGENTS, agentRecord), await store.readAll(REPORTS, report)];
    const owed = await store.readAll(PENDING_STOPS, z.string());
    // Such a report was stored just before a crash, so its task's outcome is worked out again.
    const early = [...reports.values()].filter(({ id, agent }) => records.get(agent)?.open?.id === id);
    for (const { id } of early) await store.write(REPORTS + id, undefined).then(() => reports.delete(id));
    signal.throwIfAborted();
    const trees = new AgentTrees(options);
    // Whoever opened the work has stored the mark.
    trees.#openWork = Promise.resolve();
    const agents = [...records.values()].toSorted((a, b) => a.spawnedAt - b.spawnedAt);
    // A delegation looks up the agents above it as it starts.
    for (const record of agents) trees.#register(record);
    for (const found of [...reports.values()].toSorted((a, b) => a.at - b.at))
      trees.#actorOf(found.parent).send({ type: "report.added", report: found });
    for (const [child, hostId] of owed) void trees.pendingCancellations.add(child, hostId);
    for (const record of agents) trees.#spawn(record);
    trees.#workEnded();
    return trees;
  }

  get(id: string): Delegation | undefined {
    return this.#agents.get(id);
  }

  agentsOf(thread: string): Delegation[] {
    const children = Object.keys(this.#parents.get(thread)?.getSnapshot().children ?? {});
    return children.flatMap((id) => this.#agents.get(id) ?? []);
  }

  below(thread: string): Delegation[] {
    return this.agentsOf(thread).flatMap((agent) => [agent, ...this.below(agent.record.id)]);
  }

  /** The thread itself, then each one above it. */
  lineOf(thread: string): string[] {
    const parent = this.#agents.get(thread)?.record.parent;
    return parent === undefined ? [thread] : [thread, ...this.lineOf(parent)];
  }

  threadsAbove(agent: string): Ancestor[] {
    const { parent, name } = this.#agents.get(agent)?.record ?? {};
    if (parent === undefined || name === undefined) return [];
    const line = [{ thread: parent, names: [] }, ...this.threadsAbove(parent)];
    return line.map(({ thread, names }) => ({ thread, names: [...names, name] }));
  }

  rootOf(thread: string): string {
    return this.lineOf(thread).at(-1) ?? thread;
  }

  costUnder(root: string): number {
    return this.below(root).reduce((sum, { cost }) => sum + cost, 0);
  }

  rowsOf(thread: string, level = 0): AgentRow[] {
    return this.agentsOf(thread).flatMap((agent) => [agent.row(level), ...this.rowsOf(agent.record.id, level + 1)]);
  }

  counts(): Counts {
    const counts: Counts = {};
    const working = this.#parents.values().flatMap((actor) => actor.getSnapshot().context.working);
    const ids = [...new Set([...working, ...this.pendingCancellations.children])];
    for (const { record, status } of ids.flatMap((id) => this.#agents.get(id) ?? [])) {
      for (const above of this.lineOf(record.parent)) {
        const count = (counts[above] ??= { working: 0, interrupted: 0, stopping: 0 });
        if (status !== "delegating") count[status === "interrupted" || status === "stopping" ? status : "working"]++;
      }
    }
    return counts;
  }

  mailboxOf(parent: string): Mailbox {
    this.#actorOf(parent);
    return Statechart.required(this.#mailboxes.get(parent));
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** It has no task yet, and is forgotten unless it gets one at once. */
  create(record: AgentRecord): Delegation {
    const agent = this.#register(record);
    this.#spawn(record);
    return agent;
  }

  ordering<Result>(thread: string, call: Promise<Result>): Promise<Result> {
    this.#ordering.set(call, thread);
    return call.finally(() => this.#ordering.delete(call));
  }

  async ordersOf(thread: string): Promise<void> {
    await Promise.allSettled([...this.#ordering].flatMap(([call, by]) => (by === thread ? [call] : [])));
  }

  async ceiling(
    parent: AccessSettings & { cwd: string },
    child: Pick<AgentRecord, "runtime" | "ownFolder">,
  ): Promise<AccessSettings["access"]> {
    const { network } = await this.peer.ask(services, "policy", { cwd: parent.cwd });
    return ceilingFor(parent, child.runtime, { sameFolder: !child.ownFolder, networkLimited: network !== "any" });
  }

  /** Lowers an agent's access to what its parent still has. */
  async limitAccess(agent: Delegation, parent: AccessSettings & { cwd: string }): Promise<void> {
    const ceiling = await this.ceiling(parent, agent.record);
    await agent.place.limitAccess(agent.record.id, (access) => lowerOf(access, ceiling));
  }

  resumeBelow(thread: string): void {
    for (const { actor } of this.below(thread)) actor.send({ type: "resume" });
  }

  async hear(observed: ObservedEvent): Promise<void> {
    if (!("thread" in observed)) return;
    const { type, thread } = observed;
    const agent = this.#agents.get(thread);
    if (type === "stop-asked") await Promise.all([agent?.stop(STOPPED_BY_USER), this.dismissAgentsOf(thread)]);
    if (type === "turn-ended" || type === "resume-asked") this.#mailboxes.get(thread)?.wake();
    if (type === "resume-asked") this.resumeBelow(thread);
    if (observed.type === "child-turn-started") await agent?.follow(observed.prompted);
    if (type === "access-changed") await this.#restrainAgentsOf(thread);
    if (type === "thread-deleted") await this.#forget(thread);
  }

  noteOpenWork(): Promise<void> {
    return (this.#openWork ??= this.store.write(OPEN_WORK, true).catch((error: unknown) => {
      this.#openWork = undefined;
      throw error;
    }));
  }

  awaitsAgents(thread: string): boolean {
    return this.#parents.get(thread)?.getSnapshot().matches("awaiting") ?? false;
  }

  /** This also reaches idle sub-agents, and through them any that are working below them. */
  async dismissAgentsOf(thread: string): Promise<void> {
    const mailbox = this.awaitsAgents(thread) ? this.mailboxOf(thread) : undefined;
    if (mailbox) mailbox.hushed = true;
    await Promise.all(this.agentsOf(thread).map((agent) => agent.stop({ kind: "dismissed" })));
    await mailbox?.settled();
  }

  #actorOf(parent: string): SubAgents {
    const known = this.#parents.get(parent);
    if (known) return known;
    const actor = Statechart.createActorWith(
      subAgentsMachine,
      {
        mailbox: (_, child) =>
          Statechart.required(this.#mailboxes.set(parent, new Mailbox(parent, child, this)).get(parent)),
        delegation: ({ agent }, child) => this.#attach(agent, child).effects(),
        logFailure: ({ error }) => this.logged("A sub-agent could not be followed")(error),
      },
      { clock: this.clock },
    );
    this.#parents.set(parent, actor);
    this.#inspect(parent, actor);
    actor.on("own-agents.ended", (event) => {
      this.#agents.get(parent)?.actor.send(event);
      this.#workEnded();
    });
    return actor.start();
  }

  #attach(id: string, actor: Actor<typeof delegationMachine>): Delegation {
    const agent = Statechart.required(this.#agents.get(id));
    agent.actor = actor;
    actor.on("cost.rose", () => void this.#limitCost(this.rootOf(id), agent.record.home));
    actor.subscribe({
      next: () => this.#notify(),
      error: () => Statechart.stopTree(actor),
      complete: () => this.#agents.delete(id),
    });
    return agent;
  }

  #workEnded(): void {
    const isIdle = this.#parents.keys().every((parent) => !this.awaitsAgents(parent));
    if (this.#openWork && isIdle && this.pendingCancellations.children.length === 0) {
      this.#openWork = undefined;
      // A mark that stays only starts the kit once more.
      this.store.write(OPEN_WORK, undefined).catch(this.logged("The mark of open work could not be removed"));
    }
    this.#notify();
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }

  async #limitCost(root: string, home: string): Promise<void> {
    // A setting that cannot be read must not lift the limit.
    const { maxCost } =
      (await settingsIn(this.peer, home).catch(this.logged("The cost limit could not be read"))) ?? LIMITS;
    if (this.costUnder(root) < maxCost) return;
    // The limit is not for what the user does in a thread that they have taken over.
    for (const { actor, record } of this.agentsOf(root))
      if (record.open?.kind !== "own")
        actor.send({ type: "stop", ending: { kind: "stopped", reason: costNote(maxCost) } });
  }

  async #restrainAgentsOf(thread: string): Promise<void> {
    const working = this.agentsOf(thread).filter(({ resting }) => !resting);
    if (working.length === 0) return;
    const { runtime, access, cwd } = (await readOnce(this.peer, threadAt(thread))).info;
    const reason = "Its parent's access was lowered, and it could not follow during its turn. A message continues it.";
    await Promise.all(
      working.map(async (agent) => {
        await agent.arrived();
        await this.limitAccess(agent, { runtime, access, cwd }).catch(() => agent.stop({ kind: "stopped", reason }));
      }),
    );
  }

  /** A deleted thread's agents go to the trash. Its own cost still counts while its parent is there. */
  async #forget(thread: string): Promise<void> {
    await this.dismissAgentsOf(thread);
    for (const agent of this.agentsOf(thread)) {
      await agent.place
        .trash(agent.record.id)
        .catch(unlessGoneOrAway)
        .catch(this.logged("A sub-agent could not be moved to the trash"));
      await this.store.write(AGENTS + agent.record.id, undefined);
      this.#actorOf(thread).send({ type: "agent.removed", agent: agent.record.id });
    }
    this.#notify();
    await this.#mailboxes.get(thread)?.clear();
    const own = this.#agents.get(thread);
    if (!own) return;
    await own.eraseText();
    this.#notify();
    await this.#mailboxes.get(own.record.parent)?.clear(thread);
  }

  #register(record: AgentRecord): Delegation {
    const place = record.remote
      ? new RemotePlace(this, record, record.remote, this.pendingCancellations)
      : placeAt(this.peer);
    const agent = new Delegation(record, place, this);
    this.#agents.set(record.id, agent);
    return agent;
  }

  #spawn({ id, parent, open }: AgentRecord): void {
    this.#actorOf(parent).send({ type: "agent.added", agent: id, open: open !== undefined });
  }
}
