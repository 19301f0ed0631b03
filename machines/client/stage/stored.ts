import * as z from "zod/mini";
import type { ThreadRow } from "../../protocol/thread.ts";
import { layoutOf, type StageInput, type StageSnapshot } from "./machine.ts";
import { isForeignFile, type Strip, tabIdOf, tabTarget, withOpened } from "./tabs.ts";

export const storedStage = z.object({
  /** Tabs are parsed one by one, so that an unreadable one does not affect the others. */
  tabs: z.array(z.unknown()),
  active: z.optional(z.string()),
  drawer: z.optional(z.string()),
  layout: z.enum(["hidden", "beside", "maximized"]),
  openedAt: z.number(),
});
export type StoredStage = z.infer<typeof storedStage>;

const storedTab = z.object({ target: tabTarget, preview: z.boolean() });

const MAX_STAGES = 200;
const KEPT_UNOPENED_MS = 30 * 86_400_000;

/** `undefined` for a stage with nothing on it. */
export function storedFrom(snapshot: StageSnapshot, now: number): StoredStage | undefined {
  const { tabs, active, drawer } = snapshot.context;
  if (tabs.length === 0 && drawer === undefined) return undefined;
  const kept = tabs.map(({ target, preview }) => ({ target, preview }));
  return { tabs: kept, active, drawer, layout: layoutOf(snapshot), openedAt: now };
}

export function restoredFrom(stored: StoredStage | undefined): StageInput {
  const readable = (stored?.tabs ?? []).map((tab) => storedTab.safeParse(tab).data).filter((tab) => tab !== undefined);
  const own = readable.filter(({ target }) => !isForeignFile(target));
  const { tabs, active: last } = own.reduce<Strip>((strip, tab) => withOpened(strip, tab.target, tab.preview), {
    tabs: [],
  });
  return {
    tabs,
    active: own.some(({ target }) => tabIdOf(target) === stored?.active) ? stored?.active : last,
    drawer: stored?.drawer,
    layout: stored && tabs.length > 0 ? stored.layout : "hidden",
  };
}

/** Picks stages whose thread or draft is gone, those of idle threads unopened for 30 days, and the oldest beyond 200. */
export function stagesToForget(
  stages: ReadonlyMap<string, StoredStage>,
  { threads, isUnsent, now }: { threads: readonly ThreadRow[]; isUnsent: (id: string) => boolean; now: number },
): string[] {
  const rows = new Map(threads.map((row) => [row.id, row]));
  const isWanted = ([id, { openedAt }]: [string, StoredStage]): boolean => {
    const row = rows.get(id);
    return row ? row.status !== "idle" || row.queued > 0 || now - openedAt < KEPT_UNOPENED_MS : isUnsent(id);
  };
  const newest = [...stages].filter(isWanted).toSorted(([, a], [, b]) => b.openedAt - a.openedAt);
  const kept = new Set(newest.slice(0, MAX_STAGES).map(([id]) => id));
  return [...stages.keys()].filter((id) => !kept.has(id));
}
