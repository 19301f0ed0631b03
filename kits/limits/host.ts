import { type HostPart, observers, OPEN_WORK, services, turnHooks } from "tau/kit/host";
import type { Limits } from "./limits.ts";

export default (async (host) => {
  // A host that has not reached a limit loads none of the rest.
  let loading: Promise<Limits> | undefined;
  const load = (): Promise<Limits> => (loading ??= import("./limits.ts").then(({ Limits }) => Limits.open(host)));
  if ((await host.peer.ask(services, "stored", { key: OPEN_WORK })) !== undefined) await load();
  const turnEnds = async (thread: string, kind: string | undefined): Promise<void> => {
    if (kind === "limited") await (await load()).reached(thread);
    else if (kind !== "interrupted") await (await loading)?.passed(thread);
  };
  return [
    turnHooks.of({
      begin: async () => {},
      end: (thread, outcome) =>
        turnEnds(thread, outcome?.kind).catch(host.logged("A usage limit could not be handled")),
    }),
    observers.of(async (observed) => {
      if (observed.type === "stop-asked") (await loading)?.stop(observed.thread);
      if (observed.type === "thread-deleted") await (await loading)?.write(observed.thread, undefined);
    }),
  ];
}) satisfies HostPart;
