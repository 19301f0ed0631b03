import { Jobs } from "../../../actors/host/jobs/jobs.ts";
import { KitRecords } from "../../../actors/host/platform/records.ts";
import type { Database } from "../../../actors/host/store/database.ts";
import { Receipts } from "../../../actors/host/store/receipts.ts";
import { type HostPart, KitStore } from "../../../actors/kit/kit-host.ts";
import { JobRunner } from "../../../actors/kit/kit-jobs.ts";
import { actors, jobKinds, observers, turnHooks } from "../../../actors/kit/slots.ts";
import triggersPart from "../../../kits/triggers/host.ts";
import { Registry } from "../../../machines/kit/registry.ts";
import { runStep, type StepCall } from "../../../machines/protocol/job.ts";
import type { ObservedEvent, TurnStart } from "../../../machines/protocol/kit-part.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { Life } from "../life.ts";
import { type Destination, Link } from "./link.ts";
import { SimulatedThreads } from "./threads.ts";
import type { World } from "./world.ts";

interface RunningKit {
  readonly link: Link;
  readonly jobs: JobRunner;
  readonly started: Promise<Registry>;
}

/** One life of the host: the real jobs and store, the real Triggers kit, and the source's kit. */
export class SimulatedHost {
  readonly world: World;
  readonly life: Life;
  readonly database: Database;
  readonly threads: SimulatedThreads;
  /** The user's link. */
  readonly client = new Link(this.#destinationFor("client"));
  /** Each queue keeps its order, and the simulation chooses which goes next. */
  readonly queues: (() => void)[][] = [this.client.steps];
  readonly #turnSteps: (() => void)[] = [];
  readonly #kits = new Map<string, RunningKit>();
  readonly #jobs: Jobs;
  readonly #ended = new AbortController();

  constructor(world: World) {
    this.world = world;
    this.life = new Life(world);
    this.database = this.life.database;
    this.threads = new SimulatedThreads(this);
    this.queues.push(this.#turnSteps);
    const runJobStep = (kit: string, call: StepCall) =>
      this.#inKit(kit, async (registry) => runStep(await registry.read(jobKinds)[0]!(), call));
    const deps = {
      database: this.database,
      clock: this.life.clock,
      kits: { runJobStep },
      otherHosts: { publish() {}, read: () => [] },
      inspect() {},
      logError: (_: string, error: unknown) => this.failed(error),
    };
    this.#jobs = new Jobs({ world: deps as never, workingThreads: () => [], addNotice: async () => {}, released() {} });
  }

  /** In the order of the real host's start. */
  start(): void {
    this.#startKit("tau.triggers", triggersPart);
    this.#startKit(this.world.source.kit, this.world.source.hostPart);
    this.threads.recover();
    this.keepHouse();
  }

  /** What the real host does as it starts, and each hour. */
  keepHouse(): void {
    this.#jobs.resume();
    Promise.try(() => new Receipts(this.database, this.life.clock, () => {}).prune()).catch(this.failed);
  }

  end(): void {
    this.life.end();
    this.#ended.abort();
    this.#jobs.dispose();
  }

  /** Nothing goes wrong in a host that has not crashed. */
  readonly failed = (error: unknown): undefined => {
    if (!this.life.dead) this.world.surprises.push(error);
  };

  step(): Promise<void> {
    return new Promise((resolve) => this.#turnSteps.push(resolve));
  }

  beginTurn(start: TurnStart, kitOptions: Record<string, unknown> | undefined): Promise<unknown> {
    const options = kitOptions?.[this.world.source.kit];
    return this.#inSource((registry) => registry.read(turnHooks)[0]?.begin({ ...start, options }));
  }

  endTurn(thread: string): Promise<unknown> {
    return this.#inSource((registry) => registry.read(turnHooks)[0]?.end(thread));
  }

  notify(observed: ObservedEvent): void {
    void this.#inSource((registry) => registry.read(observers)[0]?.(observed));
  }

  #inSource(work: (registry: Registry) => unknown): Promise<unknown> {
    return this.#inKit(this.world.source.kit, work).catch(this.failed);
  }

  #inKit<Result>(id: string, work: (registry: Registry) => Result | Promise<Result>): Promise<Result> {
    const { link, started } = this.#kits.get(id)!;
    return link.call(() => started.then(work));
  }

  #startKit(id: string, hostPart: HostPart): void {
    const link = new Link(this.#destinationFor(id));
    const jobs = new JobRunner(link);
    const host = {
      peer: link,
      store: new KitStore(link),
      jobs,
      clock: this.life.clock,
      logged: (message: string) => (error: unknown) => this.failed(new Error(message, { cause: error })),
      inspect() {},
      signal: this.#ended.signal,
    };
    const registry = new Registry();
    const started = Promise.try(hostPart, host).then((contributions) => (registry.add(id, contributions), registry));
    this.#kits.set(id, { link, jobs, started });
    this.queues.push(link.steps);
  }

  #destinationFor(kit: string): Destination {
    return {
      handle: (path, type, payload, id) => {
        const [kind, name = ""] = path.split("/");
        if (kind === "services") return this.#serve(kit, type, payload);
        if (kind !== "kit") return this.threads.handle(name, type, payload, id);
        if (!this.#kits.has(name)) throw new Refusal("not-found", `The kit ${name} is turned off.`);
        return this.#kits.get(name)!.started.then((registry) => {
          const { protocol, handlers } = registry.read(actors)[0]!("")!;
          return handlers[type]!(Refusal.unlessValid(protocol.messages[type]!.payload, payload, type), { id });
        });
      },
      listen: (path, listener) => {
        const thread = this.threads.at(path.slice("thread/".length));
        const changed = (): void => listener(thread.view);
        thread.listeners.add(changed);
        changed();
        return () => thread.listeners.delete(changed);
      },
    };
  }

  #serve(kit: string, type: string, payload: any): unknown {
    const records = new KitRecords(this.database);
    switch (type) {
      case "stored":
        return records.value(kit, payload.key);
      case "stored-under":
        return records.valuesUnder(kit, payload.prefix);
      case "store":
        return records.store(kit, payload.key, payload.value);
      case "set-status":
        return this.threads.at(payload.thread).ledger.setStatus(kit, payload.name, payload.status);
      case "run-job":
        return this.#jobs.run({ ...payload, id: `${kit} ${payload.id}`, kit }, () =>
          this.#inKit(kit, () => this.#kits.get(kit)!.jobs.plan(payload.id)),
        );
      case "settings-of":
        return {};
      case "is-trusted":
        return false;
      case "resolve-folder":
        return payload.path;
    }
    throw new Error(`The simulated host does not know the message ${type}.`);
  }
}
