import pLimit from "p-limit";
import { actors, Feed, Git, type HostPart, serve, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { FolderMeasurer } from "./folder-measurer.ts";
import { isObsolete } from "./marks.ts";
import { foldMarks, mark, type Marked, type Marks, railMarks } from "./protocol.ts";

/** Older activity counts as read, so that the marks do not grow with every thread ever opened. */
const UNREAD_FOR_MS = 30 * 86_400_000;

export default (async ({ store, peer }) => {
  const firstStart = await store.read("since", z.number());
  const since = Math.max(firstStart ?? Date.now(), Date.now() - UNREAD_FOR_MS);
  if (firstStart === undefined) await store.write("since", since);
  const stored = await store.readAll("mark/", mark);
  for (const [thread, held] of stored) {
    if (!isObsolete(held, since)) continue;
    stored.delete(thread);
    await store.write(`mark/${thread}`, undefined);
  }

  let marks: Marks = { since, byThread: Object.fromEntries(stored) };
  const feed = new Feed<Marks, Marked>(() => marks);
  const keep = async (marked: Marked): Promise<void> => {
    const next = foldMarks(marks, marked);
    await store.write(`mark/${marked.thread}`, next.byThread[marked.thread]);
    marks = next;
    feed.publish(marked);
  };
  // One at a time, since each builds on what the last has stored.
  const writes = pLimit(1);
  let measurer: Promise<FolderMeasurer> | undefined;
  const folders = (): Promise<FolderMeasurer> =>
    (measurer ??= import("./folder-measurer.ts").then(
      ({ FolderMeasurer }) => new FolderMeasurer(new Git(() => peer.ask(services, "environment", {}))),
    ));
  const served = serve(
    railMarks.protocol,
    {
      mark: (marked) => writes(keep, marked),
      summarize: async ({ cwd, since: after }) => (await folders()).summarize(cwd, after),
    },
    feed,
  );
  return [actors.of(() => served)];
}) satisfies HostPart;
