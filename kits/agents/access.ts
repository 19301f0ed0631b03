// How much access a child may have.
import { Prompt } from "tau/kit";
import type { AccessLevel } from "../access/protocol.ts";

/** `mode` counts for a parent only: a child starts in its runtime's usual one. */
export interface AccessSettings {
  readonly runtime: string;
  readonly access: AccessLevel;
  readonly mode?: string;
}

export interface SpawnConditions {
  /** The child works in its parent's folder, where the same files of rules hold. */
  readonly sameFolder: boolean;
  /** A kit limits the hosts that commands may reach there, which runtimes enforce in different ways or not at all. */
  readonly networkLimited: boolean;
}

const READING_MODES = /^(plan|ask)$/i;
/** These modes do not restrict what the access level allows. */
const OPEN_MODES = /^(default|build|agent|acceptEdits|autoEdit|yolo)$/i;

/** The most that a child on `runtime` may have. With `default`, it may have `ask` and `read-only` too, but not `full`. */
export function ceilingFor(
  parent: AccessSettings,
  runtime: string,
  { sameFolder, networkLimited }: SpawnConditions,
): AccessLevel {
  const { access, mode = "default" } = parent;
  if (access === "read-only" || READING_MODES.test(mode)) return "read-only";
  if (access === "sandbox") return OPEN_MODES.test(mode) ? "sandbox" : "read-only";
  if (access === "ask" || !OPEN_MODES.test(mode) || (networkLimited && runtime !== parent.runtime)) return "ask";
  if (access === "edits") return "edits";
  // Pi has no rules of its own. What another runtime's allow is known to that runtime alone.
  if (access === "full" || parent.runtime === "pi") return "full";
  return runtime === parent.runtime && sameFolder ? "default" : "ask";
}

/** The most access that is within both levels. A child that wants its runtime's default takes its parent's limits. */
export function lowerOf(wanted: AccessLevel, ceiling: AccessLevel): AccessLevel {
  if (wanted === "default" && (ceiling === "edits" || ceiling === "sandbox")) return ceiling;
  // At these levels, a remembered rule would run a command outside the sandbox without asking.
  if (ceiling === "sandbox" && (wanted === "ask" || wanted === "edits")) return "read-only";
  return Prompt.stricter(wanted, ceiling);
}
