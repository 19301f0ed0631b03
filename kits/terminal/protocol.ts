// A terminal shows whatever its user types and reads, so even watching one needs `write`.
import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";

export const SCROLLBACK_LINES = 5000;
export const MAX_INPUT_BYTES = 4 * 1024 ** 2;
export const MAX_CELLS_A_SIDE = 1000;
const PATH = "kit/tau.terminal";

const cells = z.int().check(z.minimum(1), z.maximum(MAX_CELLS_A_SIDE));
export const size = z.object({ cols: cells, rows: cells });
export type Size = z.infer<typeof size>;

const hexColor = z.string().check(z.regex(/^#[\da-f]{6}$/));
export const colors = z.object({ foreground: hexColor, background: hexColor });
export type Colors = z.infer<typeof colors>;

/** Terminals with one `tab` show side by side, and those with one `column` above each other. */
const terminalInfo = z.object({
  id: z.string(),
  tab: z.string(),
  column: z.string(),
  cwd: z.string(),
  title: z.string(),
  /** Why its shell has failed. */
  failure: z.optional(z.string()),
});
export type TerminalInfo = z.infer<typeof terminalInfo>;

const split = z.object({ of: z.string(), side: z.enum(["right", "below"]) });
export type Split = z.infer<typeof split>;

const script = z.string().check(
  z.maxLength(30_000, "a command can be up to 30,000 characters long"),
  z.refine((text) => !text.includes("\0"), "a command cannot contain a NUL character"),
);

export const listProtocol = {
  feed: wholeFeed("write", z.array(terminalInfo)),
  messages: {
    /** Answers with the new terminal's id. `run` comes before its first prompt. */
    open: command("write", { cwd: z.string(), run: z.optional(script), split: z.optional(split) }, z.string()),
    /** Opens one, unless there is one in that folder. Answers with its id if it is new. */
    ensure: repeatable("write", { cwd: z.string() }, z.optional(z.string())),
    close: command("write", { id: z.string() }),
    /** The draft is gone. Its terminals end, unless it has become a thread. */
    "draft-left": repeatable("write", {}),
  },
};

/** The terminals of a thread, or of the draft that will become it. */
export const terminalsOf = (thread: string): Address<typeof listProtocol> => ({
  path: `${PATH}/thread/${thread}`,
  protocol: listProtocol,
});

/** `text` draws the scrollback and the screen on an empty terminal of that size, as they were after change `at`. */
export const picture = z.extend(size, { text: z.string(), at: z.int() });
export type Picture = z.infer<typeof picture>;

export const screenEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("printed"), at: z.int(), text: z.string() }),
  z.extend(size, { type: z.literal("resized"), at: z.int() }),
  z.object({ type: z.literal("input-refused") }),
]);
export type ScreenEvent = z.infer<typeof screenEvent>;

export const screenProtocol = {
  // The screen is in the worker, so a watcher asks for its `picture` after each snapshot, and folds the events itself.
  feed: { access: "write" as const, state: z.null(), event: screenEvent, fold: (): null => null },
  messages: {
    picture: repeatable("write", {}, picture),
    type: repeatable("write", { bytes: z.instanceof(Uint8Array) }),
    /** The client in use sends its size and colours, and the other clients adopt that size. */
    lead: repeatable("write", { size, colors }),
  },
};

export const screenOf = (id: string): Address<typeof screenProtocol> => ({
  path: `${PATH}/screen/${id}`,
  protocol: screenProtocol,
});
