import { statSync } from "node:fs";
import { Refusal } from "tau/kit";
import { actors, type HostPart, serve, services } from "tau/kit/host";
import * as z from "zod/mini";
import { counter, type SpentRow, TOKEN_KINDS } from "./protocol.ts";
import { type Counted, counted, countFile, nothing } from "./session-file.ts";

/** The counts outlive this process, in a few stored values: one for each thread would be thousands of writes. */
const shardOf = (thread: string): string => `counts/${thread.at(-1)}`;
const shard = z.array(z.tuple([z.string(), counted]));

function byDay(counts: readonly { cwd: string; count: Counted }[], since: number, timeZone: string): SpentRow[] {
  const days = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short" });
  const rows = new Map<string, SpentRow>();
  for (const { cwd, count } of counts) {
    for (const { at, model, spent } of count.slots.filter((slot) => slot.at >= since)) {
      const day = days.format(at);
      const key = JSON.stringify([day, cwd, model]);
      const row = rows.get(key) ?? { day, cwd, model, spent: nothing() };
      rows.set(key, row);
      for (const kind of [...TOKEN_KINDS, "cost"] as const) row.spent[kind] += spent[kind];
    }
  }
  return [...rows.values()];
}

export default (({ peer, store, logged }) => {
  const served = serve(counter.protocol, {
    async count({ since, timeZone }) {
      const journals = (await peer.ask(services, "journals", {})).filter(({ runtime }) => runtime === "pi");
      const counts: { cwd: string; count: Counted }[] = [];
      let unreadable = 0;
      for (const [key, members] of Map.groupBy(journals, ({ id }) => shardOf(id))) {
        const before = new Map(await store.read(key, shard));
        const now = new Map<string, Counted>();
        for (const { id, cwd, journal } of members) {
          try {
            const stats = statSync(journal);
            if (stats.mtimeMs < since) continue;
            const count = countFile(journal, stats, before.get(id));
            now.set(id, count);
            counts.push({ cwd, count });
          } catch {
            unreadable++;
          }
        }
        // A cache that is too large to store only makes the next look slower.
        if ([...now].some(([id, count]) => count !== before.get(id)))
          await store
            .write(key, [...now])
            .catch(Refusal.ignore("invalid"))
            .catch(logged("The usage counts could not be stored"));
      }
      return { rows: byDay(counts, since, timeZone), unreadable };
    },
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
