import type { SideUsage } from "../../../machines/protocol/runtime.ts";
import { appendEntries } from "./append.ts";

const KIND = "side_question";

interface SessionManager {
  appendUsage(kind: string, provider: string, model: string, usage: unknown): unknown;
}

/**
 * Pi's entry for usage counts in the session's totals, and the model never sees it.
 * `manager` is given if this process has the session open, and has read all that is in its file.
 */
export function addUsage(journal: string, { provider, model, usage }: SideUsage, manager?: SessionManager): void {
  if (manager) manager.appendUsage(KIND, provider, model, usage);
  else appendEntries(journal, [{ type: "usage", kind: KIND, provider, model, usage }]);
}
