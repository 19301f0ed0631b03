import { races, Refusal } from "tau/kit";
import { actors, type HostPart, observers, serve, services } from "tau/kit/host";
import { raceOfThread, STORED } from "./protocol.ts";
import type { Races } from "./races.ts";

export default (async (host) => {
  let loaded: Races | undefined;
  let loading: Promise<Races> | undefined;
  const load = (): Promise<Races> =>
    (loading ??= import("./races.ts").then(async ({ Races }) => (loaded = await Races.open(host))));
  // A race goes on with no page open, but a host without races loads none of their code.
  if ((await host.peer.ask(services, "stored-under", { prefix: STORED })).length > 0) await load();

  const all = serve(races.protocol, {
    async start(start, { caller }) {
      if (start.machine !== undefined && caller?.access !== "owner")
        throw new Refusal("forbidden", "Only the host's owner can race on other machines.");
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
    observers.of((happening) => {
      if (happening.type === "device-revoked")
        void loading?.then(
          (open) => open.revoke(happening.device),
          () => {},
        );
      if (happening.type === "turn-ended")
        loaded?.find(raceOfThread(happening.thread) ?? "")?.turnEnded(happening.thread);
    }),
  ];
}) satisfies HostPart;
