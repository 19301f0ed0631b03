// Trees of agents: the real host core and Agents kit, with models that spawn, message, wait and stop at random.
import assert from "node:assert/strict";
import type { AgentRecord } from "../../kits/agents/records.ts";
import type { ToolRequest } from "../../machines/protocol/tools.ts";
import { flush } from "../support/manual-clock.ts";
import { Random } from "../support/random.ts";
import { SETTINGS, SimulatedKit } from "./agents-kit.ts";
import type { Counts } from "./simulate.ts";
import { SimulatedWorld } from "./world.ts";

const ROOT = "root";
const STEPS = 900;

class TreeSimulation {
  readonly #random: Random;
  readonly #world: SimulatedWorld;
  readonly #counts: Counts;
  #kit!: SimulatedKit;
  #diskWasFull = false;
  readonly #records = new Map<string, AgentRecord>();
  /** By task, the agent of each report in the store. */
  readonly #written = new Map<string, string>();
  /** The same, of every task that has ended with a report. */
  readonly #reported = new Map<string, string>();

  constructor(seed: number, counts: Counts) {
    this.#random = new Random(seed);
    this.#counts = counts;
    const world = (this.#world = new SimulatedWorld(this.#random));
    world.kitsFor = (life) =>
      (this.#kit = new SimulatedKit(world, life, (key, value) => this.#stored(key, value))).hooks;
    world.agent.nextCall = () => this.#nextCall();
    world.startHost();
  }

  async run(): Promise<void> {
    const [random, world] = [this.#random, this.#world];
    await this.#tell("threads", "start", { id: ROOT, cwd: "/project", text: "Begin" });
    const faultiness = random.pick([0, 0.003, 0.01]);
    for (let step = 0; step < STEPS; step++) {
      if (random.chance(faultiness)) this.#act(this.#faults());
      else if (random.chance(0.02)) this.#act(this.#wishes());
      else if (random.chance(0.05)) this.#repair();
      else if (!this.#work()) world.clock.fireNext(6000);
      await this.#settleStep();
    }

    world.agent.calm = true;
    if (world.host) world.host.life.fuse = Infinity;
    this.#repair();
    if (random.chance(0.3)) await this.#assertStopEndsAll();
    // The user sees only the thread at the top.
    await this.#goOn(() => [ROOT]);
    for (const { name, open } of this.#records.values()) assert(!open, `${name} never ends.`);
    await this.#goOn(() => [ROOT, ...this.#records.keys()]);
    this.#assertAllReported();
    assert.equal(world.host!.core.loaded.slots.taken, 0, "A run slot was not given back.");
    const keys = world.database.all<{ key: string }>("SELECT key FROM kit_values WHERE key NOT LIKE 'agent/%'");
    // A full disk may keep the mark from being cleared, which only starts the kit once more.
    const left = keys.filter(({ key }) => key !== "open-work" || !this.#diskWasFull);
    assert.deepEqual(left, [], "The kit still has work open.");
  }

  close(): void {
    this.#kit.end();
    this.#world.database.close();
  }

  #count(what: string): void {
    this.#counts.set(what, (this.#counts.get(what) ?? 0) + 1);
  }

  #stored(key: string, value: string | undefined): void {
    const [kind, id] = key.split("/") as [string, string];
    if (kind === "report" && value) this.#written.set(id, JSON.parse(value).agent);
    else if (kind === "report") this.#written.delete(id);
    else if (kind === "agent") this.#recordStored(id, value);
    // On a full disk, a task that the agent began by itself is followed without being stored as open.
    for (const [task, agent] of this.#written)
      if (this.#records.get(agent)?.open?.id !== task) this.#reported.set(task, agent);
  }

  #recordStored(id: string, value: string | undefined): void {
    const [before, now] = [this.#records.get(id), value && (JSON.parse(value) as AgentRecord)];
    if (!now) return void this.#records.delete(id);
    this.#records.set(id, now);
    const task = before?.open?.id;
    if (task === undefined || now.open) return;
    this.#count(`agent ${now.ending?.kind}`);
    if (this.#written.has(task)) return;
    if (now.ending?.kind !== "stopped" && this.#world.prompts().some((prompt) => prompt.id === task))
      this.#world.surprises.push(`${now.name} has ended a task unheard.`);
  }

  #nextCall(): ToolRequest | undefined {
    const [random, agent] = [this.#random, this.#world.agent];
    if (agent.calm || random.chance(0.3)) return undefined;
    const name = random.pick([{ name: "nobody" }, ...[...this.#records.values()].slice(-3)]).name;
    const spawn = ["spawn", { name: agent.name("agent"), task: "Work" }] as const;
    const [tool, input] = random.pick([
      spawn,
      spawn,
      spawn,
      ["wait", {}],
      ["wait", { any: true }],
      ["message", { name, text: "More" }],
      random.chance(0.3) ? ["stop", { name }] : ["wait", { seconds: 1 }],
    ] as const);
    return { name: tool, action: "other", input: JSON.stringify(input) };
  }

  async #tell(path: string, type: string, payload: object = {}): Promise<unknown> {
    const actor = await this.#world.host?.core.directory(path);
    return actor?.handlers[type]!(payload, { id: crypto.randomUUID() });
  }

  #wish(thread: string, type: string, payload?: object): true {
    this.#tell(`thread/${thread}`, type, payload).catch(() => {});
    return true;
  }

  #answerAtRoot(): boolean {
    const [question] = this.#world.host?.core.loaded.get(ROOT)?.viewer.view.questions ?? [];
    if (question?.relayed) this.#count("relayed answer");
    return question !== undefined && this.#wish(ROOT, "answer", { question: question.id, answer: true });
  }

  #act(actions: Record<string, () => unknown>): void {
    const [name, action] = this.#random.pick(Object.entries(actions));
    if (action()) this.#count(name);
  }

  #faults(): Record<string, () => unknown> {
    const [world, random] = [this.#world, this.#random];
    const crash = () => world.host && (world.host.life.fuse = random.below(12)) >= 0;
    return {
      "worker death": () => world.agent.sessions.size > 0 && (random.pick([...world.agent.sessions]).die(), true),
      "full disk": () => (this.#diskWasFull = world.diskFull = true),
      crash,
      "another crash": crash,
    };
  }

  #wishes(): Record<string, () => unknown> {
    const idle = this.#world.host?.core.loaded.get(ROOT)?.resting ?? true;
    return {
      prompt: () => idle && this.#wish(ROOT, "prompt", { text: "Go on" }),
      resume: () => this.#wish(ROOT, "resume"),
      answer: () => this.#answerAtRoot(),
      "another answer": () => this.#answerAtRoot(),
      stop: () => this.#random.chance(0.3) && this.#wish(this.#random.pick([ROOT, ...this.#records.keys()]), "stop"),
    };
  }

  #repair(): void {
    this.#world.diskFull = false;
    if (!this.#world.host) this.#world.startHost();
  }

  #work(): boolean {
    const { deliveries } = this.#kit;
    const steps = [
      ...(deliveries.length > 0 ? Array(4).fill(() => deliveries.shift()!()) : []),
      ...[...this.#world.agent.sessions].filter(({ busy }) => busy).map((session) => () => session.step()),
    ];
    if (steps.length > 0) this.#random.pick(steps)();
    return steps.length > 0;
  }

  async #settleStep(): Promise<void> {
    await flush();
    if (this.#world.host?.life.dead) {
      this.#kit.end();
      this.#world.crash();
    }
    if (!this.#world.host) this.#kit.deliveries.length = 0;
    if (this.#world.surprises.length > 0) assert.deepEqual(this.#world.surprises, []);
  }

  async #runToRest(): Promise<void> {
    await this.#settleStep();
    for (let steps = 0; this.#work() || this.#world.clock.fireNext(6000); steps++) {
      assert(steps < 20_000, "The tree never comes to rest.");
      await this.#settleStep();
    }
  }

  /** Answers and resumes until that changes nothing more. */
  async #goOn(threads: () => string[]): Promise<void> {
    const progress = () => [...this.#world.agent.journals.values()].flat().length;
    for (let before = -1; before !== progress();) {
      before = progress();
      for (const thread of threads()) this.#wish(thread, "resume");
      do await this.#runToRest();
      while (this.#answerAtRoot());
    }
  }

  async #assertStopEndsAll(): Promise<void> {
    const { loaded } = this.#world.host!.core;
    const open = [...this.#records.values()].filter((record) => record.open).length;
    this.#wish(ROOT, "stop");
    await this.#runToRest();
    for (const { id, name, open: left } of this.#records.values())
      assert(!left && (loaded.get(id)?.resting ?? true), `${name} outlives its parent's stop.`);
    // Its own runtime may have begun a turn since, and ask in that.
    assert.deepEqual(
      loaded.get(ROOT)!.viewer.view.questions.filter(({ relayed }) => relayed),
      [],
    );
    if (open > 0) this.#count("stopped tree");
  }

  #assertAllReported(): void {
    for (const { id, parent, name } of this.#records.values()) {
      const depth = this.#kit.trees!.lineOf(id).length - 1;
      assert(depth > 0, `${name} is stored, and in no tree.`);
      assert(depth <= SETTINGS.maxDepth, `${name} is too deep.`);
      this.#count(`agent at depth ${depth}`);
      const told = this.#world
        .journalOf(parent)
        .flatMap(({ kind, text }) => Array(text.split(`<report agent="${name}"`).length - 1).fill(kind));
      const reported = [...this.#reported.values()].filter((agent) => agent === id).length;
      assert.equal(told.length, reported, `${name} made ${reported} reports, and its parent has ${told.length}.`);
      for (const kind of told) this.#count(`report as ${kind === "tool" ? "a result" : "a prompt"}`);
    }
  }
}

/** Runs one seed. A failure names it. */
export async function simulateTrees(seed: number, counts: Counts = new Map()): Promise<void> {
  // The store orders by id, so ids too must follow from the seed.
  let made = 0;
  crypto.randomUUID = () => `0-0-0-0-${`${made++}`.padStart(12, "0")}`;
  const simulation = new TreeSimulation(seed, counts);
  try {
    await simulation.run();
  } catch (cause) {
    throw new Error(`Seed ${seed} fails for trees (npm run simulate -- 1 ${seed}): ${(cause as Error).message}`, {
      cause,
    });
  } finally {
    Reflect.deleteProperty(crypto, "randomUUID");
  }
  simulation.close();
}
