import { actors, Feed, type HostPart, observers, serve } from "tau/kit/host";
import { BLANK, type Board, protocol } from "./protocol.ts";

/** Beyond this many feeds, those that nobody watches are dropped. */
const KEPT_FEEDS = 50;

export default (() => {
  const boards = new Map<string, Board>();
  const feeds = new Map<string, Feed<Board, Board>>();
  const show = (thread: string, board: Board): void => {
    boards.set(thread, board);
    feeds.get(thread)?.publish(board);
  };
  const feedOf = (thread: string): Feed<Board, Board> => {
    const known = feeds.get(thread);
    if (known) return known;
    for (const [other, { watched }] of feeds) if (feeds.size >= KEPT_FEEDS && !watched) feeds.delete(other);
    const feed = new Feed<Board, Board>(() => boards.get(thread) ?? BLANK);
    feeds.set(thread, feed);
    return feed;
  };
  return [
    actors.of((thread) => serve(protocol, { show: (board) => show(thread, board) }, feedOf(thread))),
    observers.of((observed) => {
      if (observed.type === "runtime-closed" && boards.delete(observed.thread))
        feeds.get(observed.thread)?.publish(BLANK);
    }),
  ];
}) satisfies HostPart;
