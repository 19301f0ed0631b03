import * as z from "zod/mini";
import { command, type FeedShape, repeatable } from "./actor.ts";
import { addedFolders, ownFolder } from "./folder-maker.ts";
import { promptFields } from "./prompt.ts";
import { priority, searchText, threadId, type ThreadRow, threadRow, threadTitle } from "./thread.ts";

/** `listing` finds the threads, and `reading` adds their text to the search index. */
export const scanProgress = z.nullable(
  z.object({ phase: z.enum(["listing", "reading"]), done: z.int(), total: z.int() }),
);
export type ScanProgress = z.infer<typeof scanProgress>;

/** Rows, newest first, and whether older ones follow. */
const rowPage = z.object({ rows: z.array(threadRow), more: z.boolean() });
export type RowPage = z.infer<typeof rowPage>;

const threadList = z.extend(rowPage, { scan: scanProgress });
export type ThreadList = z.infer<typeof threadList>;

const listEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("row-changed"), row: threadRow }),
  /** A thread with a parent. It changes no state. */
  z.object({ type: z.literal("child-changed"), row: threadRow }),
  z.object({ type: z.literal("row-removed"), id: z.string() }),
  z.object({ type: z.literal("rows-replaced"), page: rowPage }),
  z.object({ type: z.literal("older-loaded"), after: z.string(), page: rowPage }),
  z.object({ type: z.literal("scan-progressed"), scan: scanProgress }),
]);
export type ListEvent = z.infer<typeof listEvent>;

function isNewer(row: ThreadRow, other: ThreadRow): boolean {
  return row.updatedAt === other.updatedAt ? row.id > other.id : row.updatedAt > other.updatedAt;
}

function foldList(list: ThreadList, event: ListEvent): ThreadList {
  switch (event.type) {
    case "child-changed":
      return list;
    case "scan-progressed":
      return { ...list, scan: event.scan };
    case "rows-replaced":
      return { ...list, ...event.page };
    case "row-removed":
      return { ...list, rows: list.rows.filter((row) => row.id !== event.id) };
    case "older-loaded": {
      if (list.rows.at(-1)?.id !== event.after) return list;
      const loaded = new Set(list.rows.map((row) => row.id));
      return {
        ...list,
        rows: [...list.rows, ...event.page.rows.filter((row) => !loaded.has(row.id))],
        more: event.page.more,
      };
    }
    case "row-changed": {
      const last = list.rows.at(-1);
      const others = list.rows.filter((row) => row.id !== event.row.id);
      // A row past the loaded ones arrives with its page.
      if (list.more && last && isNewer(last, event.row)) return { ...list, rows: others };
      const index = others.findIndex((row) => isNewer(event.row, row));
      return { ...list, rows: others.toSpliced(index < 0 ? others.length : index, 0, event.row) };
    }
  }
}

export const searchHit = z.object({
  threadId: z.string(),
  title: z.string(),
  cwd: z.string(),
  project: z.string(),
  snippet: z.string(),
  /** The message that matched; absent where the title did. */
  entry: z.optional(z.string()),
});
export type SearchHit = z.infer<typeof searchHit>;

const project = z.object({ path: z.string(), threads: z.int(), missing: z.boolean() });
/** A folder that has threads. */
export type Project = z.infer<typeof project>;

const trashedThread = z.object({
  id: z.string(),
  title: z.string(),
  cwd: z.string(),
  /** If `cwd` is a worktree, the project that it was made from. */
  project: z.string(),
  purgeAt: z.number(),
  /** One sentence for each copy that would remain after the thread is deleted permanently. */
  stays: z.array(z.string()),
});
export type TrashedThread = z.infer<typeof trashedThread>;

const feed: FeedShape<ThreadList, ListEvent> = { access: "read", state: threadList, event: listEvent, fold: foldList };
const pageSize = z.int().check(z.minimum(1), z.maximum(5000));
/** Waits for a running scan, so that the answer is complete. */
const complete = z.optional(z.boolean());

/** The address of the list of threads, which also starts, searches and deletes them. */
export const threads = {
  path: "threads",
  protocol: {
    feed,
    messages: {
      /** Makes a thread with its first prompt, whose id is the command's. */
      start: command("write", {
        id: threadId,
        cwd: z.string(),
        addedFolders: z.optional(addedFolders),
        runtime: z.optional(z.string()),
        ownFolder: z.optional(ownFolder),
        parent: z.optional(threadId),
        priority: z.optional(priority),
        /** Without it, the title is the start of the prompt. */
        title: z.optional(threadTitle),
        ...promptFields,
      }),
      /**
       * Settles a prompt that its sender no longer waits for. `recalled`: the host does not have it, and refuses it with
       * `reason` from now on. With `withdraw`, one that is still in the queue is taken out.
       */
      recall: repeatable(
        "write",
        {
          thread: threadId,
          prompt: z.string().check(z.maxLength(256)),
          withdraw: z.optional(z.boolean()),
          reason: z.optional(z.string().check(z.overwrite((text) => text.slice(0, 1000)))),
        },
        z.enum(["recalled", "withdrawn", "accepted"]),
      ),
      /** Whether this host has yet to get its first prompt. Sessions that Pi wrote by itself do not count. */
      "is-unused": repeatable("write", {}, z.boolean()),
      /** A composer is on screen for that thread or draft, so its runtime may get a process ready. */
      composing: repeatable("write", { id: threadId, runtime: z.string(), typed: z.boolean() }),
      list: repeatable(
        "read",
        {
          after: z.optional(z.object({ updatedAt: z.number(), id: z.string() })),
          /** A project, with its worktrees. */
          cwd: z.optional(z.string()),
          /** Also the threads that have a parent. */
          children: z.optional(z.boolean()),
          /** With `cwd`, also the threads of other projects that have an added folder in this one. */
          added: z.optional(z.boolean()),
          limit: pageSize,
          complete,
        },
        rowPage,
      ),
      search: repeatable("read", { text: searchText, limit: pageSize, complete }, z.array(searchHit)),
      /** Those of the threads that exist and are not in the trash. */
      rows: repeatable("read", { ids: z.array(z.string()).check(z.maxLength(5000)) }, z.array(threadRow)),
      /** The id of the one thread whose id starts with that text. */
      resolve: repeatable("read", { start: z.string().check(z.maxLength(256)) }, z.string()),
      projects: repeatable("read", {}, z.array(project)),
      /** Points every thread of a project folder at its new place. */
      relocate: command("write", { from: z.string(), to: z.string() }, z.object({ threads: z.int() })),
      trashed: repeatable("read", {}, z.array(trashedThread)),
      restore: command("write", { id: z.string() }),
      purge: command("write", { id: z.string() }),
    },
  },
};
export type ThreadsProtocol = typeof threads.protocol;
