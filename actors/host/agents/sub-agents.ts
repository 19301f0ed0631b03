import { required } from "../../../machines/effects.ts";
import { readableOutcome } from "../../../machines/host/provider-errors.ts";
import type { AgentEvent } from "../../../machines/protocol/agent.ts";
import { titleOf } from "../../../machines/protocol/prompt.ts";
import type { RuntimeEvent } from "../../../machines/protocol/runtime.ts";
import type { SubAgent, SubAgentEvent } from "../../../machines/protocol/sub-agents.ts";
import { clip } from "../../../machines/protocol/transcript.ts";
import type { Journal } from "../runtime.ts";
import type { Database } from "../store/database.ts";
import { ThreadTable } from "../store/thread-table.ts";
import { Transcript } from "../store/transcripts.ts";
import { Recorder } from "./recorder.ts";

/** The list is part of the thread's info, so its texts are short. The transcript has the whole task. */
const SUMMARY_LENGTH = 200;

function ended(agent: SubAgent, status: SubAgent["status"], now: number): SubAgent {
  return { ...agent, status, since: undefined, elapsedMs: agent.elapsedMs + now - (agent.since ?? now) };
}

export function subAgentsIn(database: Database, thread: string): ReturnType<NonNullable<Journal["subAgents"]>> {
  const { subAgents, subAgentOf } = new Transcript(database, thread).facts;
  if (subAgentOf === undefined) return subAgents ? { subAgents: [...subAgents] } : {};
  return { subAgent: new Transcript(database, subAgentOf).facts.subAgents?.find((agent) => agent.thread === thread) };
}

/** Ends the sub-agents that a host left working when it died. */
export function mendSubAgents(database: Database, thread: string): void {
  const transcript = new Transcript(database, thread);
  const { subAgents } = transcript.facts;
  if (!subAgents?.some(({ since }) => since !== undefined)) return;
  const mended = subAgents.map((agent) => {
    if (agent.since === undefined) return agent;
    const own = new Transcript(database, agent.thread);
    own.closeOpen();
    const [last] = own.before(Number.MAX_SAFE_INTEGER);
    return ended(agent, "stopped", Math.max(agent.since, last?.at ?? 0));
  });
  transcript.note({ subAgents: mended });
}

export interface SubAgentsOptions {
  readonly database: Database;
  readonly thread: string;
  readonly now: () => number;
  readonly report: (event: RuntimeEvent) => void;
  /** A sub-agent has ended its task. */
  readonly ended: (agent: SubAgent) => void;
}

/** Records the sub-agents that a thread's program starts by itself. Each gets a child thread for its transcript. */
export class SubAgents {
  readonly #options: SubAgentsOptions;
  readonly #transcript: Transcript;
  readonly #recorders = new Map<string, Recorder>();
  /** By the program's ids. */
  readonly #agents: Map<string, SubAgent>;

  constructor(options: SubAgentsOptions) {
    this.#options = options;
    this.#transcript = new Transcript(options.database, options.thread);
    this.#agents = new Map(this.#transcript.facts.subAgents?.map((agent) => [agent.id, agent]));
  }

  nameOf(id: string): string | undefined {
    return this.#agents.get(id)?.name;
  }

  /** The program's id for the sub-agent of this thread, while it works. */
  workingIn(thread: string): string | undefined {
    return this.#agents.values().find((agent) => agent.thread === thread && agent.since !== undefined)?.id;
  }

  change({ id, parent, name, task, model, status, reason, tokens }: SubAgentEvent): void {
    const { database, now } = this.#options;
    const known = this.#agents.get(id) ?? this.#add(id, parent);
    let agent: SubAgent = {
      ...known,
      name: titleOf(name ?? "") || known.name,
      task: task === undefined ? known.task : clip(task, SUMMARY_LENGTH),
      model: model ?? known.model,
      tokens: tokens ?? known.tokens,
    };
    if (agent.name !== known.name) new ThreadTable(database).rename(agent.thread, agent.name);
    if (task) this.#recorderOf(agent).prompted(task);
    if (status === "working" && agent.since === undefined)
      agent = { ...agent, status, reason: undefined, since: now() };
    const ends = status !== undefined && status !== "working" && agent.since !== undefined;
    if (ends) {
      const outcome = readableOutcome({ kind: status === "done" ? "completed" : status, reason });
      this.#recorderOf(agent).endTurn(outcome);
      this.#recorders.delete(id);
      agent = { ...ended(agent, status, now()), reason: outcome.reason && clip(outcome.reason, SUMMARY_LENGTH) };
    }
    this.#store(agent);
    if (ends) this.#options.ended(agent);
  }

  record(id: string, event: AgentEvent): void {
    const agent = this.#agents.get(id);
    // Its tokens count as the thread's, which pays for them.
    if (agent?.since !== undefined && event.type !== "spent") this.#recorderOf(agent).record(event);
  }

  setAsking(id: string, isAsking: boolean): void {
    const agent = this.#agents.get(id);
    if (agent?.since !== undefined) this.#store({ ...agent, status: isAsking ? "asking" : "working" });
  }

  /** No sub-agent outlives the thread's turn. */
  endAll(): void {
    for (const { id, since } of this.#agents.values())
      if (since !== undefined) this.change({ type: "sub-agent", id, status: "stopped" });
  }

  #add(id: string, startedBy?: string): SubAgent {
    const { database, thread: parent, now } = this.#options;
    const table = new ThreadTable(database);
    const { runtime, cwd, addedFolders, access } = required(table.get(parent));
    const [thread, name] = [crypto.randomUUID(), `Sub-agent ${this.#agents.size + 1}`];
    const place = { id, thread, parent: startedBy && this.#agents.get(startedBy)?.thread };
    const agent: SubAgent = {
      ...place,
      name,
      task: "",
      status: "working",
      tokens: 0,
      files: 0,
      elapsedMs: 0,
      since: now(),
    };
    database.transaction(() => {
      table.add({
        id: thread,
        journal: thread,
        runtime,
        cwd,
        addedFolders,
        access,
        parent,
        title: name,
        updatedAt: now(),
      });
      new Transcript(database, thread).note({ subAgentOf: parent });
      this.#transcript.note({ subAgents: [...this.#agents.set(id, agent).values()] });
    });
    return agent;
  }

  #store(agent: SubAgent): void {
    this.#transcript.note({ subAgents: [...this.#agents.set(agent.id, agent).values()] });
    this.#options.report({ type: "sub-agent-changed", thread: agent.thread });
  }

  #recorderOf({ id, thread }: SubAgent): Recorder {
    const known = this.#recorders.get(id);
    if (known) return known;
    const { database, now, report } = this.#options;
    const transcript = new Transcript(database, thread);
    const recorder = new Recorder(transcript, now, (event) => {
      report({ type: "sub-agent-wrote", thread, event });
      if (event.type !== "item-changed" || event.patch.status !== "done") return;
      const [agent, files] = [required(this.#agents.get(id)), transcript.changedFiles];
      if (files !== agent.files) this.#store({ ...agent, files });
    });
    this.#recorders.set(id, recorder);
    return recorder;
  }
}
