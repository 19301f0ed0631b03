import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { Journal } from "../runtime.ts";

/** A thread can outlast its file: until the index notices, and for as long as it has work. Returns the locator. */
export function checkIsThere(journal: Journal, locator: string): string {
  if (journal.mark(locator) !== undefined) return locator;
  throw new Refusal(
    "failed",
    `The session file ${locator} is missing. Restore it, or repair the thread to continue without its history.`,
  );
}
