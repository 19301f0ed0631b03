import { listThreads, threads } from "tau/kit";
import type { ThreadRow } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { mayNeedUser } from "./items.ts";

/** Follows the rows that may need the user. The list's own feed holds only the latest threads. */
export async function followRows(
  { peer, signal, logged }: KitHost,
  changed: () => void,
): Promise<ReadonlyMap<string, ThreadRow>> {
  const rows = new Map<string, ThreadRow>();
  const put = (id: string, row: ThreadRow | undefined): unknown =>
    row && mayNeedUser(row) ? rows.set(id, row) : rows.delete(id);
  /** The changes since the running listing was asked for, which it may lack. */
  let meanwhile: Map<string, ThreadRow | undefined> | undefined;
  let isStale = false;
  const list = async (): Promise<void> => {
    isStale = true;
    if (meanwhile) return;
    try {
      while (isStale) {
        isStale = false;
        meanwhile = new Map();
        const listed = await listThreads(peer);
        rows.clear();
        for (const row of listed) put(row.id, row);
        for (const [id, row] of meanwhile) put(id, row);
        changed();
      }
    } finally {
      meanwhile = undefined;
    }
  };
  const watch = peer.watch(threads);
  signal.addEventListener("abort", () => watch.close());
  const first = Promise.withResolvers<void>();
  watch.subscribe((event) => {
    if (!event || event.type === "rows-replaced")
      return void list().then(first.resolve, (error: unknown) => {
        first.reject(error);
        logged("The threads could not be listed")(error);
      });
    if (event.type !== "row-changed" && event.type !== "row-removed") return;
    const [id, row] = event.type === "row-changed" ? [event.row.id, event.row] : [event.id];
    meanwhile?.set(id, row);
    const wasListed = rows.has(id);
    put(id, row);
    if (wasListed || rows.has(id)) changed();
  });
  await first.promise;
  return rows;
}
