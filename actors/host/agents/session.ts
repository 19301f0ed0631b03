import { isDeepStrictEqual } from "node:util";
import type { Actor } from "xstate";
import { createActorWith, type EffectsOf } from "../../../machines/effects.ts";
import { adapterMachine } from "../../../machines/host/adapter.ts";
import { agent, type AgentEvent, type ThreadSetup } from "../../../machines/protocol/agent.ts";
import type { NewQuestion } from "../../../machines/protocol/kit-part.ts";
import type { Answer } from "../../../machines/protocol/question.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { DeliveredPrompt, SessionTarget } from "../../../machines/protocol/runtime.ts";
import { lowerPriority } from "../../system/priority.ts";
import type { RuntimeSession, SessionListener } from "../runtime.ts";
import { Transcript } from "../store/transcripts.ts";
import type { HostDependencies } from "../thread/dependencies.ts";
import { Exchange } from "./exchange.ts";
import { AgentWorker, DEAF, type Start } from "./worker.ts";

export interface SessionOptions extends Pick<HostDependencies, "database" | "clock" | "inspect" | "logError"> {
  readonly label: () => string;
  /** Throws, with the remedy, if the program cannot be started. */
  readonly startFor: (cwd: string, thread: ThreadSetup) => Promise<Start>;
  /** `ask` is given while somebody is there to answer. */
  readonly isTrusted: (cwd: string, ask?: (question: NewQuestion) => Promise<Answer>) => Promise<boolean>;
  readonly changed: (thread: string) => void;
}

interface Request {
  readonly question: NewQuestion;
  readonly reply: (answer: Answer) => void;
  answer?: Answer;
}

/** One thread's agent: the adapter machine, with a kit's worker for its effects. */
export class AgentSession implements RuntimeSession {
  readonly #options: SessionOptions;
  readonly #listener: SessionListener;
  readonly #actor: Actor<typeof adapterMachine>;
  readonly #requests = new Map<string, Request>();
  #thread: { id: string; transcript: Transcript; exchange: Exchange } | undefined;
  #start: Start | undefined;
  #worker: AgentWorker | undefined;
  #prepared = Promise.withResolvers<void>();
  /** The prompt of the event that is being sent to the machine. */
  #prompt: DeliveredPrompt | undefined;
  #turn = "";
  #trusted: boolean | undefined;

  constructor(options: SessionOptions, listener: SessionListener) {
    this.#options = options;
    this.#listener = listener;
    this.#actor = createActorWith(adapterMachine, this.#effects(), { clock: options.clock });
    // The actor fails, for example, when the transcript cannot be written.
    this.#actor.subscribe({ error: (error) => listener.died(messageOf(error)) });
    this.#actor.start();
  }

  async prepare({ thread: id, cwd, access, unattended, mcp, kitAdditions: { policy } }: SessionTarget): Promise<void> {
    const { database, clock, inspect, isTrusted, startFor } = this.#options;
    if (!this.#thread) {
      const transcript = new Transcript(database, id);
      const exchange = new Exchange(
        transcript,
        () => clock.now(),
        (event) => this.#listener.report(event),
      );
      this.#thread = { id, transcript, exchange };
      inspect(`threads/${id}/adapter`, this.#actor);
    }
    const asks = this.#trusted === undefined && !unattended;
    const trusted = await isTrusted(cwd, asks ? (question) => this.#askAhead(question) : undefined);
    if (!trusted && this.#trusted !== false) {
      const text = `The project's own ${this.#options.label()} settings and instructions are left out, since it is not trusted.`;
      const item = { kind: "notice", id: crypto.randomUUID(), at: clock.now(), level: "warning", text } as const;
      this.#listener.report({ type: "item-added", item });
    }
    this.#trusted = trusted;
    const { conversation } = this.#thread.transcript.facts;
    const start = await startFor(cwd, { conversation, access, policy, mcp, trusted });
    const setupOf = (given?: Start): unknown => ({
      ...given?.launch,
      thread: { ...given?.launch.thread, conversation: undefined },
    });
    const outdated = !isDeepStrictEqual(setupOf(start), setupOf(this.#start));
    // A turn that the program began by itself keeps its set-up.
    if (!this.#actor.getSnapshot().matches({ up: "turn" })) this.#start = start;
    this.#prepared = Promise.withResolvers();
    this.#actor.send({ type: "prepare", resumes: conversation !== undefined, outdated });
    return this.#prepared.promise;
  }

  run(prompt: DeliveredPrompt): void {
    this.#turn = prompt.id;
    this.#prompt = prompt;
    this.#actor.send({ type: "run" });
  }

  steer(_turn: string, prompt: DeliveredPrompt): void {
    this.#prompt = prompt;
    this.#actor.send({ type: "steer" });
  }

  stop(): void {
    this.#actor.send({ type: "stop", sweeps: this.#thread?.exchange.hasLooseEnds ?? false });
  }

  processTag(): string | undefined {
    return this.#worker?.tag;
  }

  answer(id: string, answer: Answer): void {
    const request = this.#requests.get(id);
    if (!request) return;
    request.answer = answer;
    if (this.#actor.getSnapshot().matches({ up: "turn" })) this.#actor.send({ type: "answered", id });
    else this.#close(id, answer);
  }

  async rename(): Promise<void> {
    if (this.#thread) this.#options.changed(this.#thread.id);
  }

  async close(): Promise<void> {
    await this.#worker?.close(this.#options.logError);
  }

  async kill(): Promise<void> {
    const wasWorking = this.#actor.getSnapshot().matches({ up: "turn" });
    this.#actor.stop();
    this.#worker?.kill();
    for (const { reply } of this.#requests.values()) reply(null);
    this.#requests.clear();
    // Keeps the last words of a reply. If the store cannot take them, mending closes what it has.
    if (wasWorking)
      await Promise.try(() => this.#thread?.exchange.endTurn()).catch((error: unknown) =>
        this.#options.logError("The end of a reply could not be stored", error),
      );
  }

  /** Asks a question before the program has started. */
  #askAhead(question: NewQuestion): Promise<Answer> {
    const id = crypto.randomUUID();
    return new Promise((reply) => {
      this.#requests.set(id, { question, reply });
      this.#listener.report({ type: "question-asked", question: { ...question, id, asker: "Tau" } });
    });
  }

  #close(id: string, answer: Answer): void {
    this.#requests.get(id)?.reply(answer);
    this.#requests.delete(id);
    this.#listener.report({ type: "question-closed", id });
  }

  #hear(event: AgentEvent): void {
    try {
      // Events between turns, such as the replay of a resumed conversation, are in the transcript already.
      if (this.#actor.getSnapshot().matches({ up: "turn" })) this.#thread?.exchange.hear(event);
      if (event.type === "began" || event.type === "exited") this.#actor.send(event);
      // A command may start before it is reported, so a program that loses nothing by it is ended after every stop.
      else if (event.type === "ended")
        this.#actor.send({ ...event, sweeps: event.saved ?? this.#thread?.exchange.hasLooseEnds });
    } catch (error) {
      this.#actor.send({ type: "exited", reason: `Its work could not be stored: ${messageOf(error)}` });
    }
  }

  async #greet(): Promise<void> {
    if (!this.#start) return;
    const worker = new AgentWorker(this.#start, {
      ...DEAF,
      report: ({ events }) => events.forEach((event) => this.#hear(event)),
      gate: async (request) => {
        const refusal = await this.#listener.gate(request);
        if (refusal) this.#thread?.exchange.refused(refusal);
        return refusal;
      },
      ask: ({ question }) => {
        const id = crypto.randomUUID();
        const isWorking = this.#actor.getSnapshot().matches({ up: { turn: "working" } });
        if (question.approval && isWorking && this.#listener.access() === "full") return true;
        return new Promise<Answer>((reply) => {
          this.#requests.set(id, { question, reply });
          this.#actor.send({ type: "requested", id });
        });
      },
    });
    this.#worker = worker;
    await worker.greet(lowerPriority(worker.pid, this.#listener.priority, this.#options.logError));
  }

  async #open(): Promise<void> {
    const worker = this.#worker;
    if (!worker || !this.#thread) return;
    this.#thread.exchange.conversation = await worker.explained(worker.peer.ask(agent, "open", {}));
    if (this.#thread.transcript.facts.lost) this.#thread.transcript.note({ lost: undefined });
  }

  #send(type: "run" | "steer"): void {
    const [prompt, worker, exchange] = [this.#prompt, this.#worker, this.#thread?.exchange];
    if (!prompt || !worker || !exchange) return;
    const refuse = (reason: string): void => {
      // A steering prompt that was not taken goes back to the queue by itself.
      if (type === "run" && this.#turn === prompt.id)
        this.#actor.send({ type: "ended", outcome: { kind: "failed", reason } });
    };
    if (type === "run" && prompt.access !== this.#start?.launch.thread?.access)
      return refuse("The thread's access changed as the turn started. Try again.");
    worker
      .explained(worker.peer.ask(agent, type, exchange.send(prompt, type === "steer")))
      .catch((error: unknown) => refuse(messageOf(error)));
  }

  #effects(): EffectsOf<typeof adapterMachine> {
    const listener = this.#listener;
    return {
      greet: () => this.#greet(),
      create: () => this.#open(),
      resume: () => this.#open(),
      retire: async () => {
        await this.#worker?.close(this.#options.logError);
        this.#worker?.kill();
      },
      deliver: () => {
        this.#thread?.exchange.beginTurn();
        this.#send("run");
      },
      steer: () => this.#send("steer"),
      interrupt: () => this.#worker?.peer.send(agent, "interrupt", {}),
      show: (id) => {
        const { question } = this.#requests.get(id) ?? {};
        if (question)
          listener.report({ type: "question-asked", question: { ...question, id, asker: this.#options.label() } });
      },
      reply: (id) => this.#close(id, this.#requests.get(id)?.answer ?? null),
      dismiss: (ids) => ids.forEach((id) => this.#close(id, null)),
      reportPrepared: () => this.#prepared.resolve(),
      reportFailed: ({ reason, lost }) => {
        const label = this.#options.label();
        this.#prepared.reject(
          new Error(lost ? `${label} cannot find this conversation any more. ${reason}`.trim() : reason),
        );
        if (lost) this.#thread?.transcript.note({ lost });
      },
      reportBegan: () => {
        this.#thread?.exchange.beginTurn();
        listener.report({ type: "turn-started", turn: (this.#turn = crypto.randomUUID()) });
      },
      reportEnded: (outcome) => {
        this.#thread?.exchange.endTurn(outcome);
        if (this.#thread) this.#options.changed(this.#thread.id);
        listener.report({ type: "turn-ended", turn: this.#turn, outcome });
      },
      reportDied: (reason) => {
        try {
          this.#thread?.exchange.endTurn();
        } finally {
          listener.died(reason);
        }
      },
    };
  }
}
