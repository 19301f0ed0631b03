import * as z from "zod/mini";

const fileView = z.enum(["source", "preview", "diff"]);
export type FileView = z.infer<typeof fileView>;

export const tabTarget = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("file"),
    /** The path as `stageFilePath` returns it. */
    path: z.string(),
    /** The added folder that `path` is in. Without it, that is the thread's own folder. */
    folder: z.optional(z.string()),
    view: z.optional(fileView),
    line: z.optional(z.int().check(z.minimum(1))),
  }),
  z.object({ kind: z.literal("thread"), thread: z.string() }),
  z.object({ kind: z.literal("panel"), panel: z.string() }),
  z.object({ kind: z.literal("extension"), tabKind: z.string(), params: z.unknown(), title: z.string() }),
]);
/** What a tab shows. A kit's `params` are plain JSON. */
export type TabTarget = z.infer<typeof tabTarget>;

export interface Tab<Target extends TabTarget = TabTarget> {
  readonly id: string;
  readonly target: Target;
  /** The next preview takes its place. */
  readonly preview: boolean;
  /** Counts how often it was asked for, so that the same line is scrolled to again. */
  readonly requests: number;
}
export type TabOf<Kind extends TabTarget["kind"]> = Tab<Extract<TabTarget, { kind: Kind }>>;

export interface Strip {
  readonly tabs: readonly Tab[];
  readonly active?: string;
}

const inKeyOrder = (_key: string, value: unknown): unknown =>
  typeof value === "object" && value && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** From the thread's own folder, or in full for a file of an added folder. */
export const pathOfTab = ({ folder, path }: { folder?: string; path: string }): string =>
  folder === undefined ? path : `${folder}/${path}`;

/** A tab's id is derived from its target, so that a target never has two tabs. */
export function tabIdOf(target: TabTarget): string {
  if (target.kind === "extension") return `extension:${target.tabKind}:${JSON.stringify(target.params, inKeyOrder)}`;
  if (target.kind === "file") return `file:${pathOfTab(target)}`;
  return `${target.kind}:${target.kind === "thread" ? target.thread : target.panel}`;
}

/** Brings a tab to the front. A new tab replaces the preview, or else goes after the active one. */
export function withOpened({ tabs, active }: Strip, target: TabTarget, preview: boolean): Strip {
  const id = tabIdOf(target);
  const at = tabs.findIndex((tab) => tab.id === id);
  const present = tabs[at];
  if (present) {
    const kept = present.target.kind === "extension" ? present.target : target;
    const tab = { id, target: kept, preview: present.preview && preview, requests: present.requests + 1 };
    return { tabs: tabs.with(at, tab), active: id };
  }
  const tab = { id, target, preview, requests: 0 };
  const replaced = preview ? tabs.findIndex((other) => other.preview) : -1;
  const after = tabs.findIndex((other) => other.id === active);
  return { tabs: replaced < 0 ? tabs.toSpliced(after + 1, 0, tab) : tabs.with(replaced, tab), active: id };
}

/** If the active tab is removed, its right neighbour comes to the front, or else its left one. */
export function without({ tabs, active }: Strip, ids: readonly string[]): Strip {
  const stays = ({ id }: Tab): boolean => !ids.includes(id);
  const from = Math.max(
    0,
    tabs.findIndex(({ id }) => id === active),
  );
  return { tabs: tabs.filter(stays), active: (tabs.slice(from).find(stays) ?? tabs.findLast(stays))?.id };
}

/** Points a file's tab at its new path. It keeps its place, and replaces a tab that the new path had. */
export function withMovedFile({ tabs, active }: Strip, id: string, path: string): Strip {
  const moved = tabs.find((tab) => tab.id === id);
  if (moved?.target.kind !== "file") return { tabs, active };
  const target = { ...moved.target, path };
  const next = { ...moved, id: tabIdOf(target), target };
  return {
    tabs: tabs.flatMap((tab) => (tab === moved ? next : tab.id === next.id ? [] : tab)),
    active: active === id ? next.id : active,
  };
}

export type CloseScope = "this" | "others" | "right";

export function closedBy(tabs: readonly Tab[], id: string, scope: CloseScope): string[] {
  const ids = tabs.map((tab) => tab.id);
  const at = ids.indexOf(id);
  if (at < 0) return [];
  return scope === "this" ? [id] : scope === "others" ? ids.toSpliced(at, 1) : ids.slice(at + 1);
}

const isAbsolute = (path: string): boolean => /^([a-z]:)?\//i.test(path);

/** Returns one form of a file's path: relative to the project if it lies inside, and otherwise absolute. */
export function stageFilePath(given: string, from: { cwd: string; project: string; home: string }): string {
  const onWindows = /^[a-z]:[/\\]/i.test(from.project);
  const slashed = (path: string): string => (onWindows ? path.replaceAll("\\", "/") : path);
  const path = slashed(given.replace(/^~(?=$|[/\\])/, () => from.home));
  const steps: string[] = [];
  for (const step of (isAbsolute(path) ? path : `${slashed(from.cwd)}/${path}`).split("/")) {
    if (step === "..") steps.length = Math.max(1, steps.length - 1);
    else if (step !== "." && (step !== "" || steps.length === 0)) steps.push(step);
  }
  const [full, root] = [steps.join("/") || "/", slashed(from.project).replace(/\/?$/, "/")];
  return full.startsWith(root) && full !== root ? full.slice(root.length) : full;
}

/** Places a file that is outside the project in the added folder that holds it, if one does. */
export function inAddedFolder(path: string, addedFolders: readonly string[]): { folder?: string; path: string } {
  if (!isAbsolute(path)) return { path };
  const inside = addedFolders.map((folder) => ({
    folder,
    path: stageFilePath(path, { cwd: folder, project: folder, home: "~" }),
  }));
  return inside.find((file) => !isAbsolute(file.path)) ?? { path };
}

export function isForeignFile(target: TabTarget): boolean {
  return target.kind === "file" && isAbsolute(target.path);
}
