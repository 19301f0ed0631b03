import type { ThreadRow } from "../common/api.ts";
import { activeAt, isUnread, shelfOf } from "./marks.ts";
import type { Marks, Shelf } from "./protocol.ts";
import { STATUS_GROUPS, STATUS_LABELS, statusGroupOf } from "./status.ts";

export type Project = { readonly path: string; readonly threads: number };

export const GROUPINGS = ["projects", "status", "recent"] as const;
export type Listing = (typeof GROUPINGS)[number] | Shelf["kind"];

export const isShelf = (listing: Listing): listing is Shelf["kind"] => !GROUPINGS.some((other) => other === listing);

/** A project shows this many threads, so that the next project is in sight too. */
export const GROUP_ROWS = 5;
/** The newest threads show, however many of them one project has. */
const NEWEST_ROWS = 10;

export interface ThreadEntry {
  readonly kind: "thread";
  readonly row: ThreadRow;
  readonly unread: boolean;
  /** The changes in its folder count as its own: it is in a worktree, or the latest thread in a shared folder. */
  readonly ownsChanges: boolean;
  readonly inGroup?: boolean;
  readonly until?: number;
}
export type Entry =
  | ThreadEntry
  | { readonly kind: "heading"; readonly title: string }
  | { readonly kind: "project"; readonly cwd: string; readonly open: boolean; readonly calling: number }
  | { readonly kind: "more"; readonly cwd: string; readonly loaded: number };

export interface Sources {
  readonly listing: Listing;
  /** All that are loaded, in any order. */
  readonly rows: readonly ThreadRow[];
  /** With their counts, which tell of threads that are not loaded. */
  readonly projects: readonly Project[];
  readonly marks: Marks;
  readonly folded: readonly string[];
  /** How many threads the user has asked to see, by project. */
  readonly lengths: ReadonlyMap<string, number>;
  /** The one project to list. */
  readonly only?: string;
  /** Words that a thread's title, project or status must all contain. */
  readonly filter?: string;
  readonly onScreen: string;
  readonly now: number;
}

const needsAttention = ({ unread, row }: ThreadEntry): boolean => unread || row.status === "waiting";

function byProject(threads: readonly ThreadEntry[], { rows, projects, folded, lengths, onScreen }: Sources): Entry[] {
  const groups = Map.groupBy(threads, ({ row }) => row.project ?? row.cwd);
  const loadedIn = Map.groupBy(rows, ({ cwd, project }) => project ?? cwd);
  const partlyLoaded = new Set(
    projects.filter(({ path, threads: count }) => count > (loadedIn.get(path)?.length ?? 0)).map(({ path }) => path),
  );
  const paths = new Set([...groups.keys(), ...partlyLoaded]);
  const newest = new Set(threads.slice(0, NEWEST_ROWS));
  const mustShow = (entry: ThreadEntry): boolean =>
    newest.has(entry) || needsAttention(entry) || entry.row.status === "running" || entry.row.id === onScreen;
  return [...paths].flatMap((cwd): Entry[] => {
    const members = groups.get(cwd) ?? [];
    const open = !folded.includes(cwd) && (members.length > 0 || lengths.has(cwd));
    const head: Entry = { kind: "project", cwd, open, calling: members.filter(needsAttention).length };
    if (!open) return [head];
    // A lone project has the rail to itself, and grows as it is scrolled.
    const length = paths.size === 1 ? Infinity : (lengths.get(cwd) ?? GROUP_ROWS);
    const shown = members.filter((entry, at) => at < length || mustShow(entry));
    const hasMore = paths.size > 1 && (shown.length < members.length || partlyLoaded.has(cwd));
    const more: Entry[] = hasMore ? [{ kind: "more", cwd, loaded: loadedIn.get(cwd)?.length ?? 0 }] : [];
    return [head, ...shown.map((entry) => ({ ...entry, inGroup: true })), ...more];
  });
}

function byStatus(threads: readonly ThreadEntry[]): Entry[] {
  const groups = Map.groupBy(threads, ({ row, unread }) => statusGroupOf(row, unread));
  return STATUS_GROUPS.flatMap((title): Entry[] => {
    const members = groups.get(title);
    return members ? [{ kind: "heading", title }, ...members] : [];
  });
}

function matches({ row, unread }: ThreadEntry, words: readonly string[]): boolean {
  const { title, cwd, project = cwd, status, statuses = {} } = row;
  const folders = [project, cwd].map((path) => path.split(/[/\\]/).at(-1));
  const labels = Object.values(statuses).map(({ label }) => label);
  const text = [title, ...folders, STATUS_LABELS[status], ...labels, unread ? "unread" : ""].join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}

function latestByFolder(rows: readonly ThreadRow[]): Map<string, ThreadRow> {
  const latest = new Map<string, ThreadRow>();
  for (const row of rows) if (row.updatedAt > (latest.get(row.cwd)?.updatedAt ?? -1)) latest.set(row.cwd, row);
  return latest;
}

export function arrange(sources: Sources): Entry[] {
  const { listing, rows, marks, now, only, filter = "" } = sources;
  const wanted = isShelf(listing) ? listing : undefined;
  const words = filter.toLowerCase().match(/\S+/g);
  const latest = latestByFolder(rows);
  const threads = rows
    .filter(({ project, cwd }) => only === undefined || (project ?? cwd) === only)
    .map((row) => ({ row, mark: marks.byThread[row.id] }))
    .map(({ row, mark }) => ({ row, shelf: shelfOf(row, mark, now), at: activeAt(row, mark, now) }))
    .filter(({ shelf }) => shelf?.kind === wanted)
    .toSorted((a, b) => b.at - a.at || (a.row.id < b.row.id ? 1 : -1))
    .map(({ row, shelf }): ThreadEntry => ({
      kind: "thread",
      row,
      unread: isUnread(row, marks, now),
      ownsChanges: row.project !== undefined || latest.get(row.cwd) === row,
      until: shelf?.until,
    }))
    .filter((entry) => !words || matches(entry, words));
  if (wanted) return threads;
  const { pinned = [], others = [] } = Object.groupBy(threads, ({ row }) =>
    marks.byThread[row.id]?.pinned ? "pinned" : "others",
  );
  const headed = (title: string, members: readonly Entry[]): readonly Entry[] =>
    pinned.length > 0 && members.length > 0 ? [{ kind: "heading", title }, ...members] : members;
  // A folded or shortened project would hide what the filter has found.
  const isFlat = listing === "recent" || only !== undefined || words !== null;
  return [
    ...headed("Pinned", pinned),
    ...(listing === "status" ? byStatus(others) : isFlat ? headed("Recent", others) : byProject(others, sources)),
  ];
}
