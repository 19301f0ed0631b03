import { Refusal } from "tau/kit";
import { actors, type HostPart, jobKinds, observers, serve, services, turnHooks } from "tau/kit/host";
import { raceOfThread, races, STORED } from "./protocol.ts";
import type { RunningRace } from "./race.ts";
import type { Races } from "./races.ts";

export default (async (host) => {
  let loaded: Races | undefined;
  let loading: Promise<Races> | undefined;
  const load = (): Promise<Races> =>
    (loading ??= import("./races.ts").then(async ({ Races }) => (loaded = await Races.open(host))));
  // A race goes on with no page open, but a host without races loads none of their code.
  if ((await host.peer.ask(services, "stored-under", { prefix: STORED })).length > 0) await load();

  const raceOf = (thread: string): RunningRace | undefined => loaded?.find(raceOfThread(thread) ?? "");
  const all = serve(races.protocol, {
    async start(start, { caller }) {
      if (start.machine !== undefined && caller?.access !== "owner")
        throw new Refusal("forbidden", "Only this computer's owner can race on other machines.");
      return (await load()).start(start, caller?.device);
    },
    list: () => loaded?.list() ?? [],
  });
  return [
    actors.of((path) => {
      const id = path.replace(/^runs\//, "");
      const served = path === "" ? all : loaded?.find(id)?.served;
      if (!served) throw new Refusal("not-found", `There is no race ${id}. It may have expired.`);
      return served;
    }),
    jobKinds.of(async () => (await load()).jobs),
    turnHooks.of({
      begin: async ({ thread }) =>
        raceOf(thread)?.turnBegins(thread).catch(host.logged("An entrant's worktree could not be read")),
      end: async () => {},
    }),
    observers.of(async (observed) => {
      if (observed.type === "device-revoked")
        await loading?.then((open) => open.revoke(observed.device), host.logged("The races could not be loaded"));
      if (observed.type === "turn-ended") raceOf(observed.thread)?.turnEnded(observed.thread);
      if (observed.type === "thread-deleted") await raceOf(observed.thread)?.threadDeleted(observed.thread);
    }),
  ];
}) satisfies HostPart;
