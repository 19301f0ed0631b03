import { actors, type HostPart, observers, OPEN_WORK, serve, services, turnHooks } from "tau/kit/host";
import type { Limits } from "./limits.ts";
import { limits } from "./protocol.ts";
import type { Successors } from "./successors.ts";

export default (async (host) => {
  // A host that has not reached a limit loads none of the rest.
  let loading: Promise<Limits> | undefined;
  const load = (): Promise<Limits> => (loading ??= import("./limits.ts").then(({ Limits }) => Limits.open(host)));
  if ((await host.peer.ask(services, "stored", { key: OPEN_WORK })) !== undefined) await load();
  const turnEnds = async (thread: string, kind: string | undefined): Promise<void> => {
    if (kind === "limited") await (await load()).reached(thread);
    else if (kind !== "interrupted") await (await loading)?.passed(thread);
  };
  const successorsOf = async (thread: string): Promise<Successors> =>
    new (await import("./successors.ts")).Successors(host, thread);
  const served = serve(limits.protocol, {
    "cost-of-successors": async ({ thread }) => (await successorsOf(thread)).cost(),
  });
  return [
    actors.of(() => served),
    turnHooks.of({
      begin: async ({ thread, turn }) =>
        (await loading)?.turnBegins(thread, turn).catch(host.logged("A handover could not be ended")),
      end: (thread, outcome) =>
        turnEnds(thread, outcome?.kind).catch(host.logged("A usage limit could not be handled")),
    }),
    observers.of(async (observed) => {
      if (observed.type === "stop-asked") (await loading)?.stop(observed.thread);
      if (observed.type !== "thread-deleted") return;
      await (await loading)?.write(observed.thread, undefined);
      await (await successorsOf(observed.thread)).forget();
    }),
  ];
}) satisfies HostPart;
