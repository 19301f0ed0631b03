import { Refusal, threads } from "tau/kit";
import { actors, type HostPart, observers, serve, services } from "tau/kit/host";
import { listProtocol } from "./protocol.ts";
import type { Launch } from "./shell-protocol.ts";
import { ThreadTerminals } from "./thread-terminals.ts";

export default (({ peer, signal, logged }) => {
  const byThread = new Map<string, ThreadTerminals>();
  const revoked = new Set<string | undefined>();

  const list = peer.watch(threads);
  const closeRemoved = async (): Promise<void> => {
    for (const { id } of await peer.ask(threads, "trashed", {})) byThread.get(id)?.closeAll();
  };
  list.subscribe((event) => {
    if (event?.type === "row-removed") byThread.get(event.id)?.closeAll();
    // A snapshot may stand for a removal that was never sent.
    else if (!event || event.type === "rows-replaced")
      closeRemoved().catch(logged("The terminals of removed threads could not be closed"));
  });
  signal.addEventListener("abort", () => {
    list.close();
    for (const terminals of byThread.values()) terminals.closeAll();
  });

  const launchIn = async (thread: string, path: string, device?: string): Promise<Launch> => {
    const cwd = await peer.ask(services, "resolve-folder", { path });
    const env = await peer.ask(services, "terminal-environment", { cwd });
    if ((await peer.ask(threads, "trashed", {})).some(({ id }) => id === thread))
      throw new Refusal("invalid", "This thread is in the trash. Restore it to open a terminal.");
    if (revoked.has(device)) throw new Refusal("forbidden", "This device has been revoked.");
    return { cwd, env };
  };

  const serveThread = (thread: string): ReturnType<typeof serve> => {
    const terminals = byThread.get(thread) ?? new ThreadTerminals({ peer, logged });
    byThread.set(thread, terminals);
    return serve(
      listProtocol,
      {
        open: async ({ cwd, run, split }, { caller }) =>
          terminals.open({ ...(await launchIn(thread, cwd, caller?.device)), run }, caller?.device, split),
        async ensure({ cwd }, { caller }) {
          const launch = await launchIn(thread, cwd, caller?.device);
          return terminals.list.some((info) => info.cwd === launch.cwd)
            ? undefined
            : terminals.open(launch, caller?.device);
        },
        close: ({ id }) => terminals.running.get(id)?.close(),
        async "draft-left"() {
          if ((await peer.ask(threads, "rows", { ids: [thread] })).length === 0) terminals.closeAll();
        },
      },
      terminals.feed,
    );
  };

  return [
    observers.of((observed) => {
      if (observed.type !== "device-revoked") return;
      revoked.add(observed.device);
      for (const terminals of byThread.values()) terminals.closeOpenedBy(observed.device);
    }),
    actors.of((path) => {
      const [kind, id = ""] = path.split("/");
      if (kind === "thread") return serveThread(id);
      return byThread
        .values()
        .find(({ running }) => running.has(id))
        ?.running.get(id)?.served;
    }),
  ];
}) satisfies HostPart;
