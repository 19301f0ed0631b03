import type { Actor } from "xstate";
import { createActorWith, type EffectsOf, required } from "../../../machines/effects.ts";
import { adapterMachine } from "../../../machines/host/adapter.ts";
import { describeAddedFolders } from "../../../machines/host/added-folders.ts";
import { readableOutcome } from "../../../machines/host/provider-errors.ts";
import { agent, type AgentEvent, type ThreadSetup } from "../../../machines/protocol/agent.ts";
import type { NewQuestion } from "../../../machines/protocol/kit-part.ts";
import type { Outcome } from "../../../machines/protocol/prompt.ts";
import type { Answer } from "../../../machines/protocol/question.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { DeliveredPrompt, SessionTarget } from "../../../machines/protocol/runtime.ts";
import type { FolderVariables } from "../../../machines/protocol/tools.ts";
import { lowerPriority } from "../../system/priority.ts";
import type { RuntimeProcesses } from "../../system/runtime-processes.ts";
import type { RuntimeSession, SessionListener } from "../runtime.ts";
import { Transcript } from "../store/transcripts.ts";
import type { HostDependencies } from "../thread/dependencies.ts";
import { Exchange } from "./exchange.ts";
import { askSideQuestion } from "./side-question.ts";
import { SubAgents } from "./sub-agents.ts";
import { AgentWorker, IGNORING_OWNER, type Start } from "./worker.ts";

export interface SessionOptions extends Pick<HostDependencies, "database" | "clock" | "inspect" | "logError"> {
  readonly label: () => string;
  /** Throws, with the remedy, if the program cannot be started. */
  readonly startFor: (cwd: string, thread: ThreadSetup, variables?: FolderVariables) => Promise<Start>;
  /** `ask` is given while somebody is there to answer. */
  readonly isTrusted: (cwd: string, ask?: (question: NewQuestion) => Promise<Answer>) => Promise<boolean>;
  readonly changed: (thread: string) => void;
}

/** One thread's agent: the adapter machine, with a kit's worker for its effects. */
export class AgentSession implements RuntimeSession {
  readonly #options: SessionOptions;
  readonly #listener: SessionListener;
  readonly #actor: Actor<typeof adapterMachine>;
  /** The calls that wait for an answer, by the id of their question. */
  readonly #replies = new Map<string, (answer: Answer) => void>();
  /** The sub-agent that asks, for those questions that one does. */
  readonly #askers = new Map<string, string>();
  #thread: { id: string; transcript: Transcript; exchange: Exchange; subAgents: SubAgents } | undefined;
  #worker: AgentWorker | undefined;
  #prepared = Promise.withResolvers<void>();
  #trusted: boolean | undefined;

  constructor(options: SessionOptions, listener: SessionListener) {
    this.#options = options;
    this.#listener = listener;
    this.#actor = createActorWith(adapterMachine, this.#effects(), { clock: options.clock });
    // The actor fails, for example, when the transcript cannot be written.
    this.#actor.subscribe({ error: (error) => listener.died(messageOf(error)) });
    this.#actor.start();
  }

  async prepare(target: SessionTarget): Promise<void> {
    const { thread: id, cwd, addedFolders, access, unattended, sandbox, kitAdditions } = target;
    const mcp = sandbox?.program ? { ...target.mcp, url: sandbox.program.mcpUrl } : target.mcp;
    const { policy, variables } = kitAdditions;
    const { database, clock, inspect, isTrusted, startFor } = this.#options;
    if (!this.#thread) {
      const transcript = new Transcript(database, id);
      const exchange = new Exchange(
        transcript,
        () => clock.now(),
        (event) => this.#listener.report(event),
      );
      const subAgents = new SubAgents({
        database,
        thread: id,
        now: () => clock.now(),
        report: (event) => this.#listener.report(event),
        ended: (ended) => {
          this.#options.changed(ended.thread);
          for (const [question, asker] of this.#askers) if (asker === ended.id) this.answer(question, null);
        },
      });
      this.#thread = { id, transcript, exchange, subAgents };
      inspect(`threads/${id}/backend/adapter`, this.#actor);
    }
    const asks = this.#trusted === undefined && !unattended;
    const trusted = await isTrusted(cwd, asks ? (question) => this.#askAhead(question) : undefined);
    if (!trusted && this.#trusted !== false) {
      const text = `The project's own ${this.#options.label()} settings and instructions were not loaded, because the project is not trusted.`;
      const item = { kind: "notice", id: crypto.randomUUID(), at: clock.now(), level: "warning", text } as const;
      this.#listener.report({ type: "item-added", item });
    }
    this.#trusted = trusted;
    const { conversation, fork } = this.#thread.transcript.facts;
    const aboutAddedFolders = addedFolders.length > 0 ? describeAddedFolders(addedFolders) : undefined;
    const start = await startFor(
      cwd,
      { id, conversation, fork, addedFolders, aboutAddedFolders, access, policy, mcp, sandbox, trusted },
      variables,
    );
    const fingerprint = JSON.stringify({
      ...start.launch,
      thread: { ...start.launch.thread, conversation: undefined, fork: undefined },
    });
    this.#prepared = Promise.withResolvers();
    this.#actor.send({ type: "prepare", setup: { start, fingerprint } });
    return this.#prepared.promise;
  }

  run(prompt: DeliveredPrompt): void {
    this.#actor.send({ type: "run", prompt });
  }

  steer(_turn: string, prompt: DeliveredPrompt): void {
    this.#actor.send({ type: "steer", prompt });
  }

  stop(): void {
    this.#thread?.exchange.stop();
    this.#actor.send({ type: "stop", needsKill: this.#needsKill() });
  }

  async stopSubAgent(thread: string): Promise<void> {
    const id = this.#thread?.subAgents.workingIn(thread);
    if (id !== undefined) await this.#worker?.peer.ask(agent, "stop-sub-agent", { id });
  }

  answerSideQuestion(text: string): Promise<string> | undefined {
    if (!this.#worker || !this.#thread || !this.#actor.getSnapshot().matches("up")) return undefined;
    const now = (): number => this.#options.clock.now();
    return askSideQuestion(this.#worker, this.#thread.transcript, { text, inTurn: this.#inTurn, now });
  }

  processes(): RuntimeProcesses | undefined {
    return this.#worker?.processes;
  }

  answer(id: string, answer: Answer): void {
    if (this.#inTurn) this.#actor.send({ type: "answer", id, answer });
    else if (this.#replies.has(id)) this.#close(id, answer);
  }

  async addNotice(text: string): Promise<void> {
    this.#thread?.exchange.addNotice(text);
  }

  async rename(): Promise<void> {
    if (this.#thread) this.#options.changed(this.#thread.id);
  }

  async close(): Promise<void> {
    await this.#worker?.close(this.#options.logError);
  }

  async kill(): Promise<void> {
    // After a stop, the turn stays open until the program has exited.
    const wasWorking = this.#inTurn || this.#actor.getSnapshot().matches("killing");
    this.#actor.stop();
    this.#worker?.kill();
    for (const reply of this.#replies.values()) reply(null);
    this.#replies.clear();
    // Saves the end of a reply. If the store fails, the transcript's repair closes what was stored.
    if (wasWorking)
      await Promise.try(() => this.#endTurn()).catch((error: unknown) =>
        this.#options.logError("The end of a reply could not be stored", error),
      );
  }

  get #inTurn(): boolean {
    return this.#actor.getSnapshot().matches({ up: "turn" });
  }

  /** A program that holds an earlier turn's command stays after a stop, and only the stopped turn's commands are killed. */
  #needsKill(wanted = this.#thread?.exchange.hasLooseEnds ?? false): boolean {
    return wanted && !this.processes()?.holdsCommands();
  }

  #endTurn(outcome?: Outcome): void {
    this.#thread?.subAgents.endAll();
    this.#thread?.exchange.endTurn(outcome);
  }

  /** Asks a question before the program has started. */
  #askAhead(question: NewQuestion): Promise<Answer> {
    const id = crypto.randomUUID();
    return new Promise((reply) => {
      this.#replies.set(id, reply);
      this.#listener.report({ type: "question-asked", question: { ...question, id, asker: "Tau" } });
    });
  }

  #close(id: string, answer: Answer): void {
    this.#replies.get(id)?.(answer);
    this.#replies.delete(id);
    this.#listener.report({ type: "question-closed", id });
    const asker = this.#askers.get(id);
    this.#askers.delete(id);
    if (asker !== undefined) this.#thread?.subAgents.setAsking(asker, [...this.#askers.values()].includes(asker));
  }

  #hear(event: AgentEvent, subAgent?: string): void {
    try {
      if (subAgent !== undefined) return this.#thread?.subAgents.record(subAgent, event);
      if (event.type === "sub-agent") return this.#inTurn ? this.#thread?.subAgents.change(event) : undefined;
      if (event.type === "quota" && event.windows.length > 0)
        this.#listener.report({ type: "quota-reported", windows: event.windows });
      // Events between turns, such as the replay of a resumed conversation, are in the transcript already.
      if (this.#inTurn) this.#thread?.exchange.hear(event);
      if (event.type === "exited") this.#actor.send(event);
      if (event.type === "began") this.#actor.send({ type: "turn-started", turn: crypto.randomUUID() });
      // A command may start before it is reported, so the program is ended after every stop if that loses nothing.
      if (event.type === "ended")
        this.#actor.send({
          type: "turn-ended",
          outcome: readableOutcome(event.outcome),
          needsKill:
            this.#actor.getSnapshot().matches({ up: { turn: "interrupting" } }) && this.#needsKill(event.saved),
        });
    } catch (error) {
      this.#actor.send({ type: "exited", reason: `Its work could not be stored: ${messageOf(error)}` });
    }
  }

  async #greet(start: Start): Promise<void> {
    const worker = new AgentWorker(start, {
      ...IGNORING_OWNER,
      report: ({ events, subAgent }) => events.forEach((event) => this.#hear(event, subAgent)),
      gate: async (request) => {
        const refusal = await this.#listener.gate(request);
        if (refusal) this.#thread?.exchange.refused(refusal);
        return refusal;
      },
      ask: ({ question, subAgent }) => {
        const id = crypto.randomUUID();
        const isWorking = this.#actor.getSnapshot().matches({ up: { turn: "working" } });
        if (question.approval && isWorking && this.#listener.access() === "full") return true;
        return new Promise<Answer>((reply) => {
          this.#replies.set(id, reply);
          const name = subAgent && this.#thread?.subAgents.nameOf(subAgent);
          if (subAgent !== undefined) {
            this.#askers.set(id, subAgent);
            this.#thread?.subAgents.setAsking(subAgent, true);
          }
          const asker = subAgent === undefined ? this.#options.label() : (name ?? "A sub-agent");
          this.#actor.send({ type: "question-asked", question: { ...question, id, asker } });
        });
      },
    });
    this.#worker = worker;
    await worker.greet(lowerPriority(worker.pid, this.#listener.priority, this.#options.logError));
  }

  #effects(): EffectsOf<typeof adapterMachine> {
    const listener = this.#listener;
    const send = (type: "run" | "steer", prompt: DeliveredPrompt): Promise<unknown> => {
      const worker = required(this.#worker);
      return worker.explained(
        worker.peer.ask(agent, type, required(this.#thread).exchange.send(prompt, type === "steer")),
      );
    };
    return {
      greet: (start) => this.#greet(start as Start),
      open: () => required(this.#worker).explained(required(this.#worker).peer.ask(agent, "open", {})),
      useConversation: (conversation) => {
        const { exchange, transcript } = required(this.#thread);
        exchange.conversation = conversation;
        // A fork's copy holds the thread's text even if no prompt follows.
        if (transcript.facts.fork && conversation) transcript.claim(conversation);
        if (transcript.facts.lost) transcript.note({ lost: undefined });
      },
      retire: async () => {
        await this.#worker?.close(this.#options.logError);
        this.#worker?.kill();
      },
      run: (prompt) => {
        const fail = (reason: string): void =>
          this.#actor.send({ type: "turn-ended", turn: prompt.id, outcome: { kind: "failed", reason } });
        this.#thread?.exchange.beginTurn();
        if (prompt.access !== this.#worker?.start.launch.thread?.access)
          return fail("The thread's access changed as the turn started. Try again.");
        send("run", prompt).catch((error: unknown) => fail(messageOf(error)));
      },
      // A steering prompt that was not taken goes back to the queue by itself.
      steer: (prompt) => void Promise.allSettled([send("steer", prompt)]),
      interrupt: () => this.#worker?.peer.send(agent, "interrupt", {}),
      show: (question) => listener.report({ type: "question-asked", question }),
      answer: ({ id, answer }) => this.#close(id, answer),
      dismiss: (ids) => ids.forEach((id) => this.#close(id, null)),
      reportPrepared: () => this.#prepared.resolve(),
      reportFailed: ({ reason, lost }) => {
        const label = this.#options.label();
        this.#prepared.reject(
          new Error(lost ? `${label} cannot find this conversation any more. ${reason}`.trim() : reason),
        );
        if (lost) this.#thread?.transcript.note({ lost });
      },
      reportTurnStarted: (turn) => {
        this.#thread?.exchange.beginTurn();
        listener.report({ type: "turn-started", turn });
      },
      reportTurnEnded: ({ turn, outcome }) => {
        this.#endTurn(outcome);
        if (this.#thread) this.#options.changed(this.#thread.id);
        listener.report({ type: "turn-ended", turn, outcome });
      },
      reportExited: (reason) => {
        try {
          this.#endTurn();
        } finally {
          listener.died(reason);
        }
      },
    };
  }
}
