import { setTimeout as sleep } from "node:timers/promises";
import type { Prompt } from "tau/kit";
import type { AgentEvent, AgentHost } from "../acp/host-api.ts";
import { NotificationMapper } from "./notifications.ts";
import type { SubAgents } from "./sub-agents.ts";
import type { Item, LimitWindow, Notification, Turn } from "./wire.ts";

type Ending = Extract<AgentEvent, { type: "ended" }>;

const MAX_WAITING_NOTICES = 50;
/** How long a stop waits for the sub-agents' last calls. */
const SUB_AGENT_STOP_MS = 2000;

/** Follows the app server's notifications. A turn of Tau's lasts until Codex's has ended and no sub-agent works. */
export class TurnReporter {
  /** Those that have started and not ended, a sub-agent's among them. */
  readonly items = new Map<string, Item>();
  readonly main: NotificationMapper;
  thread = "";
  /** The latest turn that this process has run. */
  lastTurn: string | undefined;
  /** A prompt that Codex writes no item for, such as a compaction. It is taken as its turn starts. */
  command: string | undefined;
  #turn: PromiseWithResolvers<string | undefined> | undefined;
  /** How the main agent's turn ended, while its sub-agents work. */
  #held: Ending | undefined;
  #stopping = false;
  /** Set by a stop that found sub-agents at work. */
  #subAgentStops: "pending" | "done" | undefined;
  readonly #host: AgentHost;
  readonly #subAgents: SubAgents;
  /** Notices from between turns, as of an MCP server that did not start. They are shown after the next prompt. */
  readonly #waiting: AgentEvent[] = [];
  readonly #failedServers = new Set<string>();
  #isPrompted = false;
  #windows: LimitWindow[] = [];

  constructor(host: AgentHost, subAgents: SubAgents) {
    this.#host = host;
    this.#subAgents = subAgents;
    this.main = new NotificationMapper(host.launch.provider);
  }

  /** The id of the turn that runs, or is about to. Never that of a later one. */
  get turn(): Promise<string | undefined> {
    return this.#turn?.promise ?? Promise.resolve(undefined);
  }

  /** Whether only sub-agents are working. */
  get awaitsSubAgents(): boolean {
    return this.#held !== undefined && !this.#turn;
  }

  async start(request: () => Promise<unknown>): Promise<void> {
    const turn = (this.#turn ??= Promise.withResolvers());
    try {
      await request();
    } catch (error) {
      turn.resolve(undefined);
      this.#turn = this.command = undefined;
      this.settle();
      this.#stopping = false;
      throw error;
    }
  }

  /** Stops the sub-agents, and the turn waits for no others. The host ends the program after a stop, and them with it. */
  async stop(): Promise<void> {
    const stops = this.#subAgents.working.map((id) => this.#subAgents.stop(id));
    this.#stopping = this.#turn !== undefined || this.#held !== undefined;
    if (this.#stopping && stops.length > 0) {
      this.#subAgentStops = "pending";
      await Promise.race([Promise.all(stops), sleep(SUB_AGENT_STOP_MS)]);
      this.#subAgentStops = "done";
    }
    this.settle();
  }

  follow(notification: Notification): void {
    const { method, params } = notification;
    if (method === "item/started") this.items.set(params.item.id, params.item);
    if (method === "item/completed") this.items.delete(params.item.id);
    const { threadId } = params;
    // Any thread of this process starts the same servers, even before the main one has its id.
    if (method === "mcpServer/startupStatus/updated") {
      if (params.status !== "failed" || this.#failedServers.has(params.name)) return;
      this.#failedServers.add(params.name);
    } else if (threadId && threadId !== this.thread) return this.#followOther(threadId, notification);
    this.#followMain(notification);
  }

  #followOther(thread: string, notification: Notification): void {
    const { method } = notification;
    if (method === "turn/started" && this.#subAgents.has(thread) && !this.#turn && !this.#held) {
      this.#held = { type: "ended", outcome: { kind: "completed" }, saved: true };
      this.#host.report({ type: "began" });
    }
    this.#subAgents.follow(thread, notification);
    if (method === "turn/completed" || method === "thread/closed") this.settle();
  }

  #followMain(notification: Notification): void {
    const { method, params } = notification;
    const { report } = this.#host;
    if (method === "turn/started") {
      (this.#turn ??= Promise.withResolvers()).resolve((this.lastTurn = params.turn.id));
      report({ type: "began" });
      if (this.command) report({ type: "taken", prompt: this.command, withoutContext: true });
      this.command = undefined;
    } else if (method === "item/started" || method === "item/completed") {
      const { item } = params;
      if (this.#turn) report({ type: "activity" });
      if (item.type === "userMessage" && item.clientId) report({ type: "taken", prompt: item.clientId });
      this.#isPrompted = this.#turn !== undefined || this.#held !== undefined;
      if (this.#isPrompted) this.#waiting.splice(0).forEach(report);
      this.#subAgents.discover(item, this.main.model);
    } else if (method === "account/rateLimits/updated")
      this.#windows = [params.rateLimits.primary ?? [], params.rateLimits.secondary ?? []].flat();
    const isItem = method.startsWith("item/");
    for (const event of this.main.eventsOf(notification)) {
      if (this.#isPrompted || isItem || (event.type !== "notice" && event.type !== "unknown")) report(event);
      else if (this.#waiting.length < MAX_WAITING_NOTICES) this.#waiting.push(event);
    }
    if (method === "turn/completed") {
      const { id, status } = params.turn;
      const point = status === "completed" ? id : undefined;
      this.#turn = undefined;
      this.#held = { type: "ended", outcome: this.#outcomeOf(params.turn), saved: true, point };
      this.#waiting.splice(0).forEach(report);
      this.settle();
    }
  }

  /** Ends Tau's turn, if nothing works any more. */
  settle(): void {
    const held = this.#held;
    if (!held || this.#turn || this.#subAgentStops === "pending") return;
    const isWaiting = this.#subAgents.working.length > 0 || (this.#stopping && this.#subAgentStops === "done");
    if (isWaiting && !this.#stopping)
      return this.#host.report({ type: "activity", activity: "Waiting for its sub-agents" });
    this.#host.report(isWaiting ? { ...held, outcome: { kind: "stopped" } } : held);
    this.#subAgents.turnEnded();
    this.#held = this.#subAgentStops = undefined;
    this.#stopping = this.#isPrompted = false;
  }

  #outcomeOf({ status, error }: Turn): Prompt.Outcome {
    if (status !== "failed") return { kind: status === "interrupted" ? "stopped" : "completed" };
    const { message = "Codex gave no reason.", codexErrorInfo: info } = error ?? {};
    if (info === "unauthorized" || /\b401\b/.test(message))
      return { kind: "failed", reason: `Codex is not signed in. Run \`codex login\` in a terminal. ${message}` };
    const read = this.#host.outcomeOf(message);
    if (read.kind !== "limited" && info !== "usageLimitExceeded" && info !== "rateLimitExceeded") return read;
    const resets = this.#windows.flatMap(({ usedPercent, resetsAt }) =>
      usedPercent >= 100 && resetsAt ? resetsAt * 1000 : [],
    );
    return { kind: "limited", reason: message, resetsAt: resets.length > 0 ? Math.max(...resets) : read.resetsAt };
  }
}
