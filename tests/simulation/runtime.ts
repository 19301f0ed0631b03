// A runtime whose every step is the simulation's to take, or to cut short.
import assert from "node:assert/strict";
import type { Journal, Runtime, RuntimeSession, SessionListener } from "../../actors/host/runtime.ts";
import type { Choices, Outcome, Prompt } from "../../machines/protocol/prompt.ts";
import type { RuntimeEvent } from "../../machines/protocol/runtime.ts";
import type { ToolRequest } from "../../machines/protocol/tools.ts";
import type { Item } from "../../machines/protocol/transcript.ts";
import type { Random } from "../support/random.ts";
import type { Life, Machine } from "./life.ts";

/** What outlives the host: the journals, and the record of what the model was asked. */
export class Agent {
  readonly journals = new Map<string, Item[]>();
  readonly sessions = new Set<Session>();
  readonly asked: string[] = [];
  /** What each journal's session is set to. */
  readonly choices = new Map<string, Choices>();
  /** Hear of each prompt that reaches the model, and of each answer that reaches the agent. */
  onPrompt: ((prompt: Prompt, runsWith: Choices) => void) | undefined;
  /** Hears of each prompt that the host hands to a session. */
  onDelivery: ((session: Session, prompt: Prompt) => void) | undefined;
  onAnswer: ((question: string, answer: unknown) => void) | undefined;
  /** How often a step of a reply is a question instead. */
  curiosity = 0.1;
  asksFor: "confirm" | "input" = "confirm";
  /** While set, turns complete, stops are obeyed and nothing starts by itself. */
  calm = false;
  /** The call of a kit's tool that the model makes next, if any. */
  nextCall: ((prompt: string | undefined) => ToolRequest | undefined) | undefined;
  /** Whether another program owns a journal, so that the host's writes to it are refused. */
  isOwned = (_locator: string): boolean => false;
  readonly random: Random;
  readonly machine: Machine;
  #made = 0;

  constructor(random: Random, machine: Machine) {
    this.random = random;
    this.machine = machine;
  }

  name(kind: string): string {
    return `${kind}${this.#made++}`;
  }

  misbehaves(odds: number): boolean {
    return !this.calm && this.random.chance(odds);
  }

  workersOn(locator: string): Session[] {
    return [...this.sessions].filter((session) => session.locator === locator);
  }

  runtimeFor(life: Life): Runtime {
    const unused = (): never => assert.fail("The simulation does not use this.");
    return {
      id: "pi",
      steers: true,
      journal: {
        ...this.#journalFor(life),
        before: unused,
        find: async (locator, text) =>
          this.journals.get(locator)!.flatMap((item) => (item.text.includes(text) ? item.id : [])),
        toolOutput: unused,
        image: unused,
        rename: () => {},
        trash: unused,
        restore: unused,
      },
      launch: (listener) => new Session(this, life, listener),
      models: { fingerprint: unused, list: unused },
      commands: unused,
      examine: unused,
    };
  }

  #journalFor(life: Life): Pick<Journal, "create" | "mark" | "latest" | "promptsSince" | "mend" | "tally"> {
    const itemsOf = (locator: string): Item[] => this.journals.get(locator)!;
    return {
      create: () => {
        life.write();
        const locator = this.name("journal");
        this.journals.set(locator, []);
        return locator;
      },
      mark: (locator) => this.journals.get(locator)?.length,
      latest: (locator, mark = itemsOf(locator).length) => ({
        items: itemsOf(locator).slice(0, mark),
        older: null,
        model: this.choices.get(locator)?.model,
        mark,
      }),
      promptsSince: (locator, mark) =>
        new Set(
          itemsOf(locator)
            .slice(mark)
            .flatMap((item) => (item.kind === "user" || (item.kind === "tool" && item.byUser) ? item.id : [])),
        ),
      tally: async (locator) => ({ mode: this.choices.get(locator)?.mode, mark: 0, byModel: new Map(), turns: 0 }),
      mend: (locator, notice) => {
        life.write();
        if (this.isOwned(locator)) throw new Error("The session is open in a terminal.");
        assert(this.workersOn(locator).length === 0, "A journal was mended while its runtime lived.");
        if (
          !notice ||
          itemsOf(locator)
            .slice(notice.mark)
            .some(({ kind }) => kind === "notice")
        )
          return;
        const id = this.name("notice");
        itemsOf(locator).push({ kind: "notice", id, entry: id, at: 0, level: "warning", text: notice.text });
      },
    };
  }
}

interface Turn {
  id: string;
  /** The prompt that opened it, once that is in the journal. */
  opener?: Prompt;
  /** Prompts that have arrived and are not in the journal yet. */
  readonly inbox: Prompt[];
  reply?: Item;
  question?: string;
  calling?: ToolRequest;
  stopped?: "obeys" | "ignores";
}

export class Session implements RuntimeSession {
  thread: string | undefined;
  locator: string | undefined;
  turn: Turn | undefined;
  closing = false;
  /** It runs in a terminal, where it asks its own questions, runs its own tools and refuses shell prompts. */
  readonly inTerminal: boolean;
  readonly #agent: Agent;
  readonly #life: Life;
  readonly #listener: SessionListener;
  /** What is on its way to the worker, and back. Each takes a step of its own. */
  readonly #toWorker: (() => void)[] = [];
  readonly #toHost: (() => void)[] = [];

  constructor(agent: Agent, life: Life, listener: SessionListener, terminal?: { thread: string; locator: string }) {
    this.#agent = agent;
    this.#life = life;
    this.#listener = listener;
    this.inTerminal = terminal !== undefined;
    if (terminal) Object.assign(this, terminal);
    else if (life.step()) agent.sessions.add(this);
  }

  get busy(): boolean {
    return this.#toWorker.length + this.#toHost.length > 0 || (this.turn !== undefined && !this.#waits(this.turn));
  }

  step(): void {
    const queue = this.#agent.random.pick([this.#toWorker, this.#toHost, []]);
    if (queue.length > 0) queue.shift()!();
    else if (this.turn) this.#advance(this.turn);
    else if (this.locator && this.#agent.misbehaves(0.02)) this.beginOwnTurn();
  }

  /** Begins a turn that no prompt of the host's asked for, unless one is running. */
  beginOwnTurn(): boolean {
    if (this.turn) return false;
    this.turn = { id: this.#agent.name("own"), inbox: [] };
    this.#report({ type: "turn-started", turn: this.turn.id });
    return true;
  }

  deliverAll(): void {
    for (const queue of [this.#toWorker, this.#toHost]) while (queue.length > 0) queue.shift()!();
  }

  die(): void {
    this.#agent.sessions.delete(this);
    this.#listener.died("The worker died.");
  }

  prepare({ thread, journal }: { thread: string; journal: string }): Promise<void> {
    this.thread = thread;
    return new Promise((resolve, reject) =>
      this.#receive(() => {
        assert(
          ![...this.#agent.sessions].some((other) => other !== this && other.locator === journal),
          "A journal has two writers.",
        );
        this.locator = journal;
        this.#toHost.push(this.#agent.misbehaves(0.05) ? () => reject(new Error("It did not start.")) : resolve);
      }),
    );
  }

  run(prompt: Prompt): void {
    this.#receivePrompt(prompt, () => {
      const inbox = [...(this.turn?.inbox ?? []), prompt];
      this.turn = { ...this.turn, id: prompt.id, opener: undefined, stopped: undefined, inbox };
      if (this.inTerminal) this.#report({ type: "turn-started", turn: prompt.id });
    });
  }

  steer(turn: string, prompt: Prompt): void {
    if (this.inTerminal && prompt.shell) return;
    this.#receivePrompt(prompt, () => this.turn?.id === turn && !this.turn.stopped && this.turn.inbox.push(prompt));
  }

  stop(): void {
    this.#receive(
      () =>
        this.turn &&
        (this.turn.stopped = this.#agent.misbehaves(0.2) ? "ignores" : "obeys") &&
        this.#closeQuestion(this.turn),
    );
  }

  answer(question: string, answer: unknown): void {
    this.#agent.onAnswer?.(question, answer);
    this.#receive(() => this.turn?.question === question && this.#closeQuestion(this.turn));
  }

  async rename(): Promise<void> {}

  close(): Promise<void> {
    this.closing = true;
    return new Promise((resolve) => this.#receive(() => this.#agent.misbehaves(0.2) || resolve()));
  }

  async kill(): Promise<void> {
    this.#agent.sessions.delete(this);
  }

  #waits({ question, calling, stopped }: Turn): boolean {
    return Boolean(question || (calling && !stopped) || (stopped === "ignores" && !this.#agent.calm));
  }

  /** Its result is in the journal only once the worker has had a step for that. */
  #call(turn: Turn, request: ToolRequest): void {
    turn.calling = request;
    const store = (text: string): void => {
      if (this.turn?.calling !== request) return;
      this.turn.calling = undefined;
      const [id, journal] = [this.#agent.name("call"), this.#agent.journals.get(this.locator!)!];
      const item: Item = {
        ...request,
        kind: "tool",
        id,
        entry: id,
        call: id,
        at: 0,
        subject: "",
        status: "done",
        text,
      };
      journal.push(item);
      this.#report({ type: "item-added", item }, { type: "journal-reached", mark: journal.length });
    };
    const run = async (): Promise<string> =>
      (await this.#listener.gate(request)) ?? (await this.#listener.callTool(request)).text;
    this.#toHost.push(() => void run().then((text) => this.#receive(() => store(text))));
  }

  #receivePrompt(prompt: Prompt, work: () => unknown): void {
    this.#receive(work);
    if (!this.#life.dead) this.#agent.onDelivery?.(this, prompt);
  }

  #receive(work: () => unknown): void {
    if (this.#life.step()) this.#toWorker.push(work);
  }

  #report(...events: RuntimeEvent[]): void {
    this.#toHost.push(() => events.forEach((event) => this.#listener.report(event)));
  }

  #closeQuestion(turn: Turn): void {
    if (turn.question) this.#report({ type: "question-closed", id: turn.question });
    turn.question = undefined;
  }

  #end(turn: Turn, outcome: Outcome): void {
    this.turn = undefined;
    this.#report({ type: "turn-ended", turn: turn.id, outcome });
  }

  #take(turn: Turn, prompt: Prompt): void {
    const agent = this.#agent;
    const journal = agent.journals.get(this.locator!)!;
    const { id, text } = prompt;
    // A host that has restarted may send a terminal the same prompt again.
    if (this.inTerminal && journal.some((item) => item.id === id)) return;
    if (id === turn.id) turn.opener = prompt;
    const before = agent.choices.get(this.locator!);
    const common = { id, entry: id, at: 0, text };
    const command = { call: id, name: "bash", action: "run", subject: text, input: "{}", status: "done" } as const;
    const item: Item = prompt.shell
      ? { ...common, ...command, kind: "tool", byUser: true }
      : { ...common, kind: "user", prompt: id };
    const { model = before?.model, mode = before?.mode } = prompt;
    agent.choices.set(this.locator!, { model, mode });
    if (model ?? mode) this.#report({ type: "model-changed", model, mode });
    agent.onPrompt?.(prompt, { model, mode });
    journal.push(item);
    agent.asked.push(id);
    this.#report({ type: "item-added", item }, { type: "journal-reached", mark: journal.length });
  }

  #advance(turn: Turn): void {
    const agent = this.#agent;
    const journal = agent.journals.get(this.locator!)!;
    if (this.#waits(turn)) return;
    if (turn.stopped) return this.#end(turn, { kind: "stopped" });
    if (agent.machine.diskFull) return this.#end(turn, { kind: "failed", reason: "The disk is full." });
    // A turn may end just before it would have taken up steering.
    const prompt = turn.reply ? undefined : turn.inbox.shift();
    const call = prompt || turn.reply || this.inTerminal ? undefined : agent.nextCall?.(turn.opener?.id);
    if (call) this.#call(turn, call);
    else if (prompt?.shell && this.inTerminal) this.#end(turn, { kind: "failed", reason: "Run it in the terminal." });
    else if (prompt) this.#take(turn, prompt);
    else if (!turn.reply && turn.opener?.shell) this.#end(turn, { kind: "completed" });
    else if (!turn.reply) {
      turn.reply = { kind: "assistant", id: agent.name("reply"), at: 0, text: "…", streaming: true };
      this.#report({ type: "item-added", item: turn.reply });
    } else if (!this.inTerminal && agent.misbehaves(agent.curiosity)) {
      turn.question = agent.name("question");
      this.#report({ type: "question-asked", question: { id: turn.question, kind: agent.asksFor, title: "Go on?" } });
    } else if (agent.random.chance(0.5)) {
      turn.reply = { ...turn.reply, text: `${turn.reply.text} word` };
      this.#report({ type: "text-added", id: turn.reply.id, text: " word" });
    } else {
      const patch = { entry: turn.reply.id, streaming: false };
      journal.push({ ...turn.reply, ...patch });
      this.#report(
        { type: "item-changed", id: turn.reply.id, patch },
        { type: "journal-reached", mark: journal.length },
      );
      turn.reply = undefined;
      const ownPromptWaits = turn.inbox.some(({ id }) => id === turn.id);
      if (ownPromptWaits || (turn.inbox.length > 0 && agent.random.chance(0.7))) return;
      const trouble: Outcome[] = [
        { kind: "failed", reason: "No." },
        { kind: "limited", resetsAt: agent.machine.clock.now() + 60_000 },
      ];
      this.#end(turn, agent.misbehaves(0.3) ? agent.random.pick(trouble) : { kind: "completed" });
    }
  }
}
