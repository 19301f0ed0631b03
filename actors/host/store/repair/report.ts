// What a repair did, as it is stored and as the user is told.
import * as z from "zod/mini";
import { counted } from "../../../../machines/words.ts";
import type { Database } from "../database.ts";
import { Memo } from "../memos.ts";
import { ThreadTable } from "../thread-table.ts";
import { rulesOf } from "./tables.ts";

const NAMED_THREADS = 5;

/** Threads are named by id alone, so that none of their text outlives them here. */
const threadIds = z.array(z.string());
const repair = z.object({
  /** Where the damaged file is. */
  setAside: z.string(),
  /** For each table with a gap: how many rows came from older copies, and how many are lost, if that is known. */
  gaps: z.array(z.object({ table: z.string(), filled: z.int(), lost: z.optional(z.int()) })),
  restricted: threadIds,
  /** The threads whose transcripts are known to lack entries. */
  incomplete: threadIds,
  /** One for each prompt. */
  held: threadIds,
  dropped: threadIds,
  isAnnounced: z.optional(z.boolean()),
});
export type Repair = z.infer<typeof repair>;

export function repairsIn(database: Database): Memo<Repair[]> {
  return new Memo(database, "repairs", z.array(repair));
}

function gapText({ table, filled, lost }: Repair["gaps"][number]): string {
  const parts = [
    ...(lost === undefined ? ["some may be lost"] : lost > 0 ? [`${lost.toLocaleString()} lost`] : []),
    ...(filled > 0 ? [`${filled.toLocaleString()} restored from an older copy`] : []),
  ];
  return `${rulesOf(table).holds}: ${parts.join(", ")}.`;
}

/** A sentence for each loss, and for each thing that the user now has to do. */
export function consequencesOf({ gaps, restricted, incomplete, held, dropped }: Repair, database: Database): string[] {
  const table = new ThreadTable(database);
  const named = (threads: readonly string[]): string => {
    const ids = [...new Set(threads)];
    const titles = ids.slice(0, NAMED_THREADS).map((id) => `“${table.get(id)?.title || id}”`);
    return (
      titles.join(", ") + (ids.length > NAMED_THREADS ? ` and ${counted(ids.length - NAMED_THREADS, "other")}` : "")
    );
  };
  const lostThreads = gaps.some((gap) => gap.table === "threads" && gap.lost !== 0);
  const allUnknown = gaps.length > 5 && gaps.every(({ lost }) => lost === undefined);
  const sentences = [
    ...(allUnknown ? [summaryOfAll(gaps)] : gaps.map(gapText)),
    lostThreads && "Pi's threads are found again in their session files, and are read-only until you change that.",
    restricted.length > 0 &&
      `These threads are now read-only, because their access level is unknown: ${named(restricted)}.`,
    incomplete.length > 0 && `These transcripts are incomplete: ${named(incomplete)}.`,
    held.length > 0 &&
      `Tau holds ${counted(held.length, "queued prompt")} for you to send or remove, in ${named(held)}.`,
    dropped.length > 0 &&
      `Tau removed ${counted(dropped.length, "queued prompt")} that may have run already, from ${named(dropped)}.`,
  ].filter((sentence) => sentence !== false);
  return sentences.length > 0 ? sentences : ["Nothing was lost."];
}

function summaryOfAll(gaps: Repair["gaps"]): string {
  const restored = gaps.some(({ filled }) => filled > 0) ? "Older copies filled some gaps, but recent" : "Any";
  return `${restored} queued prompts, transcripts of agents other than Pi, sign-ins, paired devices and extensions' permissions and data may be lost.`;
}

function warningOf(done: Repair, database: Database): string {
  const outcome = consequencesOf(done, database);
  return [
    "Tau's database was damaged and has been repaired.",
    ...outcome,
    `The damaged file was moved to ${done.setAside}.`,
  ].join(" ");
}

/** The warnings that no host has shown yet. Call `shown` once this one does. */
export function repairWarnings(database: Database): { warnings: string[]; shown: () => void } {
  const repairs = repairsIn(database).read() ?? [];
  const warnings = repairs.filter(({ isAnnounced }) => !isAnnounced).map((done) => warningOf(done, database));
  const shown = (): void => repairsIn(database).write(repairs.map((done) => ({ ...done, isAnnounced: true })));
  return { warnings, shown: warnings.length > 0 ? shown : () => {} };
}
