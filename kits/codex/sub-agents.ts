import { messageOf } from "tau/kit";
import type { AgentEvent, AgentHost } from "../acp/host-api.ts";
import { printOnce } from "../common/host-api.ts";
import { nameIn } from "./items.ts";
import { NotificationMapper } from "./notifications.ts";
import type { Rpc } from "./rpc.ts";
import type { Item, Notification, Thread } from "./wire.ts";

type Change = Omit<Extract<AgentEvent, { type: "sub-agent" }>, "type" | "id">;

const ENDINGS = { completed: "done", inProgress: "done", failed: "failed", interrupted: "stopped" } as const;

/** A message wakes a sub-agent this soon, if it does at all. */
const WAKE_MS = 5000;

interface SubAgent {
  readonly mapper: NotificationMapper;
  /** It has a task. Its turn starts a moment later. */
  working: boolean;
  turn?: string;
  /** Whether a turn has started since another agent began to send it a message. */
  hasStarted?: boolean;
  /** It was stopped before its turn started. */
  mustStop?: boolean;
  described?: Promise<void>;
}

/** Codex refuses if the turn has just ended. */
export async function interruptTurn(request: Rpc["request"], threadId: string, turnId: string): Promise<void> {
  await request("turn/interrupt", { threadId, turnId }).catch((error: unknown) => {
    if (!/no active turn|expected active turn/i.test(messageOf(error)))
      printOnce("Codex did not interrupt its turn", error);
  });
}

/** Follows the threads that Codex spawns. A sub-agent's id is its thread's. */
export class SubAgents {
  readonly #host: AgentHost;
  readonly #request: Rpc["request"];
  readonly #agents = new Map<string, SubAgent>();
  /** A thread's first notifications can come before the item that says whose sub-agent it is. */
  readonly #early = new Map<string, Notification[]>();
  /** The total that Codex reported as it resumed a sub-agent, so that a repeat of it is not counted as spending. */
  readonly #resumedUsage = new Map<string, Notification>();
  readonly #stayedIdle: () => void;

  /** `stayedIdle` is called when a sub-agent that was expected to start a turn has not. */
  constructor(host: AgentHost, request: Rpc["request"], stayedIdle: () => void) {
    this.#stayedIdle = stayedIdle;
    this.#host = host;
    this.#request = request;
  }

  get working(): string[] {
    return [...this.#agents].flatMap(([id, { working }]) => (working ? id : []));
  }

  has(id: string): boolean {
    return this.#agents.has(id);
  }

  /** Takes note of the sub-agents that an item names. `parent` is the sub-agent whose item it is. */
  discover(item: Item, parentModel: string, parent?: string): void {
    if (item.type === "subAgentActivity" && (item.kind === "started" || item.kind === "interacted")) {
      // A sub-agent can also write to the main agent.
      if (item.agentPath === "/root") return;
      const about = { parent, name: nameIn(item.agentPath), model: item.model ?? parentModel };
      this.#add(item.agentThreadId, item.kind === "started", about);
      if (item.kind === "interacted") this.#expectTurn(item.agentThreadId);
    } else if (item.type === "collabAgentToolCall" && /^(spawnAgent|sendInput|followupTask)$/.test(item.tool)) {
      for (const id of item.receiverThreadIds) {
        const isSent = item.status === "completed";
        if (isSent) this.#add(id, item.tool === "spawnAgent", { parent, model: item.model || parentModel });
        const agent = this.#agents.get(id);
        if (agent && item.status === "inProgress") agent.hasStarted = false;
        else if (isSent && !agent?.hasStarted) this.#expectTurn(id);
      }
    } else if (item.type === "collabAgentToolCall" && item.tool === "closeAgent" && item.status === "completed")
      for (const id of item.receiverThreadIds) this.#end(id, "stopped");
  }

  follow(id: string, notification: Notification): void {
    const { method, params } = notification;
    const agent = this.#agents.get(id);
    if (!agent) {
      if (method === "turn/started") this.#early.set(id, []);
      if (method === "thread/tokenUsage/updated" && !this.#early.has(id)) this.#resumedUsage.set(id, notification);
      return void this.#early.get(id)?.push(notification);
    }
    if (method === "turn/started") {
      Object.assign(agent, { working: true, turn: params.turn.id, hasStarted: true });
      this.#change(id, { status: "working" });
      if (agent.mustStop) void this.stop(id);
    }
    for (const event of agent.mapper.eventsOf(notification))
      (event.type === "spent" ? this.#host : this.#host.subAgent(id)).report(event);
    if (method === "thread/tokenUsage/updated") this.#change(id, { tokens: params.tokenUsage.total.totalTokens });
    else if (method === "item/started") this.discover(params.item, agent.mapper.model, id);
    else if (method === "item/completed") {
      const { item } = params;
      this.discover(item, agent.mapper.model, id);
      if (item.type === "userMessage")
        this.#change(id, { task: item.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") });
    } else if (method === "turn/completed") this.#end(id, ENDINGS[params.turn.status], params.turn.error?.message);
    else if (method === "thread/closed") this.#end(id, "stopped");
  }

  async stop(id: string): Promise<void> {
    const agent = this.#agents.get(id);
    if (!agent?.working) return;
    const { turn } = agent;
    agent.mustStop = turn === undefined;
    if (turn === undefined) return;
    await agent.described;
    await interruptTurn(this.#request, id, turn);
    // The thread's turn may end before this one's end is heard.
    agent.mapper.stoppedCalls().forEach(this.#host.subAgent(id).report);
    // An interrupt leaves the command that was running in the background.
    await this.#request("thread/backgroundTerminals/clean", { threadId: id }).catch((error: unknown) =>
      printOnce("Codex did not end a sub-agent's commands", error),
    );
  }

  turnEnded(): void {
    this.#early.clear();
  }

  #add(id: string, working: boolean, about: Change & { model: string }): void {
    if (this.#agents.has(id)) return;
    const mapper = new NotificationMapper(this.#host.launch.provider);
    mapper.model = about.model;
    const resumed = this.#resumedUsage.get(id);
    if (resumed) mapper.eventsOf(resumed);
    this.#agents.set(id, { mapper, working, described: this.#describe(id, mapper, about.name === undefined) });
    this.#change(id, { ...about, model: `${this.#host.launch.provider}/${about.model}` });
    for (const notification of this.#early.get(id) ?? []) this.follow(id, notification);
    this.#early.delete(id);
  }

  /** Codex confirms a message before the turn that it causes has started. */
  #expectTurn(id: string): void {
    const agent = this.#agents.get(id);
    if (!agent || agent.working) return;
    Object.assign(agent, { working: true, hasStarted: false });
    setTimeout(() => {
      if (agent.hasStarted || agent.turn !== undefined) return;
      this.#end(id, agent.mustStop ? "stopped" : "done");
      this.#stayedIdle();
    }, WAKE_MS);
    this.#change(id, { status: "working" });
  }

  #end(id: string, status: Change["status"], reason?: string): void {
    const agent = this.#agents.get(id);
    if (!agent?.working) return;
    Object.assign(agent, { working: false, turn: undefined, mustStop: false });
    this.#change(id, { status, reason });
  }

  #describe(id: string, mapper: NotificationMapper, needsName: boolean): Promise<void> {
    type Read = { thread: Thread & { agentNickname: string | null; agentRole: string | null } };
    return this.#request<Read>("thread/read", { threadId: id }).then(
      ({ thread: { agentNickname, agentRole, path } }) => {
        mapper.rollout = path;
        const name = [agentNickname, agentRole && `(${agentRole})`].filter(Boolean).join(" ");
        if (needsName) this.#change(id, { name });
      },
      (error: unknown) => printOnce("Codex did not describe a sub-agent", error),
    );
  }

  #change(id: string, change: Change): void {
    this.#host.report({ type: "sub-agent", id, ...change });
  }
}
