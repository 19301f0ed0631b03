import { join } from "node:path";
import { type Actor, createActor, fromCallback, fromPromise, waitFor } from "xstate";
import { kitMachine, type PartEvent } from "../../../machines/kit/lifecycle.ts";
import { covers } from "../../../machines/kit/permissions.ts";
import { agentOwner } from "../../../machines/protocol/agent.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import { isDisconnected, messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import type { Served } from "../../../transports/served.ts";
import { buildPackage, dropOtherBuilds } from "./build.ts";
import { keptFromDevices } from "./owner-only.ts";
import type { Package } from "./package.ts";
import type { PartLink } from "./part-link.ts";
import { type KitSurroundings, type PartKind, type Running, startPart } from "./start-part.ts";

export interface KitEffects {
  build(): Promise<void>;
  /** Starts the host part. Returns the function that ends it. */
  hostPart(report: (event: PartEvent) => void): () => void;
}

export function createKitActor(effects: KitEffects, clock: Clock): Actor<typeof kitMachine> {
  const machine = kitMachine.provide({
    actors: {
      build: fromPromise(() => effects.build()),
      hostPart: fromCallback(({ sendBack }) => effects.hostPart(sendBack)),
    },
  });
  return createActor(machine, { clock });
}

const WORKER_IDLE_MS = 60_000;
/** A kit's tool with one of these names would pass for the runtime's own. */
const RUNTIME_TOOLS = new Set([
  "read",
  "write",
  "edit",
  "bash",
  "powershell",
  "grep",
  "find",
  "ls",
  "codemode",
  "tool_search",
]);
const OFFER_NEEDS = {
  tools: "tools",
  gates: "gates",
  policy: "policy",
  media: "media",
  observes: "threads:read",
  turnHooks: "threads:write",
  piStamp: "models",
} as const;

/** One kit: its package, its machine, and its parts while they run. */
export class Kit {
  readonly actor: Actor<typeof kitMachine>;
  package: Package;
  readonly #around: KitSurroundings;
  #host: Running | undefined;
  #worker: Running | undefined;
  #window: Running | undefined;
  #spawned = 0;

  constructor(given: Package, around: KitSurroundings) {
    this.package = given;
    this.#around = around;
    this.actor = createKitActor(
      { build: () => this.#build(), hostPart: (report) => this.#runHostPart(report) },
      around.clock,
    );
  }

  /** Where the allowed version is built. A bundled kit is built with Tau. */
  get built(): string | undefined {
    const { origin, manifest, version } = this.package;
    return origin === "bundled" ? undefined : join(this.#around.builds, manifest.id, version.slice(0, 32));
  }

  /** Its code is allowed and built, and has not failed. */
  get on(): boolean {
    const snapshot = this.actor.getSnapshot();
    return snapshot.matches("ready") || snapshot.matches("live");
  }

  /** The host part, if it runs right now. */
  get link(): PartLink | undefined {
    return this.actor.getSnapshot().matches({ live: "running" }) ? this.#host?.link : undefined;
  }

  /** Waits for a build or a start that is under way. With `start`, starts a host part that waits for its first use. */
  async settled({ start }: { start: boolean }): Promise<void> {
    for (let now = this.actor.getSnapshot(); now.status === "active"; now = this.actor.getSnapshot()) {
      if (now.matches("ready") && start && this.package.manifest.host) this.actor.send({ type: "needed" });
      else if (now.matches("building") || now.matches({ live: "starting" }))
        await waitFor(this.actor, (next) => next !== now).catch(() => {});
      else return;
    }
  }

  async actorAt(path: string): Promise<Served> {
    await this.settled({ start: true });
    if (this.link && this.#host) return keptFromDevices(this.package.manifest, path, await this.#host.actorAt(path));
    const { reason } = this.actor.getSnapshot().context;
    const { name } = this.package.manifest;
    throw new Refusal(
      "not-found",
      reason ? `The kit ${name} has stopped. ${reason}` : `The kit ${name} is not on, or has no host part.`,
    );
  }

  /** A process of the worker part for one agent alone. It is not contained, since the agent's program could not be. */
  runAgent(broke: (reason: string) => void, owner: () => Served): Omit<Running, "actorAt"> {
    return this.#run("worker", broke, owner);
  }

  async #build(): Promise<void> {
    const { built } = this;
    if (built === undefined) return;
    await buildPackage(this.package, built);
    if (built === this.built) await dropOtherBuilds(built);
  }

  #runHostPart(report: (event: PartEvent) => void): () => void {
    const broke = (reason: string): void => report({ type: "broke", reason });
    const running = (this.#host = this.#run("host", broke));
    const { permissions, lazy } = this.package.manifest;
    running.started.then(
      (offers) => {
        const offered = { ...offers, tools: offers.tools.length > 0 };
        const needed = Object.entries(OFFER_NEEDS).flatMap(([offer, needs]) =>
          offered[offer as keyof typeof OFFER_NEEDS] ? needs : [],
        );
        const lacking = needed.find((needs) => !covers(permissions, needs));
        if (lacking) return broke(`Its manifest does not ask for the permission "${lacking}", which it needs.`);
        const isAwaited = Object.keys(OFFER_NEEDS).some(
          (offer) => offer !== "observes" && offered[offer as keyof typeof OFFER_NEEDS],
        );
        if (lazy && isAwaited) return broke('A host part that is "lazy" can offer only actors and observers.');
        const reserved = offers.tools.find(({ name }) => RUNTIME_TOOLS.has(name));
        if (reserved) return broke(`The tool name ${reserved.name} is the runtime's own.`);
        running.link.offers = offers;
        report({ type: "started" });
      },
      // A process that has died says more in its own way.
      (error: unknown) => isDisconnected(error) || broke(`It threw as it started: ${messageOf(error)}`),
    );
    return () => {
      this.#worker?.stop();
      this.#window?.stop();
      running.stop();
    };
  }

  /** A worker starts on demand, and ends once it has been left alone for a while. Its failure is only that of its askers. */
  async #workerAt(path: string): Promise<Served> {
    if (!this.package.manifest.worker) throw new Refusal("not-found", "This kit has no worker part.");
    if (!this.#worker) {
      const started = this.#run("worker", () => worker.stop());
      const idle = setInterval(() => started.link.busy || worker.stop(), WORKER_IDLE_MS).unref();
      const worker: Running = {
        ...started,
        stop: () => {
          clearInterval(idle);
          if (this.#worker === worker) this.#worker = undefined;
          started.stop();
        },
      };
      worker.started.catch(() => worker.stop());
      this.#worker = worker;
    }
    const { started, actorAt } = this.#worker;
    await started;
    return actorAt(path);
  }

  /** A window part starts on demand, and lasts as long as its kit and its window. */
  async #windowAt(path: string): Promise<Served> {
    if (!this.package.manifest.window) throw new Refusal("not-found", "This kit has no window part.");
    const host = this.#host;
    if (!this.#window) await this.#around.windows.summon();
    if (host !== this.#host || !this.on) throw new Refusal("disconnected", "The kit has stopped.");
    if (!this.#window) {
      const running: Running = this.#run("window", () => this.#window === running && (this.#window = undefined));
      running.started.catch(() => running.stop());
      this.#window = running;
    }
    const { started, actorAt } = this.#window;
    await started;
    return actorAt(path);
  }

  #run(kind: PartKind, broke: (reason: string) => void, owner?: () => Served): Running {
    const { manifest } = this.package;
    const reachable = this.#around.directoryFor(manifest.id, manifest.permissions);
    return startPart(this.#around, {
      kind,
      manifest,
      built: this.built,
      serial: ++this.#spawned,
      drivesAgent: owner !== undefined,
      broke,
      directory: (path) => {
        if (owner && path === agentOwner.path) return owner();
        if (path.startsWith("window/")) return this.#windowAt(path.slice("window/".length));
        return path.startsWith("worker/") ? this.#workerAt(path.slice("worker/".length)) : reachable(path);
      },
    });
  }
}
