import { join } from "node:path";
import { type Actor, waitFor } from "xstate";
import { createActorWith } from "../../../machines/effects.ts";
import { kitMachine, type PartEvent } from "../../../machines/kit/lifecycle.ts";
import type { Manifest } from "../../../machines/kit/manifest.ts";
import { agentOwner } from "../../../machines/protocol/agent.ts";
import { isDisconnected, messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import type { Served } from "../../../transports/served.ts";
import { buildPackage, dropOtherBuilds } from "./build.ts";
import { contributionProblem } from "./offers.ts";
import { OnDemandPart } from "./on-demand-part.ts";
import type { Package } from "./package.ts";
import type { PartLink } from "./part-link.ts";
import { kitStopped } from "./relay.ts";
import { type KitDependencies, type PartKind, type PartListener, type Running, startPart } from "./start-part.ts";

const ON_DEMAND = ["worker", "window"] as const;

/** A paired device must not gain access to remote hosts through a kit that can reach them. */
function restrictToOwner({ permissions, forDevices = [] }: Manifest, path: string, actor: Served): Served {
  const isOpen = forDevices.some((open) => (open.endsWith("/") ? path.startsWith(open) : path === open));
  if (isOpen || !permissions.includes("machines")) return actor;
  const { messages, feed } = actor.protocol;
  return {
    ...actor,
    protocol: {
      messages: Object.fromEntries(Object.entries(messages).map(([type, one]) => [type, { ...one, access: "owner" }])),
      feed: feed && { ...feed, access: "owner" },
    },
  };
}

type OnDemandKind = (typeof ON_DEMAND)[number];

/** One kit: its package, its machine, and its parts while they run. */
export class Kit {
  readonly actor: Actor<typeof kitMachine>;
  package: Package;
  readonly #deps: KitDependencies;
  readonly #onDemand: Partial<Record<OnDemandKind, OnDemandPart>> = {};
  #host: Running | undefined;
  #spawned = 0;

  constructor(given: Package, deps: KitDependencies) {
    this.package = given;
    this.#deps = deps;
    this.actor = createActorWith(
      kitMachine,
      { build: () => this.#build(), hostPart: (report) => this.#runHostPart(report) },
      { clock: deps.clock },
    );
  }

  /** Where the allowed version is built. A bundled kit is built with Tau. */
  get built(): string | undefined {
    const { origin, manifest, version } = this.package;
    return origin === "bundled" ? undefined : join(this.#deps.builds, manifest.id, version.slice(0, 32));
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
        // It rejects when the kit is removed meanwhile, which ends the loop.
        await Promise.allSettled([waitFor(this.actor, (next) => next !== now)]);
      else return;
    }
  }

  async actorAt(path: string): Promise<Served> {
    await this.settled({ start: true });
    if (this.link && this.#host) return restrictToOwner(this.package.manifest, path, await this.#host.actorAt(path));
    const { reason } = this.actor.getSnapshot().context;
    const { name } = this.package.manifest;
    throw new Refusal(
      "not-found",
      reason
        ? `The extension ${name} has stopped. ${reason}`
        : `The extension ${name} is turned off, or has no host part.`,
    );
  }

  /** Starts a process of the worker part for one agent. It is not sandboxed, since the agent's program cannot be. */
  runAgent(broke: (reason: string) => void, owner: () => Served): Omit<Running, "actorAt"> {
    return this.#run("worker", { broke }, owner);
  }

  async #build(): Promise<void> {
    const { built } = this;
    if (built === undefined) return;
    await buildPackage(this.package, built);
    if (built === this.built) await dropOtherBuilds(built);
  }

  #runHostPart(report: (event: PartEvent) => void): () => void {
    const broke = (reason: string): void => report({ type: "broke", reason });
    const running = (this.#host = this.#run("host", { broke }));
    const { manifest } = this.package;
    running.started.then(
      (offers) => {
        const fault = contributionProblem(offers, manifest);
        if (fault) return broke(fault);
        running.link.offers = offers;
        report({ type: "started" });
      },
      // If the process has died, its exit gives a better reason.
      (error: unknown) => isDisconnected(error) || broke(`It failed to start: ${messageOf(error)}`),
    );
    return () => {
      for (const part of Object.values(this.#onDemand)) part.stop();
      running.stop();
    };
  }

  async #onDemandAt(kind: OnDemandKind, path: string): Promise<Served> {
    if (!this.package.manifest[kind]) throw new Refusal("not-found", `This kit has no ${kind} part.`);
    if (!this.on) throw kitStopped();
    const { clock, windows } = this.#deps;
    this.#onDemand[kind] ??= new OnDemandPart({
      clock,
      endsWhenIdle: kind === "worker",
      findPlace: async () => (kind === "window" ? windows.ensureWindow() : undefined),
      run: (listener) => this.#run(kind, listener),
    });
    return this.#onDemand[kind].actorAt(path);
  }

  #run(kind: PartKind, listener: PartListener, owner?: () => Served): Running {
    const { manifest } = this.package;
    const reachable = this.#deps.directoryFor(manifest.id, manifest.permissions);
    return startPart(this.#deps, {
      kind,
      manifest,
      built: this.built,
      serial: ++this.#spawned,
      drivesAgent: owner !== undefined,
      ...listener,
      directory: (path) => {
        if (owner && path === agentOwner.path) return owner();
        const within = ON_DEMAND.find((other) => path.startsWith(`${other}/`));
        return within ? this.#onDemandAt(within, path.slice(within.length + 1)) : reachable(path);
      },
    });
  }
}
