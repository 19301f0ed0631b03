// The host follows the active threads and sends a summary, so that no page has to receive all of their streamed text.
import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal, threadAt, threads } from "tau/kit";
import { actors, Feed, type HostPart, serve } from "tau/kit/host";
import type { ThreadRow } from "../common/api.ts";
import { cardOf, isActive } from "./cards.ts";
import { type Card, overview } from "./protocol.ts";

/** However much happens, a page gets at most one update in this time. */
const GATHER_MS = 1000;
/** The first cards come sooner. */
const FIRST_MS = 50;
const LISTED_ROWS = 2000;

export default (({ peer, clock, signal }) => {
  const watchThread = (id: string) => peer.watch(threadAt(id));
  const followed = new Map<string, ReturnType<typeof watchThread>>();
  let list: { close(): void } | undefined;
  let cards: Card[] | null = null;
  let timer: unknown;
  const feed = new Feed<Card[] | null, Card[] | null>(() => cards, 0);

  const stop = (): void => {
    for (const watch of [list, ...followed.values()]) watch?.close();
    followed.clear();
    clock.clearTimeout(timer);
    [list, timer] = [undefined, undefined];
    feed.publish((cards = null));
  };
  const publish = (): void => {
    timer = undefined;
    if (!feed.watched) return stop();
    const next: Card[] = [];
    for (const [id, watch] of followed) {
      const now = watch.current;
      if (now.status === "ready" && isActive(now.state.info)) next.push(cardOf(now.state));
      else if (now.status !== "loading" && followed.delete(id)) watch.close();
    }
    // The page shows that it is loading, and not that nothing is running.
    if (cards === null && next.length === 0 && followed.size > 0) return;
    if (!isDeepStrictEqual(next, cards)) feed.publish((cards = next));
  };
  const changed = (): void => void (timer ??= clock.setTimeout(publish, cards ? GATHER_MS : FIRST_MS));
  const follow = (rows: readonly ThreadRow[]): void => {
    for (const { id } of rows.filter((row) => list && isActive(row) && !followed.has(row.id))) {
      const watch = watchThread(id);
      followed.set(id, watch);
      watch.subscribe(changed);
    }
  };
  const start = (): void => {
    const watch = (list = peer.watch(threads));
    watch.subscribe((event) => {
      if (event?.type === "row-changed") follow([event.row]);
      else if (!event || event.type === "rows-replaced")
        peer
          .ask(threads, "list", { limit: LISTED_ROWS })
          .then(({ rows }) => (follow(rows.toReversed()), changed()))
          .catch((error: unknown) => {
            feed.end(new Refusal("failed", messageOf(error)));
            stop();
          });
    });
  };
  signal.addEventListener("abort", stop);

  const served = serve(overview.protocol, {}, feed);
  return [
    actors.of(() => {
      if (!list) start();
      return served;
    }),
  ];
}) satisfies HostPart;
