import { actors, type HostPart, observers, serve, services, variables } from "tau/kit/host";
import { readScripts } from "./launch.ts";
import { PortBlocks } from "./port-blocks.ts";
import { Processes } from "./processes.ts";
import { logProtocol, servers } from "./protocol.ts";
import { serverTools } from "./tools.ts";

/** The delays keep a look at the system away from the end of a reply, and rare during a busy turn. */
const LOOK_AFTER_MS: Record<string, number> = { "turn-ended": 200, "runtime-closed": 200, "tool-ended": 1500 };

export default (async (host) => {
  const { peer, store } = host;
  const blocks = new PortBlocks(store);
  const processes = new Processes(host, blocks);
  await processes.load();
  const real = (path: string): Promise<string> => peer.ask(services, "resolve-folder", { path });

  const served = serve(
    servers.protocol,
    {
      scripts: async ({ cwd }) => readScripts(peer, await real(cwd)),
      async list({ cwd }) {
        const folder = cwd === undefined ? undefined : await real(cwd);
        return (await processes.look()).filter((info) => folder === undefined || info.cwd === folder);
      },
      start: async ({ cwd, name, ...how }) => (await processes.start(await real(cwd), name, how)).id,
      "await-start": ({ id }) => processes.server(id).awaitStart(),
      stop: ({ id }) => processes.stop(id),
      dismiss: ({ id }) => processes.dismiss(id),
      resume: ({ cwd }) => processes.resume(cwd),
    },
    processes.feed,
  );

  return [
    variables.of(async (cwd) => ({ TAU_PORT: String(await blocks.firstPortOf(cwd)) })),
    ...serverTools(peer, processes),
    observers.of((observed) => {
      if (observed.type === "host-stopping") return processes.shutDown();
      const delay = LOOK_AFTER_MS[observed.type];
      if (delay !== undefined) processes.lookWithin(delay);
      return observed.type === "thread-deleted" && processes.threadsGone(new Set([observed.thread]));
    }),
    actors.of((path) =>
      path.startsWith("log/") ? serve(logProtocol, {}, processes.logOf(path.slice("log/".length))) : served,
    ),
  ];
}) satisfies HostPart;
