import { createHash } from "node:crypto";

/** Returns the id of the prompt that the trigger with this id causes. */
export function promptIdOf(trigger: string): string {
  return `trigger-${createHash("sha256").update(trigger).digest("hex").slice(0, 32)}`;
}
