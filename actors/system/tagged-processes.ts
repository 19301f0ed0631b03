// Lists a runtime's processes cheaply enough to be asked several times a second during a turn.
import { readdirSync, readFileSync } from "node:fs";
import { ON_MAC, readProcessTableOnMac, TAG_PATTERN } from "./process-table.ts";
import { ON_WINDOWS } from "./process-trees.ts";

/** Threads that ask at about the same time share one look at the system. */
const FRESH_MS = 100;
/** A process that is seen again within this time is taken to be the same one. */
const SAME_PROCESS_MS = 5000;

type Tags = Map<number, string | undefined>;
let last: { at: number; tags: Promise<Tags> } | undefined;

function tagOnLinux(pid: number): string | undefined {
  try {
    return TAG_PATTERN.exec(readFileSync(`/proc/${pid}/environ`, "latin1"))?.[1];
  } catch {
    // It is another user's, or it has ended meanwhile.
    return undefined;
  }
}

async function readTags(earlier: Promise<Tags> | undefined): Promise<Tags> {
  if (ON_MAC) return new Map((await readProcessTableOnMac()).map(({ pid, tag }) => [pid, tag]));
  const known = await earlier;
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  return new Map(pids.map((pid) => [pid, known?.has(pid) ? known.get(pid) : tagOnLinux(pid)]));
}

/** The processes whose tag starts with `tag`. Windows shows no process's environment, so there it finds none. */
export async function listTagged(tag: string): Promise<number[]> {
  if (ON_WINDOWS) return [];
  const age = performance.now() - (last?.at ?? -Infinity);
  if (!last || age > FRESH_MS)
    last = { at: performance.now(), tags: readTags(age < SAME_PROCESS_MS ? last?.tags : undefined) };
  return [...(await last.tags)].flatMap(([pid, own]) => (own?.startsWith(tag) ? pid : []));
}
