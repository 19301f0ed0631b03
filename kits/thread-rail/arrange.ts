import type { ThreadRow } from "tau/kit";
import { activeAt, isUnread, shelfOf } from "./marks.ts";
import type { Marks, Shelf } from "./protocol.ts";

export type Project = { readonly path: string; readonly threads: number };

export type Listing = "projects" | "recent" | Shelf["kind"];

/** A project shows this many threads, so that the next project is in sight too. */
export const GROUP_ROWS = 5;
/** The newest threads show, however many of them one project has. */
const NEWEST_ROWS = 10;

export interface ThreadEntry {
  readonly kind: "thread";
  readonly row: ThreadRow;
  readonly unread: boolean;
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

export function arrange(sources: Sources): Entry[] {
  const { listing, rows, marks, now, only } = sources;
  const wanted = listing === "projects" || listing === "recent" ? undefined : listing;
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
      until: shelf?.until,
    }));
  if (wanted) return threads;
  const { pinned = [], others = [] } = Object.groupBy(threads, ({ row }) =>
    marks.byThread[row.id]?.pinned ? "pinned" : "others",
  );
  const headed = (title: string, members: readonly Entry[]): readonly Entry[] =>
    pinned.length > 0 && members.length > 0 ? [{ kind: "heading", title }, ...members] : members;
  return [
    ...headed("Pinned", pinned),
    ...(listing === "recent" || only !== undefined ? headed("Recent", others) : byProject(others, sources)),
  ];
}
