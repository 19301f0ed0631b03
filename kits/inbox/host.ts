import { isDeepStrictEqual } from "node:util";
import { firstState, Refusal } from "tau/kit";
import { actors, Feed, type HostPart, serve } from "tau/kit/host";
import * as z from "zod/mini";
import { type Marks, railMarks } from "../thread-rail/protocol.ts";
import { byUrgency, itemOf, KEPT_MS } from "./items.ts";
import { inbox, type InboxItem } from "./protocol.ts";
import { OpenQuestions } from "./questions.ts";
import { followRows } from "./rows.ts";

/** Timers stand still while a computer sleeps, so the end of a snooze is looked for this often. */
const SNOOZE_CHECK_MS = 60_000;

export default (async (host) => {
  const { peer, store, clock, signal } = host;
  const dismissed = await store.readAll("dismissed/", z.number());
  for (const [thread, at] of dismissed)
    if (at < clock.now() - KEPT_MS && dismissed.delete(thread)) await store.write(`dismissed/${thread}`, undefined);

  let items: InboxItem[] = [];
  const feed = new Feed<InboxItem[], InboxItem[]>(() => items);
  let update = (): void => {};
  const questions = new OpenQuestions(host, () => update());
  const seen = peer.watch(railMarks);
  // The thread list can be switched off, and then refuses.
  const [rows] = await Promise.all([followRows(host, () => update()), Promise.allSettled([firstState(seen)])]);

  let wake: unknown;
  let unmarkedSince: number | undefined;
  update = () => {
    const now = clock.now();
    // Without the thread list, what finishes from now on is unread until it is dismissed.
    unmarkedSince = seen.current.status === "ready" ? undefined : (unmarkedSince ?? now);
    const marks: Marks =
      seen.current.status === "ready" ? seen.current.state : { since: unmarkedSince ?? now, byThread: {} };
    const all = [...rows.values()];
    questions.follow(all.filter(({ status }) => status === "waiting").map(({ id }) => id));
    const next = all
      .flatMap(
        (row) => itemOf(row, { marks, now, dismissedAt: dismissed.get(row.id), asked: questions.of(row.id) }) ?? [],
      )
      .toSorted(byUrgency);
    if (!isDeepStrictEqual(next, items)) feed.publish((items = next));
    const ends = all.map(({ id }) => marks.byThread[id]?.shelf?.until ?? 0).filter((until) => until > now);
    clock.clearTimeout(wake);
    if (ends.length > 0) wake = clock.setTimeout(update, Math.min(Math.min(...ends) - now, SNOOZE_CHECK_MS));
  };
  seen.subscribe(update);
  signal.addEventListener("abort", () => (seen.close(), clock.clearTimeout(wake)));
  update();
  await questions.ready;

  const served = serve(
    inbox.protocol,
    {
      async dismiss({ thread, at }) {
        const item = items.find(({ threadId }) => threadId === thread);
        if (!item || (at !== undefined && item.at > at)) return;
        if (item.reason === "question")
          throw new Refusal("invalid", "The agent is waiting for an answer. Answer it, or stop the thread.");
        dismissed.set(thread, Math.max(item.at, clock.now()));
        await store.write(`dismissed/${thread}`, dismissed.get(thread));
        update();
      },
    },
    feed,
  );
  return [
    actors.of(() => {
      seen.retry();
      return served;
    }),
  ];
}) satisfies HostPart;
