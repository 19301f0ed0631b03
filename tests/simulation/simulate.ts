import assert from "node:assert/strict";
import { deliverTo } from "../../actors/client/delivery.ts";
import type { Outgoing } from "../../machines/client/outbox/outbox.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { flush } from "../support/manual-clock.ts";
import { Random } from "../support/random.ts";
import { SharedStorage } from "../support/shared-storage.ts";
import { SimulatedClient } from "./client.ts";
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

  constructor(seed: number, counts: Counts) {
    this.#random = new Random(seed);
    this.#counts = counts;
    this.#world = new SimulatedWorld(this.#random);
    this.#witness = new Witness(this.#world);
    this.#world.startHost();
    this.#clients = Array.from({ length: CLIENTS }, () => this.#load(new SharedStorage()));
  }

  async run(): Promise<void> {
    const faultiness = this.#random.pick([0.005, 0.02, 0.05]);
    for (let step = 0; step < STEPS; step++) {
      if (this.#random.chance(faultiness)) this.#act(this.#faults());
      else if (this.#random.chance(0.12)) this.#act(this.#wishes());
      else if (this.#random.chance(0.05)) this.#repair();
      else if (this.#random.chance(0.02) || !this.#work()) this.#world.clock.fireNext(6000);
      await this.#settleStep();
    }
    await this.#calmDown();
    this.#witness.assertNothingLost();
    this.#witness.assertClientsAgree(this.#clients);
    await this.#drainQueues();
    this.#witness.assertAllRanInOrder();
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

  #wishes(): Record<string, () => unknown> {
    const random = this.#random;
    const author = random.below(CLIENTS);
    const { outbox, views, connection } = this.#clients[author]!;
    const thread = random.pick(THREADS);
    const to = threadAt(thread);
    views.of(thread);
    const view = views.view(thread);
    const queued = view?.queue.length ? random.pick(view.queue).id : undefined;
    const send = (steer?: boolean) => (): unknown => {
      const id = `prompt${this.#witness.sent.length}`;
      const prompt = { id, thread, at: 0, content: { text: id, steer }, start: view ? undefined : { cwd: "/project" } };
      if (steer) this.#witness.mayOvertake.add(id);
      outbox.send({ type: "add", prompt });
      return this.#witness.sent.push({ author, prompt });
    };
    return {
      prompt: send(),
      "another prompt": send(),
      "a third prompt": send(),
      steer: send(true),
      stop: () => view?.info.phase && connection.peer.ask(to, "stop", {}).catch(ignore),
      resume: () => view && connection.peer.ask(to, "resume", {}).catch(ignore),
      "resume at reset": () =>
        view?.info.resetsAt && connection.peer.ask(to, "resume-at-reset", { enabled: true }).catch(ignore),
      "send now": () =>
        queued &&
        this.#witness.mayOvertake.add(queued) &&
        connection.peer.ask(to, "send-now", { prompt: queued }).catch(ignore),
      withdraw: () =>
        queued &&
        this.#witness.mayBeWithdrawn.add(queued) &&
        connection.peer.ask(to, "withdraw", { prompt: queued }).catch(ignore),
      answer: () =>
        view?.questions[0] &&
        connection.peer.ask(to, "answer", { question: view.questions[0].id, answer: true }).catch(ignore),
    };
  }

  #repair(): void {
    this.#world.diskFull = false;
    if (!this.#world.host) this.#world.startHost(this.#world.agent.misbehaves(0.2) ? this.#random.below(8) : Infinity);
    for (const client of this.#clients) this.#retryRefused(client);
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
    ];
    if (steps.length > 0) this.#random.pick(steps)();
    return steps.length > 0;
  }

  async #settleStep(): Promise<void> {
    await flush();
    if (this.#world.host?.life.dead) this.#world.crash();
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
    // Twice, since a refusal from before may still be on its way.
    for (let round = 0; round < 2; round++) {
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
