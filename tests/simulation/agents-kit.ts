import type { KitHooks } from "../../actors/host/platform/hooks.ts";
import { KitRecords } from "../../actors/host/platform/records.ts";
import { KitStore } from "../../actors/kit/kit-host.ts";
import { CALLS } from "../../kits/agents/calls.ts";
import { AgentTrees } from "../../kits/agents/trees.ts";
import { services } from "../../machines/protocol/kit-services.ts";
import { memoryChannels } from "../../transports/memory.ts";
import { pair } from "../../transports/pair.ts";
import { serve } from "../../transports/served.ts";
import type { Life } from "./life.ts";
import type { SimulatedWorld } from "./world.ts";

export const SETTINGS = { maxDepth: 2, maxAgents: 4 };

/** The real Agents kit for one life of the host, behind a link whose every packet is a step of the simulation. */
export class SimulatedKit {
  readonly deliveries: (() => void)[] = [];
  readonly hooks: KitHooks;
  trees: AgentTrees | undefined;
  readonly #life = new AbortController();

  constructor(world: SimulatedWorld, life: Life, stored: (key: string, value: string | undefined) => void) {
    const records = new KitRecords(life.database);
    const served = serve(services.protocol, {
      settings: () => SETTINGS,
      policy: () => ({ network: "any" }),
      "stored-under": ({ prefix }) => records.valuesUnder("agents", prefix),
      store: ({ key, value }) => (records.store("agents", key, value), stored(key, value)),
    } as never);
    const [near, far] = memoryChannels((deliver) => this.deliveries.push(deliver));
    const quiet = { failed: () => {}, closed: () => {} };
    pair(far, {
      ...quiet,
      directory: async (path) => (path === services.path ? served : world.host!.core.directory(path)),
    });
    const peer = pair(near, { ...quiet, directory: () => served });
    // The simulation fails writes and cuts links on purpose.
    const logged = () => () => undefined;
    const options = {
      peer,
      logged,
      inspect() {},
      store: new KitStore(peer),
      clock: life.clock,
      signal: this.#life.signal,
    };
    let loading: Promise<AgentTrees> | undefined;
    const load = () =>
      (loading ??= AgentTrees.load(options).then(
        (trees) => (this.trees = trees),
        (error) => ((loading = undefined), Promise.reject(error)),
      ));
    const inOrder = <Result>(work: (trees: AgentTrees) => Promise<Result>) =>
      new Promise<void>((arrived) => this.deliveries.push(arrived)).then(load).then(work);
    inOrder(async () => {}).catch(() => {});

    this.hooks = {
      additionsFor: async () => ({ tools: [], piParts: [], policy: { network: "any" } }),
      gate: async () => undefined,
      runJobStep: () => Promise.reject(new Error("The Agents kit has no jobs.")),
      notifyObservers: (observed) => void inOrder((trees) => trees.hear(observed)).catch(() => {}),
      callTool(call, { signal, withoutSlot }) {
        const run = () =>
          inOrder<string>((trees) => CALLS[call.name](trees, { ...call, input: JSON.parse(call.input), signal }));
        return (call.name === "wait" ? withoutSlot(run) : run()).then(
          (text) => ({ text }),
          (error) => ({ text: String(error), isError: true }),
        );
      },
    };
  }

  end(): void {
    this.#life.abort();
  }
}
