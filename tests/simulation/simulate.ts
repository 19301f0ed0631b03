import assert from "node:assert/strict";
import { deliverTo } from "../../actors/client/delivery.ts";
import type { Outgoing } from "../../machines/client/outbox/outbox.ts";
import type { Prompt, PromptContent } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { flush } from "../support/manual-clock.ts";
import { Random } from "../support/random.ts";
import { SharedStorage } from "../support/shared-storage.ts";
import { SimulatedClient } from "./client.ts";
import { Commands } from "./commands.ts";
import { SimulatedTerminals } from "./terminals.ts";
import { SimulatedTurnHooks } from "./turn-hooks.ts";
import { Witness } from "./witness.ts";
import { SimulatedWorld } from "./world.ts";

const THREADS = ["red", "green", "blue"];
const CLIENTS = 3;
const STEPS = 400;
const ignore = (): void => {};

/** How often each kind of event happened, over all runs that share it. */
export type Counts = Map<string, number>;

class Simulation {
  readonly #random: Random;
  readonly #world: SimulatedWorld;
  readonly #witness: Witness;
  readonly #clients: SimulatedClient[];
  readonly #counts: Counts;
  readonly #commands: Commands;
  readonly #terminals: SimulatedTerminals;
  readonly #hooks: SimulatedTurnHooks | undefined;
  readonly #sharesSessions: boolean;
  /** Each author with each thread that it has seen. Like the composer, it then no longer offers to start that thread. */
  readonly #seen = new Set<string>();

  constructor(seed: number, counts: Counts) {
    this.#random = new Random(seed);
    this.#counts = counts;
    this.#world = new SimulatedWorld(this.#random);
    this.#witness = new Witness(this.#world);
    const count = (what: string): void => this.#count(what);
    // Each seed leaves some features out, since one that is always there would hide the races that need it absent.
    this.#commands = new Commands(this.#world, count, this.#random.pick([0, 0.3]));
    this.#terminals = new SimulatedTerminals(this.#world);
    this.#hooks = this.#random.chance(0.6) ? new SimulatedTurnHooks(this.#world, count) : undefined;
    this.#sharesSessions = this.#random.chance(0.3);
    this.#connectToHost();
    this.#world.startHost();
    this.#clients = Array.from({ length: CLIENTS }, () => this.#load(new SharedStorage()));
  }

  /** Puts the hooks, the terminals and the slow lookups behind the interfaces that the host has for them. */
  #connectToHost(): void {
    const [world, random] = [this.#world, this.#random];
    const { agent, kitsFor } = world;
    const runtimeFor = agent.runtimeFor.bind(agent);
    const gated = random.chance(0.8);
    const openers = new Map<string, Prompt>();
    world.directoryFor = (directory, life) => this.#commands.around(directory, life);
    agent.isOwned = (locator) => this.#terminals.open.has(locator);
    agent.runtimeFor = (life) => ({
      ...runtimeFor(life),
      gated,
      sharing: this.#sharesSessions ? this.#terminals.sharing() : undefined,
    });
    agent.nextCall = (prompt = "") =>
      this.#hooks && random.chance(0.2) ? { name: "write", action: "write", input: prompt } : undefined;
    agent.onDelivery = ({ thread, inTerminal }, prompt) => {
      if (world.host!.life.dead) return;
      if (world.turnPromptOf(thread!) === prompt.id) openers.set(thread!, prompt);
      this.#hooks?.delivered(thread!, prompt, gated && !inTerminal);
      if (!inTerminal) return;
      this.#witness.givenToTerminal.add(prompt.id);
      if (!agent.misbehaves(0.1)) return;
      // The terminal stores this prompt only after the next host has put it back in the queue.
      this.#terminals.open.get(world.locatorOf(thread!)!)!.paused = true;
      world.host!.life.fuse = 0;
      this.#count("crash with a prompt in a terminal");
    };
    world.kitsFor = (life) => {
      const kits = kitsFor(life);
      // The last host may have crashed between storing a turn's end and reporting it.
      for (const [thread, { id }] of openers) if (world.turnPromptOf(thread) !== id) openers.delete(thread);
      kits.notifyObservers = (observed) => {
        if (observed.type !== "turn-ended" || life.dead) return;
        const { thread } = observed;
        const stopping = this.#commands.running.values().some((run) => run.type === "stop" && run.thread === thread);
        const opener = openers.get(thread);
        openers.delete(thread);
        // A stop is answered early if the turn's end cannot be stored.
        this.#witness.turnEnded(thread, opener, stopping || world.refusedWrites > 0);
      };
      return this.#hooks?.addTo(kits, life) ?? kits;
    };
  }

  async run(): Promise<void> {
    const faultiness = this.#random.pick([0.005, 0.02, 0.05]);
    for (let step = 0; step < STEPS; step++) {
      if (this.#random.chance(faultiness)) this.#act(this.#faults());
      else if (this.#random.chance(0.12)) this.#act(this.#userActions());
      else if (this.#random.chance(0.1)) this.#repeatRunning();
      else if (this.#sharesSessions && this.#random.chance(0.04)) this.#act(this.#terminalActions());
      else if (this.#random.chance(0.05)) this.#repair();
      else if (this.#random.chance(0.02) || !this.#work()) this.#world.clock.fireNext(6000);
      await this.#settleStep();
    }
    await this.#calmDown();
    this.#witness.assertNothingLost();
    this.#witness.assertClientsAgree(this.#clients);
    await this.#assertTerminalsAreLive();
    await this.#drainQueues();
    this.#witness.assertAllRanInOrder();
    this.#commands.assertAllAnswered();
    this.#hooks?.assertAllEnded();
    await this.#assertNothingLeaks();
    for (const { fate } of this.#world.prompts()) this.#count(`prompt ${JSON.parse(fate!).kind}`);
  }

  close(): void {
    this.#world.database.close();
  }

  #load(kept: SharedStorage): SimulatedClient {
    const client = new SimulatedClient(this.#world.dial, this.#world.clock, kept);
    let before = client.outbox.current.all;
    // Nothing is discarded here, so what leaves an outbox without a refusal has been acknowledged.
    client.outbox.subscribe(() => {
      const { all } = client.outbox.current;
      for (const { id, refusal } of before)
        if (refusal === undefined && !all.some((item) => item.id === id)) this.#witness.acknowledged.add(id);
      before = all;
    });
    return client;
  }

  /** A prompt that was not sent goes again under a new id. */
  #retryRefused({ outbox }: SimulatedClient): void {
    for (const { id, content } of outbox.current.all.filter(({ refusal }) => refusal !== undefined)) {
      outbox.send({ type: "retry", id });
      const renamed = outbox.current.all.find((item) => item.content.text === content.text)!.id;
      this.#witness.sent.find(({ prompt }) => prompt.id === id)!.prompt.id = renamed;
      if (content.steer) this.#witness.mayOvertake.add(renamed);
    }
  }

  #count(what: string): void {
    this.#counts.set(what, (this.#counts.get(what) ?? 0) + 1);
  }

  #act(actions: Record<string, () => unknown>): void {
    const [name, action] = this.#random.pick(Object.entries(actions));
    if (action()) this.#count(name);
  }

  #faults(): Record<string, () => unknown> {
    const [world, random] = [this.#world, this.#random];
    const index = random.below(CLIENTS);
    return {
      cut: () => world.wires.size > 0 && (random.pick([...world.wires]).cut(), true),
      repeat: () =>
        this.#witness.sent.length > 0 &&
        deliverTo(this.#clients[index]!.connection.peer, this.#repeatable()).catch(ignore),
      "worker death": () => world.agent.sessions.size > 0 && (random.pick([...world.agent.sessions]).die(), true),
      "full disk": () => (world.diskFull = true),
      crash: () => world.host && (world.host.life.fuse = random.below(12)) >= 0,
      sleep: () => (world.clock.sleep(3_600_000), true),
      reload: () => {
        this.#commands.forget(this.#clients[index]!.connection.peer);
        this.#clients[index]!.close();
        return (this.#clients[index] = this.#load(this.#clients[index]!.kept));
      },
    };
  }

  /** A second tab sends what it finds in the outbox from the first on, so a repeat is of one that has had its turn to be sent. */
  #repeatable(): Outgoing {
    const { sent, acknowledged } = this.#witness;
    return this.#random.pick([sent[0]!, ...sent.filter(({ prompt }) => acknowledged.has(prompt.id))]).prompt;
  }

  /** The same command comes over another link, as from a second tab, while the host is still at work on it. */
  #repeatRunning(): void {
    const { running } = this.#commands;
    if (running.size === 0) return void this.#work();
    this.#commands.ask(this.#random.pick(this.#clients).connection.peer, this.#random.pick([...running.values()]));
    this.#count("repeat of a running command");
  }

  #terminalActions(): Record<string, () => unknown> {
    const terminals = this.#terminals;
    const terminal = this.#random.pick([...terminals.open.values()]);
    return {
      "open in a terminal": () => terminals.openOn(this.#random.pick(THREADS)),
      "type in a terminal": () => terminal?.session.beginOwnTurn(),
      "lose a terminal's link": () => terminal?.dropLink(),
      "quit a terminal": () => terminal && terminals.quit(terminal),
    };
  }

  #send(author: number, thread: string, options: Partial<PromptContent> & { prefix?: string } = {}): string {
    const id = `prompt${this.#witness.sent.length}`;
    const { prefix = "", ...content } = options;
    const start = this.#seen.has(`${author} ${thread}`) ? undefined : { cwd: "/project" };
    const prompt = { id, thread, at: 0, content: { ...content, text: prefix + id }, start };
    if (content.steer) this.#witness.mayOvertake.add(id);
    this.#clients[author]!.outbox.send({ type: "add", prompt });
    this.#witness.sent.push({ author, prompt });
    return id;
  }

  #userActions(): Record<string, () => unknown> {
    const random = this.#random;
    const author = random.below(CLIENTS);
    const { views, connection } = this.#clients[author]!;
    const thread = random.pick(THREADS);
    views.of(thread);
    const view = views.view(thread);
    if (view) this.#seen.add(`${author} ${thread}`);
    const queued = view?.queue.length ? random.pick(view.queue).id : undefined;
    const ask = (type: string, payload = {}): true =>
      this.#commands.ask(connection.peer, { id: this.#world.agent.name("command"), thread, type, payload });
    return {
      prompt: () => this.#send(author, thread),
      "another prompt": () => this.#send(author, thread, { prefix: random.chance(0.2) ? "/" : "" }),
      "shell prompt": () => this.#send(author, thread, { prefix: "!", shell: true, steer: random.chance(0.3) }),
      steer: () => this.#send(author, thread, { steer: true }),
      stop: () => view?.info.phase && ask("stop"),
      resume: () => view && ask("resume"),
      "resume at reset": () => view?.info.resetsAt && ask("resume-at-reset", { enabled: true }),
      "send now": () => queued && this.#witness.mayOvertake.add(queued) && ask("send-now", { prompt: queued }),
      withdraw: () => queued && this.#witness.mayBeWithdrawn.add(queued) && ask("withdraw", { prompt: queued }),
      answer: () => view?.questions[0] && ask("answer", { question: view.questions[0].id, answer: true }),
      rename: () => view && random.chance(0.5) && ["Draft", "Final"].map((title) => ask("rename", { title })),
    };
  }

  #repair(): void {
    this.#world.diskFull = false;
    if (!this.#world.host) this.#world.startHost(this.#world.agent.misbehaves(0.2) ? this.#random.below(8) : Infinity);
    for (const client of this.#clients) this.#retryRefused(client);
    for (const terminal of this.#terminals.open.values()) terminal.paused = false;
  }

  /** Delivers one packet or lets one worker take a step. Returns whether there was any. */
  #work(): boolean {
    const { wires, agent } = this.#world;
    const steps = [
      ...[...wires]
        .filter(({ deliveries }) => deliveries.length > 0)
        .map(
          ({ deliveries }) =>
            () =>
              deliveries.shift()!(),
        ),
      ...[...agent.sessions]
        .filter((session) => session.busy || agent.misbehaves(0.2))
        .flatMap((session) => Array<() => void>(3).fill(() => session.step())),
      ...this.#terminals.steps,
      ...[this.#commands.lookups, this.#hooks?.answers ?? new Set<() => void>()].flatMap((waiting) =>
        [...waiting].map((finish) => () => (waiting.delete(finish), finish())),
      ),
    ];
    if (steps.length > 0) this.#random.pick(steps)();
    return steps.length > 0;
  }

  async #settleStep(): Promise<void> {
    await flush();
    while (this.#terminals.tellHost()) await flush();
    if (this.#world.host?.life.dead) {
      this.#terminals.hostEnded();
      this.#world.crash();
      this.#commands.hostEnded();
      this.#hooks?.answers.clear();
    }
    this.#terminals.assertOneWriter();
    this.#witness.assertSafe();
  }

  /** Lets everything happen that happens within that time. */
  async #runFor(ms: number): Promise<void> {
    const { clock } = this.#world;
    const end = clock.now() + ms;
    await this.#settleStep();
    for (let steps = 0; this.#work() || clock.fireNext(end - clock.now()); steps++) {
      assert(steps < 20_000, "The system never comes to rest.");
      await this.#settleStep();
    }
  }

  async #askAll(ask: (client: SimulatedClient, thread: string) => unknown): Promise<void> {
    for (const thread of THREADS) ask(this.#clients[0]!, thread);
    await this.#runFor(6000);
  }

  async #calmDown(): Promise<void> {
    this.#world.agent.calm = true;
    if (this.#world.host) this.#world.host.life.fuse = Infinity;
    // An earlier refusal may still be on its way, and shows only once the prompts ahead of it have been sent again.
    const hasUnsent = (): boolean => this.#clients.some(({ outbox }) => outbox.current.all.length > 0);
    for (let round = 0; round < 2 || (round < 5 && hasUnsent()); round++) {
      this.#repair();
      await this.#runFor(12_000);
    }
    for (const client of this.#clients) for (const thread of THREADS) client.views.of(thread);
    await this.#runFor(0);
    await this.#askAll(({ views, connection }, thread) =>
      views
        .view(thread)
        ?.questions.map(({ id }) => connection.peer.ask(threadAt(thread), "answer", { question: id, answer: true })),
    );
  }

  /** A turn that is typed in a terminal shows in Tau, and a prompt from Tau waits for it and then runs there. */
  async #assertTerminalsAreLive(): Promise<void> {
    const { agent } = this.#world;
    for (const terminal of this.#terminals.open.values()) {
      const { thread, session } = terminal;
      session.beginOwnTurn();
      session.deliverAll();
      terminal.paused = true;
      await this.#runFor(0);
      assert.equal(this.#clients[0]!.views.view(thread)!.info.status, "running", "A terminal's turn does not show.");
      const prompt = this.#send(0, thread);
      await this.#runFor(1000);
      assert(!this.#witness.givenToTerminal.has(prompt), `${prompt} did not wait for the terminal's turn.`);
      terminal.paused = false;
      await this.#runFor(1000);
      assert(this.#witness.givenToTerminal.has(prompt) && agent.asked.includes(prompt), `${prompt} did not run there.`);
      this.#witness.assertClientsAgree(this.#clients);
      this.#terminals.quit(terminal);
      await this.#runFor(0);
      this.#count("followed terminal");
    }
  }

  #drainQueues(): Promise<void> {
    return this.#askAll(
      ({ views, connection }, thread) => views.view(thread) && connection.peer.ask(threadAt(thread), "resume", {}),
    );
  }

  async #assertNothingLeaks(): Promise<void> {
    const { host, agent, clock, settings } = this.#world;
    assert(agent.sessions.size <= settings["threads.maxIdleRuntimes"], "Too many idle runtimes are kept.");
    for (const client of this.#clients) client.close();
    await this.#runFor(11 * 60_000);
    assert.equal(agent.sessions.size, 0, "A runtime was not released.");
    assert.equal(host!.core.loaded.slots.taken, 0, "A run slot was not given back.");
    for (const thread of THREADS) assert(host!.core.loaded.get(thread)?.unused ?? true, "A thread cannot be unloaded.");
    await host!.core.stop();
    assert.equal(clock.timers.size, 0, "A timer outlives the host.");
  }
}

/** Runs one seed. A failure names it. */
export async function simulate(seed: number, counts: Counts = new Map()): Promise<void> {
  const simulation = new Simulation(seed, counts);
  try {
    await simulation.run();
  } catch (cause) {
    throw new Error(`Seed ${seed} fails (npm run simulate -- 1 ${seed}): ${(cause as Error).message}`, { cause });
  }
  simulation.close();
}
