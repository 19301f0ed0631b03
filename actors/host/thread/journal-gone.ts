import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { Journal } from "../runtime.ts";

/** A thread can outlast its file: until the index notices, and for as long as it has work. Returns the locator. */
export function checkIsThere(journal: Journal, locator: string): string {
  if (journal.mark(locator) !== undefined) return locator;
  throw new Refusal(
    "failed",
    `The session file ${locator} is gone. Put it back, or repair the thread to go on without its history.`,
  );
}
