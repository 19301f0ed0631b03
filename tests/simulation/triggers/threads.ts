import { Recalls } from "../../../actors/host/recalls.ts";
import { Ledger } from "../../../actors/host/store/ledger.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { rowOf } from "../../../actors/host/thread/thread.ts";
import { TurnEffects } from "../../../actors/host/thread/turn.ts";
import { settledOf } from "../../../machines/host/settled.ts";
import { HOST_STOPPED, type Outcome, type Prompt } from "../../../machines/protocol/prompt.ts";
import type { SimulatedHost } from "./host.ts";

const NO_KITS = {} as never;

/**
 * A thread on the real ledger, whose turns end by the real rules. The thread's own machines and its runtime are left
 * out, because they would take most of a seed's time and the simulation of threads covers them.
 */
export class SimulatedThread {
  readonly ledger: Ledger;
  readonly listeners = new Set<() => void>();
  readonly #id: string;
  readonly #host: SimulatedHost;
  #view: { info: any; queue: unknown } | undefined;
  #turn: { stop?: string[] } | undefined;

  constructor(host: SimulatedHost, id: string) {
    this.#host = host;
    this.#id = id;
    this.ledger = new Ledger(host.database, host.life.clock, id, () => this.#changed());
    this.ledger.record();
  }

  get view() {
    return (this.#view ??= this.#read());
  }

  #read() {
    const record = this.ledger.record();
    const phase = this.#turn || this.ledger.nextPrompt() ? "working" : undefined;
    const { access, turnPrompt, outcome } = record;
    const info = { ...rowOf(record, NO_KITS), access, phase, turnPrompt, outcome: phase ? undefined : outcome };
    return { info, queue: this.ledger.queue() };
  }

  /** Resolves with the first value that `read` gives. */
  until<Value>(read: () => Value | undefined): Promise<Value> {
    return new Promise((resolve) => {
      const look = (): void => {
        const value = read();
        if (value !== undefined && this.listeners.delete(look)) resolve(value);
      };
      this.listeners.add(look);
      look();
    });
  }

  stop(): Promise<unknown> {
    const turn = this.#turn;
    this.#host.notify({ type: "stop-asked", thread: this.#id });
    if (turn) this.ledger.noteStop((turn.stop ??= this.ledger.queue().map(({ id }) => id)));
    return this.until(() => !turn || this.#turn !== turn || undefined);
  }

  /** Ends the turn that the last host left open. */
  recover(): void {
    if (this.ledger.record().turnMark !== null || this.ledger.nextPrompt())
      this.#run(async () => ({ kind: "interrupted", reason: HOST_STOPPED }));
  }

  #changed(): void {
    this.#view = undefined;
    if (!this.#turn && this.ledger.nextPrompt()) this.#run((turn) => this.#takeTurn(turn));
    for (const listener of this.listeners) listener();
  }

  #run(work: (turn: { stop?: string[] }) => Promise<Outcome | undefined>): void {
    const turn: { stop?: string[] } = (this.#turn = {});
    this.#view = undefined;
    const run = async (): Promise<void> => {
      const outcome = await work(turn);
      if (outcome) await this.#effects().settle({ outcome, queuedAtStop: turn.stop });
      this.#turn = undefined;
      this.#changed();
    };
    run().catch(this.#host.failed);
  }

  async #takeTurn(turn: { stop?: string[] }): Promise<Outcome | undefined> {
    const host = this.#host;
    const thread = this.#id;
    await host.step();
    const prompt = this.ledger.nextPrompt();
    if (turn.stop) return { kind: "stopped" };
    if (!prompt) return undefined;
    this.ledger.beginTurn(0, prompt.id);
    const begun = host.beginTurn({ thread, turn: prompt.id, cwd: thread, title: "" }, prompt.kitOptions);
    await (prompt.kitOptions ? begun : host.step());
    if (!turn.stop && host.life.step()) host.world.deliver(thread, prompt);
    await begun;
    for (let steps = host.world.random.pick([1, 1, 1, 12]); steps > 0 && !turn.stop; steps--) await host.step();
    const outcome: Outcome = turn.stop ? { kind: "stopped" } : host.world.source.work(thread, prompt);
    await host.endTurn(thread);
    return outcome;
  }

  #effects(): TurnEffects {
    const { world } = this.#host;
    const reached = new Set(world.received.map(({ prompt }) => prompt.id));
    const parts = {
      id: this.#id,
      ledger: this.ledger,
      deps: {
        settings: () => ({}),
        kits: { notifyObservers() {} },
        logError: (_: string, error: unknown) => this.#host.failed(error),
      },
      runtime: { journal: { promptsSince: () => reached } },
      viewer: { shownPrompts: new Set(), endTurn() {}, show() {} },
    };
    return new TurnEffects(parts as never, () => undefined);
  }
}

/** The threads of one life of the host, and the messages that kits send them. */
export class SimulatedThreads {
  readonly #host: SimulatedHost;
  readonly #table: ThreadTable;
  readonly #recalls: Recalls;
  readonly #loaded = new Map<string, SimulatedThread>();

  constructor(host: SimulatedHost) {
    this.#host = host;
    this.#table = new ThreadTable(host.database);
    this.#recalls = new Recalls(host.database, host.life.clock);
  }

  at(id: string): SimulatedThread {
    const thread = this.#loaded.get(id) ?? new SimulatedThread(this.#host, id);
    this.#loaded.set(id, thread);
    return thread;
  }

  recover(): void {
    for (const id of this.#table.withOpenWork()) this.at(id).recover();
  }

  /** `id` is empty for the list of threads. */
  handle(id: string, type: string, payload: any, command: string): unknown {
    switch (type) {
      case "start":
        return this.#start(payload, command);
      case "rows":
        return payload.ids.flatMap((wanted: string) => (this.#table.get(wanted) ? this.at(wanted).view.info : []));
      case "recall": {
        const { database, life } = this.#host;
        const ledger = this.#table.get(payload.thread)
          ? this.at(payload.thread).ledger
          : new Ledger(database, life.clock, payload.thread);
        return ledger.recall(payload.prompt, payload.withdraw) ?? (this.#recalls.add(payload.prompt), "recalled");
      }
    }
    const thread = this.at(id);
    switch (type) {
      case "prompt":
        return this.#accept(thread.ledger, { ...payload, id: command });
      case "await-prompt":
        return thread.ledger.fateOf(payload.prompt) ?? thread.until(() => thread.ledger.fateOf(payload.prompt));
      case "await-settled":
        return thread.until(() => settledOf(thread.view.info as never, payload.except));
      case "stop":
        return thread.stop();
      case "resume":
        return thread.ledger.resume(command);
      case "usage":
        return undefined;
    }
    throw new Error(`A simulated thread does not know the message ${type}.`);
  }

  #start({ id, cwd, text, cause, kitOptions }: any, command: string): void {
    const { database, life } = this.#host;
    const prompt = { id: command, text, cause, kitOptions };
    if (this.#table.get(id)) return this.#accept(this.at(id).ledger, prompt);
    database.transaction(() => {
      this.#table.add({ id, cwd, runtime: "pi", journal: id, title: id, updatedAt: life.clock.now() });
      this.#accept(this.at(id).ledger, prompt);
    });
  }

  #accept(ledger: Ledger, prompt: Prompt): void {
    this.#recalls.check(prompt.id);
    ledger.accept(prompt);
  }
}
