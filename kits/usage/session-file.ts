import type { Stats } from "node:fs";
import { linesForward } from "tau/kit/host";
import * as z from "zod/mini";
import { spending, TOKEN_KINDS } from "./protocol.ts";

type Spending = Record<(typeof TOKEN_KINDS)[number] | "cost", number>;

/** Every time zone's day starts on a quarter of an hour. */
const SLOT_MS = 15 * 60_000;
const USAGE = Buffer.from('"usage"');

/** What a session file has spent up to the byte `mark`. */
export const counted = z.object({
  inode: z.number(),
  mark: z.int(),
  /** A fork's entries from before this time are copies, and count where they were made. */
  forkedAt: z.number(),
  model: z.string(),
  slots: z.array(z.object({ at: z.number(), model: z.string(), spent: spending })),
});
export type Counted = z.infer<typeof counted>;

interface AgentMessage {
  readonly provider?: string;
  readonly model?: string;
  readonly usage?: Partial<Record<(typeof TOKEN_KINDS)[number], unknown>> & { cost?: { total?: unknown } };
}
interface Entry extends AgentMessage {
  readonly type?: string;
  readonly timestamp?: string;
  readonly parentSession?: string;
  readonly message?: AgentMessage;
}

export const nothing = (): Spending => ({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 });
const amount = (value: unknown): number => (Number.isFinite(value) ? (value as number) : 0);

function parse(line: Buffer): Entry | undefined {
  try {
    return (JSON.parse(line.toString().trim()) as Entry | null) ?? undefined;
  } catch {
    // Pi skips a damaged line too.
    return undefined;
  }
}

function take(count: Counted, entry: Entry): void {
  const time = Date.parse(entry.timestamp ?? "");
  if (entry.type === "session" && entry.parentSession) count.forkedAt = time || 0;
  const { provider, model, usage } = entry.message ?? entry;
  // A compaction's entry does not name its model; it is the one in use.
  if (provider && model) count.model = `${provider}/${model}`;
  if (!usage || Number.isNaN(time) || time < count.forkedAt) return;
  const at = time - (time % SLOT_MS);
  let slot = count.slots.findLast((other) => other.at === at && other.model === count.model);
  if (!slot) count.slots.push((slot = { at, model: count.model, spent: nothing() }));
  slot.spent.cost += amount(usage.cost?.total);
  for (const kind of TOKEN_KINDS) slot.spent[kind] += amount(usage[kind]);
}

/** Reads only what was added since `earlier`, and gives that same value back if nothing was. */
export function countFile(path: string, { ino, size }: Stats, earlier?: Counted): Counted {
  const holds = earlier?.inode === ino && earlier.mark <= size;
  if (holds && earlier.mark === size) return earlier;
  const count = holds ? structuredClone(earlier) : { inode: ino, mark: 0, forkedAt: 0, model: "", slots: [] };
  for (const { bytes, end, isEnded } of linesForward(path, count.mark)) {
    if (!isEnded) break;
    const entry = count.mark === 0 || bytes.includes(USAGE) ? parse(bytes) : undefined;
    count.mark = end;
    if (entry) take(count, entry);
  }
  return count;
}
