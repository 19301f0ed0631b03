import { modelsOf, Refusal } from "tau/kit";
import { actors, Folder, type HostPart, serve, services } from "tau/kit/host";
import { counter, type Row, usage } from "./protocol.ts";

export default (({ peer, logged }) => {
  const served = serve(usage.protocol, {
    async report(period) {
      const [counted, others] = await Promise.all([
        peer.ask(counter, "count", period),
        peer.ask(services, "spending", { since: period.since }),
      ]);
      const days = new Intl.DateTimeFormat("sv", { timeZone: period.timeZone, dateStyle: "short" });
      const all = [
        ...counted.rows.map((row) => ({ ...row, runtime: "pi" })),
        ...others.map((row) => ({ ...row, day: days.format(row.at) })),
      ];
      const rows: Row[] = [];
      for (const [runtime, ofRuntime] of Map.groupBy(all, (row) => row.runtime)) {
        // The catalog says what a subscription covers. A runtime that is gone has none.
        await peer
          .ask(modelsOf(runtime), "refresh", {})
          .catch(Refusal.ignore("not-found"))
          .catch(logged("A runtime's models could not be listed"));
        for (const [cwd, own] of Map.groupBy(ofRuntime, (row) => row.cwd)) {
          const costs = await peer.ask(services, "costs", { cwd, runtime, rows: own });
          const project = Folder.projectOf(cwd);
          for (const [at, { day, model }] of own.entries()) {
            const { cost = 0, covered = 0, tokens = 0 } = costs[at] ?? {};
            rows.push({ day, cwd: project, model, cost, covered, tokens });
          }
        }
      }
      return { rows, unreadable: counted.unreadable };
    },
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
