// What the sandbox blocked in each turn, which the transcript shows below that turn.
import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";

const MAX_LINES = 20;
const MAX_LINE_LENGTH = 300;
const MAX_TURNS = 100;
const REFUSED_BY_SYSTEM = /Operation not permitted|Permission denied|\bE(ACCES|PERM|BUSY)\b|Device or resource busy/;
const NOT_FOUND = /No such file or directory|\bENOENT\b/;

const turns = z.array(z.object({ from: z.number(), to: z.number(), lines: z.array(z.string()) }));

/** The paths that an error message is about. A shell puts its own path first, and does not quote one that has spaces. */
function pathsIn(line: string): string[] {
  const quoted = Array.from(line.matchAll(/(?<!\w)['"‘`]([^'"’`]+)['"’`]/g), ([, text = ""]) => text);
  const parts = line.split(": ");
  const named = parts.slice(parts.length > 2 ? 1 : 0).flatMap((part) => (/^[.~/]/.test(part) ? part : part.split(" ")));
  return (quoted.length > 0 ? quoted : named).filter((text) => /[./]/.test(text));
}

/** The lines of a command's output that tell of a blocked path. A hidden file looks as if it did not exist. */
export function blockedLinesIn(output: string, isProtected: (path: string, isMissing: boolean) => boolean): string[] {
  const lines = stripVTControlCharacters(output)
    .split("\n")
    .filter((line) => line.length < 1000);
  return lines.filter((line) => {
    const isMissing = NOT_FOUND.test(line);
    if (/Read-only file system|\bEROFS\b/.test(line)) return true;
    if (!isMissing && !REFUSED_BY_SYSTEM.test(line)) return false;
    return pathsIn(line).some((path) => isProtected(path, isMissing));
  });
}

export class BlockedReports {
  readonly #store: KitHost["store"];
  /** The lines for each thread's running turn. One that comes between turns waits for the next. */
  readonly #pending = new Map<string, Set<string>>();

  constructor(store: KitHost["store"]) {
    this.#store = store;
  }

  add(thread: string, line: string): void {
    const lines = this.#pending.get(thread) ?? new Set();
    if (lines.size < MAX_LINES)
      this.#pending.set(thread, lines.add(line.trim().slice(0, MAX_LINE_LENGTH).toWellFormed()));
  }

  async endTurn(thread: string, from: number): Promise<void> {
    const lines = [...(this.#pending.get(thread) ?? [])];
    this.#pending.delete(thread);
    if (lines.length === 0) return;
    const earlier = (await this.#store.read(`blocked/${thread}`, turns)) ?? [];
    await this.#store.write(`blocked/${thread}`, [...earlier, { from, to: Date.now(), lines }].slice(-MAX_TURNS));
  }

  async at(thread: string, time: number): Promise<string[]> {
    const all = await this.#store.read(`blocked/${thread}`, turns);
    return all?.findLast(({ from, to }) => from <= time && time <= to)?.lines ?? [];
  }

  async erase(thread: string): Promise<void> {
    this.#pending.delete(thread);
    if (await this.#store.read(`blocked/${thread}`, turns)) await this.#store.write(`blocked/${thread}`, undefined);
  }
}
