import { type Clock, type Contribution, ignoreRefusal } from "tau/kit";
import { actors, type Call, defineTool, type HostPart, observers, OPEN_WORK, serve } from "tau/kit/host";
import * as z from "zod/mini";
import { Feeds } from "./feeds.ts";
import type { Forest } from "./forest.ts";
import { agents, TREE, treeProtocol } from "./protocol.ts";
import { type InputOf, type ToolName, TOOLS } from "./tools.ts";

const clock: Clock = {
  now: () => Date.now(),
  setTimeout: (run, ms) => setTimeout(run, ms),
  clearTimeout: (timer) => clearTimeout(timer as NodeJS.Timeout),
};

export default (async ({ peer, store, signal, logged }) => {
  const feeds = new Feeds();
  let loading: Promise<Forest> | undefined;
  const load = async (): Promise<Forest> => {
    const loaded = await (await import("./forest.ts")).Forest.load({ peer, store, clock, signal, logged });
    feeds.follow(loaded);
    return loaded;
  };
  const forest = (): Promise<Forest> =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
  if (await store.read(OPEN_WORK, z.boolean())) await forest();

  // Each counts as reading, since a child has no more access than its parent.
  const tool = <Name extends ToolName>(name: Name): Contribution =>
    defineTool<unknown>({
      ...TOOLS[name],
      name: `agent_${name}`,
      readOnly: true,
      waits: name === "wait",
      async run(call) {
        const [loaded, { CALLS }] = await Promise.all([forest(), import("./calls.ts")]);
        return CALLS[name](loaded, call as Call<InputOf<Name>>);
      },
    });
  const served = serve(
    agents.protocol,
    {
      // A paired device may stop one on another machine too, as it may stop the parent.
      stop: async ({ agent }) => (await forest()).hear({ type: "stop-asked", thread: agent }),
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
    observers.of(async (happening) => {
      // If this fails, the host asks again.
      if (happening.type === "thread-deleted") return (await forest()).hear(happening);
      // While no agent has a task, only this can concern one.
      const concerns = happening.type === "child-turn-started";
      // A failure here is one thread's, and must not stop the kit for all.
      await (concerns ? forest() : loading)
        ?.then((loaded) => loaded.hear(happening))
        .catch(ignoreRefusal("not-found", "disconnected"))
        .catch(logged(`The sub-agents could not follow ${happening.type}`));
    }),
    actors.of((path) => {
      if (path === "") return served;
      if (!path.startsWith(TREE)) return undefined;
      forest().catch(logged("The sub-agents could not be loaded"));
      return serve(treeProtocol, {}, feeds.treeOf(path.slice(TREE.length)));
    }),
  ];
}) satisfies HostPart;
