import { type Contribution, Refusal } from "tau/kit";
import { actors, defineTool, gates, type HostPart, observers, OPEN_WORK, serve } from "tau/kit/host";
import * as z from "zod/mini";
import type { Call } from "../common/host-api.ts";
import { Feeds } from "./feeds.ts";
import { agents, TREE, treeProtocol } from "./protocol.ts";
import { agentRecord, AGENTS } from "./records.ts";
import { refusalOf } from "./tool-limits.ts";
import { type InputOf, type ToolName, TOOLS } from "./tools.ts";
import type { AgentTrees } from "./trees.ts";

export default (async (host) => {
  const { peer, store, logged } = host;
  const feeds = new Feeds();
  let loading: Promise<AgentTrees> | undefined;
  const load = async (): Promise<AgentTrees> => {
    const loaded = await (await import("./trees.ts")).AgentTrees.load(host);
    feeds.follow(loaded);
    return loaded;
  };
  const trees = (): Promise<AgentTrees> =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
  if (await store.read(OPEN_WORK, z.boolean())) await trees();

  // Each tool counts as read-only, since a child has no more access than its parent.
  const tool = <Name extends ToolName>(name: Name): Contribution =>
    defineTool<unknown>({
      ...TOOLS[name],
      name: `agent_${name}`,
      readOnly: true,
      waits: name === "wait",
      async run(call) {
        const [loaded, { CALLS }] = await Promise.all([trees(), import("./calls.ts")]);
        return CALLS[name](loaded, call as Call<InputOf<Name>>);
      },
    });
  const served = serve(
    agents.protocol,
    {
      // A paired device may also stop a child on a remote host, since it may stop the parent.
      stop: async ({ agent }) => (await trees()).hear({ type: "stop-asked", thread: agent }),
      async definitions({ cwd }) {
        const { byName, problems } = await (await import("./definitions.ts")).definitionsIn(peer, cwd);
        const definitions = [...byName.values()].map(({ name, description = "", path }) => ({
          name,
          description,
          path,
        }));
        return { definitions, problems: [...problems] };
      },
    },
    feeds.counts.feed,
  );
  return [
    ...(Object.keys(TOOLS) as ToolName[]).map(tool),
    gates.of({
      check: async (call) => refusalOf((await store.read(AGENTS + call.thread, agentRecord))?.toolLimits ?? [], call),
    }),
    observers.of(async (observed) => {
      // If this fails, the host asks again.
      if (observed.type === "thread-deleted") return (await trees()).hear(observed);
      // While no agent has a task, only this can concern one.
      const concerns = observed.type === "child-turn-started";
      // A failure here is one thread's, and must not stop the kit for all.
      await (concerns ? trees() : loading)
        ?.then((loaded) => loaded.hear(observed))
        .catch(Refusal.ignore("not-found", "disconnected"))
        .catch(logged(`The sub-agents could not follow ${observed.type}`));
    }),
    actors.of((path) => {
      if (path === "") return served;
      if (!path.startsWith(TREE)) return undefined;
      trees().catch(logged("The sub-agents could not be loaded"));
      return serve(treeProtocol, {}, feeds.treeOf(path.slice(TREE.length)));
    }),
  ];
}) satisfies HostPart;
