import { messageOf } from "tau/kit";
import type { AgentEvent, AgentHost } from "tau/kit/agent";
import { printOnce } from "tau/kit/host";
import { nameIn } from "./items.ts";
import { NotificationMapper } from "./notifications.ts";
import type { Rpc } from "./rpc.ts";
import type { Item, Notification } from "./wire.ts";

type Change = Omit<Extract<AgentEvent, { type: "sub-agent" }>, "type" | "id">;

const ENDINGS = { completed: "done", inProgress: "done", failed: "failed", interrupted: "stopped" } as const;

interface SubAgent {
  readonly mapper: NotificationMapper;
  /** It has a task. Its turn starts a moment later. */
  working: boolean;
  turn?: string;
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

  constructor(host: AgentHost, request: Rpc["request"]) {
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
    } else if (item.type === "collabAgentToolCall" && /^(spawnAgent|sendInput|followupTask)$/.test(item.tool)) {
      for (const id of item.status === "completed" ? item.receiverThreadIds : [])
        if (this.#add(id, item.tool === "spawnAgent", { parent, model: item.model || parentModel })) this.#name(id);
    } else if (item.type === "collabAgentToolCall" && item.tool === "closeAgent" && item.status === "completed")
      for (const id of item.receiverThreadIds) this.#end(id, "stopped");
  }

  follow(id: string, notification: Notification): void {
    const { method, params } = notification;
    const agent = this.#agents.get(id);
    if (!agent) {
      if (method === "turn/started") this.#early.set(id, []);
      return void this.#early.get(id)?.push(notification);
    }
    if (method === "turn/started") {
      Object.assign(agent, { working: true, turn: params.turn.id });
      this.#change(id, { status: "working" });
    }
    for (const event of agent.mapper.eventsOf(notification))
      (event.type === "spent" ? this.#host : this.#host.subAgent(id)).report(event);
    if (method === "thread/tokenUsage/updated") this.#change(id, { tokens: params.tokenUsage.total.totalTokens });
    else if (method === "item/completed") {
      const { item } = params;
      this.discover(item, agent.mapper.model, id);
      if (item.type === "userMessage")
        this.#change(id, { task: item.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") });
    } else if (method === "turn/completed") this.#end(id, ENDINGS[params.turn.status], params.turn.error?.message);
    else if (method === "thread/closed") this.#end(id, "stopped");
  }

  async stop(id: string): Promise<void> {
    const turn = this.#agents.get(id)?.turn;
    if (turn === undefined) return;
    await interruptTurn(this.#request, id, turn);
    // An interrupt leaves the command that was running in the background.
    await this.#request("thread/backgroundTerminals/clean", { threadId: id }).catch((error: unknown) =>
      printOnce("Codex did not end a sub-agent's commands", error),
    );
  }

  turnEnded(): void {
    this.#early.clear();
  }

  /** Returns whether the sub-agent is new to this process. */
  #add(id: string, working: boolean, about: Change & { model: string }): boolean {
    if (this.#agents.has(id)) return false;
    const mapper = new NotificationMapper(this.#host.launch.provider);
    mapper.model = about.model;
    this.#agents.set(id, { mapper, working });
    this.#change(id, { ...about, model: `${this.#host.launch.provider}/${about.model}` });
    for (const notification of this.#early.get(id) ?? []) this.follow(id, notification);
    this.#early.delete(id);
    return true;
  }

  #end(id: string, status: Change["status"], reason?: string): void {
    const agent = this.#agents.get(id);
    if (!agent?.working) return;
    Object.assign(agent, { working: false, turn: undefined });
    this.#change(id, { status, reason });
  }

  #name(id: string): void {
    type Read = { thread: { agentNickname: string | null; agentRole: string | null } };
    this.#request<Read>("thread/read", { threadId: id }).then(
      ({ thread: { agentNickname, agentRole } }) =>
        this.#change(id, { name: [agentNickname, agentRole && `(${agentRole})`].filter(Boolean).join(" ") }),
      (error: unknown) => printOnce("Codex did not name a sub-agent", error),
    );
  }

  #change(id: string, change: Change): void {
    this.#host.report({ type: "sub-agent", id, ...change });
  }
}
