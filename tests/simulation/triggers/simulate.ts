// Triggers under crashes, sleep and changes of the clock. Each seed runs one source.
import assert from "node:assert/strict";
import "../../../kits/goals/goals.ts";
import { flush } from "../../support/manual-clock.ts";
import type { Counts } from "../simulate.ts";
import { eventSource } from "./events.ts";
import { goalSource } from "./goals.ts";
import { SimulatedHost } from "./host.ts";
import { scheduleSource } from "./schedules.ts";
import { type Source, World } from "./world.ts";

export const SOURCES: Record<string, (world: World) => Source> = {
  events: eventSource,
  goals: goalSource,
  schedules: scheduleSource,
};

/** The faults end after this many steps, or once the host has had nothing to do this many times. */
const [MAX_FAULTY_STEPS, RESTS] = [200, 5];
const MAX_CALM_STEPS = 5000;
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
/** The last is longer than receipts are kept. */
const SPANS = [MINUTE, HOUR, 9 * HOUR, 3 * DAY, 100 * DAY];

class Simulation {
  readonly #world: World;
  #host: SimulatedHost;

  constructor(world: World) {
    this.#world = world;
    this.#host = this.#startHost();
  }

  async run(): Promise<void> {
    const world = this.#world;
    try {
      for (let step = 0, rests = 0; step < MAX_FAULTY_STEPS && rests < RESTS; step++) {
        if (this.#host.life.dead) this.#restart("crash in a write");
        else if (!this.#misbehave() && !this.#deliver()) {
          rests++;
          world.clock.fireNext(MINUTE);
          world.source.act(this.#host);
        }
        await this.#settle();
      }
      world.calm = true;
      this.#host.life.fuse = Infinity;
      if (this.#host.life.dead) this.#restart("crash in a write");
      await this.#runOut();
      assert.deepEqual(world.database.all("SELECT id FROM jobs"), [], "A job has not ended.");
      world.source.check();
    } finally {
      this.#host.end();
    }
  }

  async #runOut(): Promise<void> {
    const { clock, source } = this.#world;
    for (let step = 0, waited = 0; ; step++) {
      assert(step < MAX_CALM_STEPS, "The work never ends.");
      await this.#settle();
      if (this.#deliver()) continue;
      // A source may look at the clock now and then for ever, so its timers get only a few turns.
      if (waited++ < 4 && clock.fireNext(MINUTE)) continue;
      if (!source.finish?.(this.#host)) return;
      waited = 0;
    }
  }

  async #settle(): Promise<void> {
    await flush();
    const [surprise] = this.#world.surprises;
    if (surprise !== undefined) throw surprise instanceof Error ? surprise : new Error(surprise as string);
  }

  #deliver(): boolean {
    const waiting = this.#host.queues.filter((queue) => queue.length > 0);
    if (waiting.length > 0) this.#world.random.pick(waiting).shift()!();
    return waiting.length > 0;
  }

  #misbehave(): boolean {
    const world = this.#world;
    const { random, clock } = world;
    const roll = random.next();
    if (roll < 0.012) this.#restart("crash");
    else if (roll < 0.02) this.#host.life.fuse = random.below(6);
    else if (roll < 0.035) {
      // Timers stand still in both cases.
      const isBack = random.chance(0.35);
      world.count(isBack ? "clock set back" : "sleep or clock set forward");
      clock.sleep(random.pick(SPANS) * (isBack ? -1 : 1));
      this.#host.keepHouse();
    } else if (roll < 0.045) clock.fireNext(MINUTE);
    else if (roll < 0.07) world.source.act(this.#host);
    return roll < 0.07;
  }

  #restart(why: string): void {
    const { random, clock, source } = this.#world;
    this.#world.count(why);
    this.#host.end();
    source.crashed?.();
    if (!this.#world.calm && random.chance(0.3)) clock.sleep(random.pick(SPANS));
    this.#host = this.#startHost();
  }

  #startHost(): SimulatedHost {
    const host = new SimulatedHost(this.#world);
    host.start();
    return host;
  }
}

export async function simulateTriggers(seed: number, counts: Counts = new Map()): Promise<void> {
  const sources = Object.entries(SOURCES);
  const [name, makeSource] = sources[seed % sources.length]!;
  try {
    await new Simulation(new World(seed, counts, makeSource)).run();
  } catch (error) {
    throw new Error(`Seed ${seed} of triggers (${name}): ${(error as Error).message}`, { cause: error });
  }
}
