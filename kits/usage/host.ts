import { modelsOf, Refusal, Usage } from "tau/kit";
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
        // A runtime that is gone has no catalog.
        const listed = await peer
          .ask(modelsOf(runtime), "refresh", {})
          .catch(Refusal.ignore("not-found"))
          .catch(logged("A runtime's models could not be listed"));
        for (const [cwd, own] of Map.groupBy(ofRuntime, (row) => row.cwd)) {
          const prices = await peer.ask(services, "prices", { cwd });
          const project = Folder.projectOf(cwd);
          for (const { day, model, spent } of own) {
            const tally = { mark: 0, turns: 0, byModel: new Map([[model, spent]]) };
            const { cost, covered, tokens } = Usage.of(tally, prices, (key) => Usage.isCovered(listed, key));
            rows.push({ day, cwd: project, model, cost, covered, tokens });
          }
        }
      }
      return { rows, unreadable: counted.unreadable };
    },
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
