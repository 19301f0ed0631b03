// What clients can ask of all threads: to start one, to list and search them, and to manage the trash.
import { sep } from "node:path";
import type { PayloadOf } from "../../machines/protocol/actor.ts";
import { titleOf } from "../../machines/protocol/prompt.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { SearchHit, ThreadsProtocol } from "../../machines/protocol/threads.ts";
import type { Envelope, Handlers } from "../../transports/served.ts";
import { withFolders } from "./added-folders.ts";
import { defaultAccessIn } from "./config/default-access.ts";
import type { LoadedThreads } from "./loaded-threads.ts";
import type { OutsideSweep } from "./outside-sweep.ts";
import { discardOwnFolder, makeOwnFolder } from "./own-folders.ts";
import type { Recalls } from "./recalls.ts";
import type { RuntimeActors } from "./runtime-actors.ts";
import { Deletions } from "./store/deletions.ts";
import { Ledger } from "./store/ledger.ts";
import type { ThreadTable } from "./store/thread-table.ts";
import type { ThreadLister } from "./thread-list.ts";
import type { HostDependencies } from "./thread/dependencies.ts";
import { checkTakes } from "./thread/handlers.ts";
import type { Thread } from "./thread/thread.ts";
import type { Trash } from "./trash.ts";

/** Finds the threads that runtimes made without Tau, and searches all of them. */
export interface Index {
  catchUp(phase: "listing" | "reading", rescan?: boolean): Promise<void>;
  search(text: string, limit: number): Promise<SearchHit[]>;
}

/** The parts of the host's core that these messages use. */
interface CoreParts {
  readonly world: HostDependencies;
  readonly index: Index;
  readonly table: ThreadTable;
  readonly list: ThreadLister;
  readonly loaded: LoadedThreads;
  readonly runtimes: RuntimeActors;
  readonly recalls: Recalls;
  readonly sweep: OutsideSweep;
  readonly trash: Trash;
  readonly resolveFolder: (path: string) => string;
  readonly senderOf: (envelope: Envelope) => string | undefined;
  readonly load: (id: string) => Thread;
  readonly ledgerOf: (id: string) => Ledger;
  readonly listed: (ids: readonly string[], vanished: boolean) => void;
  readonly followOutside: (id: string) => Promise<void>;
}

/** Stores a new thread together with its first prompt. If the thread exists already, it only queues the prompt. */
async function startThread(
  parts: CoreParts,
  request: PayloadOf<ThreadsProtocol, "start">,
  envelope: Envelope,
): Promise<void> {
  const { world, table, runtimes, recalls, resolveFolder } = parts;
  const { id, cwd: given, runtime = world.runtimes.default, ownFolder, ...rest } = request;
  const { parent, priority, title, addedFolders: added = [], ...content } = rest;
  const prompt = { ...content, id: envelope.id };
  if (new Deletions(world.database).includes(id))
    throw new Refusal("not-found", `The thread ${id} was permanently deleted.`);
  const project = resolveFolder(given);
  const others = added.map((path) => resolveFolder(path));
  world.attachments.check(content.attachments);
  checkTakes(world.runtimes.get(runtime), world.kits, content);
  await runtimes.whenOffered(runtime, () => runtimes.catalogOf(runtime).check(content.model, project));
  const startIn = (cwd: string, addedFolders: readonly string[]): void => {
    const sender = parts.senderOf(envelope);
    recalls.check(prompt.id);
    if (table.get(id)) return parts.load(id).ledger.accept(prompt, sender);
    const journal = world.runtimes.get(runtime).journal.create({ id, cwd });
    const isCapped = !content.access && content.maxAccess === "sandbox";
    world.database.transaction(() => {
      table.add({
        id,
        runtime,
        journal,
        cwd,
        addedFolders,
        parent,
        priority,
        title: titleOf(title ?? content.text),
        updatedAt: world.clock.now(),
        access: content.access ?? defaultAccessIn(project, runtime, world.settings, isCapped),
      });
      // The thread has its access already, so the user can still change it if this prompt is held.
      const first = { ...prompt, access: undefined, maxAccess: isCapped ? undefined : prompt.maxAccess };
      new Ledger(world.database, world.clock, id).accept(first, sender);
    });
    // Otherwise the index would replace the title with the first prompt.
    if (title !== undefined) world.runtimes.get(runtime).journal.rename(journal, titleOf(title));
    world.kits.notifyObservers(
      { type: "thread-started", thread: id, cwd, text: content.text, model: content.model },
      cwd,
    );
    parts.load(id);
  };
  if (!ownFolder || table.get(id))
    return startIn(
      project,
      [...new Set(others)].filter((path) => path !== project),
    );
  try {
    const text = title ?? content.text;
    const cwd = await makeOwnFolder(world, ownFolder, { thread: id, cwd: project, text });
    const asked = others.filter((path) => path !== project);
    startIn(cwd, await withFolders(world, { id, cwd, addedFolders: [], title: text }, asked, ownFolder));
  } finally {
    if (!table.get(id)) await discardOwnFolder(world, ownFolder, id);
  }
}

export function threadsHandlers(parts: CoreParts): Handlers<ThreadsProtocol> {
  const { world, index, table, list, loaded, recalls, sweep, trash, resolveFolder } = parts;
  return {
    start: (request, envelope) => startThread(parts, request, envelope),
    recall: ({ thread, prompt, withdraw, reason }) => {
      const found = parts.ledgerOf(thread).recall(prompt, withdraw === true);
      if (found === "withdrawn") list.changed(thread);
      if (!found) recalls.add(prompt, reason);
      return found ?? "recalled";
    },
    list: async ({ limit, after, cwd, children, added, complete }) => {
      if (!after) await sweep.request(complete);
      if (complete) await index.catchUp("listing");
      return list.page(limit, after, cwd, { children, added });
    },
    search: async ({ text, limit, complete }) => {
      await sweep.request(complete);
      if (complete) await index.catchUp("reading");
      return index.search(text, limit);
    },
    rows: async ({ ids }) => {
      if (ids.some((id) => !table.get(id))) await index.catchUp("listing");
      const records = ids.map((id) => table.get(id)).filter((record) => record !== undefined);
      return records.filter(({ trashedAt }) => trashedAt === null).map((record) => list.rowOf(record));
    },
    resolve: async ({ start }) => {
      if (table.get(start)) return start;
      // A thread that the index has not listed yet could make the start ambiguous.
      await index.catchUp("listing", table.startingWith(start, 1).length === 0);
      return list.resolve(start);
    },
    composing: ({ id, runtime, typed }) => {
      if (loaded.get(id)?.resting !== false) void parts.followOutside(id);
      void sweep.request();
      if (!loaded.get(id)?.backend.session)
        world.runtimes
          .values()
          .find((known) => known.id === runtime)
          ?.expectLaunch?.(typed);
    },
    "is-unused": () => table.isUnused(),
    projects: () =>
      list.projects().map(({ path, threads: count }) => ({ path, threads: count, missing: !world.isFolder(path) })),
    relocate: ({ from, to }) => {
      const moved = table.relocate(from, resolveFolder(to), sep);
      if (moved.length === 0) throw new Refusal("not-found", `No thread belongs to a project at ${from}.`);
      parts.listed(moved, false);
      return { threads: moved.length };
    },
    trashed: () => trash.list(),
    restore: ({ id }, command) => trash.restore(id, command.id),
    purge: ({ id }, command) => trash.purge(id, command.id),
  };
}
