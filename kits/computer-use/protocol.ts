// A screen shows whatever its user types and is signed in to, so even watching one needs `write`.
import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";
import { frame, input } from "../preview/protocol.ts";

export const KIT = "tau.computer-use";
/** Text is typed key by key, so this much takes about two minutes. */
export const MAX_TEXT_LENGTH = 10_000;

/** A `sandboxed` display is a private one that runs inside its thread's sandbox. */
const screenKind = z.enum(["private", "sandboxed", "real"]);
export type ScreenKind = z.infer<typeof screenKind>;

const status = z.object({
  phase: z.enum(["closed", "opening", "open"]),
  kind: z.optional(screenKind),
  /** The user has taken over, and the agent's calls wait. */
  isTakenOver: z.boolean(),
  /** Why it did not open, or has closed by itself. */
  problem: z.optional(z.string()),
});
export type Status = z.infer<typeof status>;

export const screenProtocol = {
  feed: wholeFeed("write", status),
  messages: {
    /** Captures the screen once, after a pause, and answers with the frame unless it is `seen`. */
    frame: repeatable("write", { seen: z.optional(z.string()) }, z.optional(frame)),
    /** It is refused unless the user has taken over. The same `batch` again does nothing. */
    input: repeatable("write", { batch: z.string(), events: z.array(input).check(z.maxLength(1000)) }),
    "take-over": command("write", {}),
    "hand-back": command("write", {}),
    /** Closes the screen, and stops the thread's turn if one is running. */
    stop: command("write", {}),
  },
};

export const SCREEN_PREFIX = "screen/";

export const screenOf = (thread: string): Address<typeof screenProtocol> => ({
  path: `kit/${KIT}/${SCREEN_PREFIX}${thread}`,
  protocol: screenProtocol,
});
