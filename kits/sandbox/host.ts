import { doctorProtocol } from "tau/kit";
import { actors, Folder, gates, type HostPart, observers, sandboxes, serve, services, turnHooks } from "tau/kit/host";
import { realPathOf } from "../access/api.ts";
import { outsideTool } from "./outside-tool.ts";
import { Placeholders } from "./placeholders.ts";
import { probe } from "./probe.ts";
import { sandbox } from "./protocol.ts";
import { BlockedReports } from "./reports.ts";
import { Sandboxes } from "./sandboxes.ts";
import { ThreadFolders } from "./thread-folders.ts";

export default (async (host) => {
  const { peer, store, logged } = host;
  const placeholders = new Placeholders(host);
  const [{ state, built }] = await Promise.all([peer.ask(services, "folders", {}), placeholders.recover()]);
  const reports = new BlockedReports(store);
  const all = new Sandboxes(host, { placeholders, reports, built, state: realPathOf(state) });
  const endTurn = (thread: string): Promise<void> =>
    all.endTurn(thread).catch(logged("What the sandbox blocked could not be noted"));

  const served = serve(sandbox.protocol, {
    status: async () => ({ problem: await probe(host, built) }),
    blocked: ({ thread, at }) => reports.at(thread, at),
  });
  const doctor = serve(doctorProtocol, {
    async examine() {
      const remedy = await probe(host, built);
      return [
        {
          subject: "Sandbox",
          ...(remedy
            ? { level: "warning" as const, text: "cannot start", remedy }
            : { level: "ok" as const, text: "starts" }),
        },
      ];
    },
  });
  return [
    actors.of((path) => (path === "doctor" ? doctor : served)),
    sandboxes.of((request) => all.open(request)),
    gates.of({ check: (call) => (call.access === "sandbox" ? all.check(call) : undefined) }),
    outsideTool(peer),
    turnHooks.of({ begin: () => Promise.resolve(), end: endTurn }),
    observers.of(async (event) => {
      // A turn that fails before its hooks have begun does not run `end`.
      if (event.type === "turn-ended") await endTurn(event.thread);
      if (event.type === "runtime-closed") all.runtimeClosed(event.thread);
      if (event.type === "thread-trashed") all.close(event.thread);
      if (event.type !== "thread-deleted") return;
      all.close(event.thread);
      await reports.erase(event.thread);
      await Folder.remove(new ThreadFolders(state, event.thread).root);
    }),
  ];
}) satisfies HostPart;
