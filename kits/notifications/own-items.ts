import { isDeepStrictEqual } from "node:util";
import type { KitHost } from "../common/host-api.ts";
import { followRows, itemOf, OpenQuestions } from "../inbox/host-api.ts";
import type { InboxItem } from "../inbox/protocol.ts";

/**
 * Stands in for the inbox while that is off, and returns a function that marks a thread as seen.
 * Nobody can dismiss an item here, so all but a question leave once they have been seen.
 */
export async function followOwnItems(
  host: KitHost,
  publish: (items: InboxItem[]) => void,
): Promise<(thread: string) => void> {
  const since = host.clock.now();
  const seenAt = new Map<string, number>();
  let items: InboxItem[] | undefined;
  let update = (): void => {};
  const questions = new OpenQuestions(host, () => update());
  const rows = await followRows(host, () => update());
  update = () => {
    const all = [...rows.values()];
    questions.follow(all.filter(({ status }) => status === "waiting").map(({ id }) => id));
    const facts = { marks: { since, byThread: {} }, now: host.clock.now() };
    const next = all.flatMap(
      (row) => itemOf(row, { ...facts, dismissedAt: seenAt.get(row.id) ?? since, asked: questions.of(row.id) }) ?? [],
    );
    if (!isDeepStrictEqual(next, items)) publish((items = next));
  };
  update();
  return (thread) => {
    seenAt.set(thread, host.clock.now());
    update();
  };
}
