import assert from "node:assert/strict";
import { AttachmentStore } from "../../actors/host/attachments.ts";
import { type AcceptOptions, acceptClient } from "../../actors/host/client-session.ts";
import { HostCore } from "../../actors/host/core.ts";
import type { KitHooks } from "../../actors/host/platform/hooks.ts";
import { Database } from "../../actors/host/store/database.ts";
import { migrate } from "../../actors/host/store/migrations.ts";
import { defaultSettings, type Settings } from "../../machines/host/settings.ts";
import type { Channel } from "../../transports/channel.ts";
import { memoryChannels } from "../../transports/memory.ts";
import type { Directory } from "../../transports/served.ts";
import { ManualClock } from "../support/manual-clock.ts";
import type { Random } from "../support/random.ts";
import { Life, type Machine } from "./life.ts";
import { Agent } from "./runtime.ts";

export interface Wire {
  readonly deliveries: (() => void)[];
  cut(): void;
}

/** The real host core on a machine that can crash and fill its disk, behind links that can be cut. */
export class SimulatedWorld implements Machine {
  readonly clock = new ManualClock();
  readonly database: Database;
  readonly agent: Agent;
  readonly settings: Settings;
  readonly wires = new Set<Wire>();
  /** What went wrong inside the host that no fault accounts for. */
  readonly surprises: unknown[] = [];
  diskFull = false;
  writes = 0;
  refusedWrites = 0;
  /** Gives each life of the host its kits. */
  kitsFor = (_life: Life): KitHooks => ({
    additionsFor: async () => ({ tools: [], piParts: [], policy: { network: "any" } }),
    gate: async () => undefined,
    callTool: async () => ({ text: "" }),
    notifyObservers: () => {},
    runJobStep: async (kit) => assert.fail(`The simulation has no kit ${kit}.`),
  });
  /** Gives each link its view of the host's addresses. */
  directoryFor = (directory: Directory, _life: Life): Directory => directory;
  host: { life: Life; core: HostCore } | undefined;

  attachments = new AttachmentStore("/nowhere");
  authenticate: AcceptOptions["authenticate"] = () => ({ device: "host", access: "owner" });

  constructor(random: Random, database = new Database(":memory:")) {
    this.database = database;
    migrate(this.database);
    this.agent = new Agent(random, this);
    this.settings = {
      ...defaultSettings(0),
      "threads.maxRunning": 1 + random.below(3),
      "threads.maxIdleRuntimes": random.below(3),
      "threads.continueAfterRestart": random.chance(0.3),
    };
  }

  startHost(fuse = Infinity): void {
    const life = new Life(this);
    life.fuse = fuse;
    const note = (error: unknown): unknown =>
      life.dead || /disk is full/.test(String(error)) || this.surprises.push(error);
    const runtime = this.agent.runtimeFor(life);
    const core = new HostCore({
      world: {
        database: life.database,
        clock: life.clock,
        runtimes: { get: () => runtime, values: () => [runtime], default: "pi", settled: async () => {} },
        settings: () => this.settings,
        attachments: this.attachments,
        isFolder: () => true,
        kitAt: (id) => Promise.reject(new Error(`The simulation has no kit ${id}.`)),
        otherHosts: { publish: () => {}, read: () => [] },
        inspect: () => {},
        kits: this.kitsFor(life),
        connectMcp: () => ({ entry: { url: "", token: "" }, revoke: () => {} }),
        logError: (_, error) => note(error),
      },
      index: { catchUp: async () => {}, search: async () => [] },
      bin: { retentionMs: Infinity, pathOf: String, empty: async () => {} },
      resolveFolder: String,
      escalate: note,
    });
    this.host = { life, core };
    core.start();
  }

  /** The host and its workers end at once, with nothing said to anyone. */
  crash(): void {
    this.host?.life.end();
    this.agent.sessions.clear();
    for (const wire of this.wires) wire.cut();
    this.host?.core.jobs.dispose();
    this.host?.core.loaded.dispose();
    this.host = undefined;
  }

  readonly dial = (): Channel => {
    const deliveries: Wire["deliveries"] = [];
    const [near, far] = memoryChannels((deliver) => deliveries.push(deliver));
    let closed = false;
    const wire: Wire = {
      deliveries,
      cut() {
        // What is on its way is lost. Word of the end still arrives.
        if (!closed) deliveries.length = 0;
        closed = true;
        far.close();
      },
    };
    const closing = (end: Channel): Channel => ({ ...end, close: () => ((closed = true), end.close()) });
    this.wires.add(wire);
    if (this.host) {
      const { life, core } = this.host;
      acceptClient(
        { ...closing(far), send: (packet, written) => life.step() && far.send(packet, written) },
        {
          clock: life.clock,
          directory: this.directoryFor(core.directory, life),
          once: core.receipts.once,
          authenticate: this.authenticate,
          failed: (error) => life.dead || /disk is full|terminated/.test(String(error)) || this.surprises.push(error),
          closed: (fault) => assert.equal(fault, undefined),
        },
      );
    } else wire.cut();
    return {
      ...closing(near),
      listen: (listener) => near.listen({ ...listener, closed: () => (this.wires.delete(wire), listener.closed()) }),
    };
  };

  /** For a check inside a call from the host, which might catch an error. The simulation fails after the step. */
  expect(holds: unknown, fault: string): void {
    if (!holds) this.surprises.push(fault);
  }

  prompts(): { id: string; thread: string; state: string; fate: string | null }[] {
    return this.database.all("SELECT id, thread, state, fate FROM prompts");
  }

  journalOf(thread: string): NonNullable<ReturnType<Agent["journals"]["get"]>> {
    return this.agent.journals.get(this.locatorOf(thread) ?? "") ?? [];
  }

  /** The prompt that opened the turn which the store has as open. */
  turnPromptOf(thread: string): string | null | undefined {
    const sql = "SELECT turn_prompt AS prompt FROM threads WHERE id = ?";
    return this.database.get<{ prompt: string | null }>(sql, thread)?.prompt;
  }

  locatorOf(thread: string): string | undefined {
    return this.database.get<{ journal: string }>("SELECT journal FROM threads WHERE id = ?", thread)?.journal;
  }
}
