// A page shows whatever its user types and is signed in to, so even watching one needs `write`.
import { type Address, command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

/** Providers refuse larger pictures once a conversation holds many. */
export const MAX_SIDE = 2000;
export const MIN_SIDE = 200;
export const MAX_TYPED_LENGTH = 1_000_000;

export const SIZES = {
  phone: { width: 390, height: 844 },
  tablet: { width: 820, height: 1180 },
  desktop: { width: 1280, height: 800 },
};

const side = z.int().check(z.minimum(MIN_SIDE), z.maximum(MAX_SIDE));
/** With `fits`, it follows the panel of whoever looks. */
export const size = z.object({ width: side, height: side, fits: z.optional(z.boolean()) });
export type Size = z.infer<typeof size>;

export const status = z.object({
  phase: z.enum(["closed", "opening", "open"]),
  /** It stays after the page has closed, to open it again. */
  url: z.optional(z.string()),
  title: z.optional(z.string()),
  size: z.optional(size),
  loading: z.optional(z.boolean()),
  canGoBack: z.optional(z.boolean()),
  canGoForward: z.optional(z.boolean()),
  isPopUp: z.optional(z.boolean()),
  /** Why the page did not load, or has closed. */
  problem: z.optional(z.string()),
  dialog: z.optional(z.object({ kind: z.string(), message: z.string(), given: z.string() })),
  /** Counts up as the console changes. */
  logged: z.optional(z.int()),
  errors: z.optional(z.int()),
});
export type Status = z.infer<typeof status>;

export const logLine = z.object({ id: z.int(), level: z.enum(["log", "warning", "error"]), text: z.string() });
export type LogLine = z.infer<typeof logLine>;

/** A JPEG, and the size in the page's own pixels of what it shows. */
export const frame = z.object({
  id: z.string(),
  bytes: z.instanceof(Uint8Array),
  width: z.number(),
  height: z.number(),
});
export type Frame = z.infer<typeof frame>;

const point = { x: z.number(), y: z.number() };
const held = z.array(z.enum(["Alt", "Control", "Meta", "Shift", "ControlOrMeta"]));
export type Held = z.infer<typeof held>;
const button = z.enum(["left", "middle", "right"]);
export const input = z.discriminatedUnion("type", [
  z.object({ type: z.literal("move"), ...point }),
  z.object({ type: z.enum(["down", "up"]), ...point, button, clicks: z.int(), held }),
  z.object({ type: z.literal("wheel"), ...point, dx: z.number(), dy: z.number() }),
  z.object({ type: z.literal("key"), key: z.string().check(z.maxLength(40)), held }),
  z.object({
    type: z.literal("text"),
    text: z.string().check(z.maxLength(MAX_TYPED_LENGTH, "at most 1,000,000 characters can be typed at once")),
  }),
  /** Picks an entry of the drop-down list that has the focus. */
  z.object({ type: z.literal("choose"), index: z.int() }),
]);
export type Input = z.infer<typeof input>;

/** The results of an input that no frame shows. */
export const actionResult = z.object({
  choices: z.optional(z.array(z.object({ label: z.string(), chosen: z.boolean(), disabled: z.boolean() }))),
  copied: z.optional(z.string()),
});
export type ActionResult = z.infer<typeof actionResult>;

export const addressText = z.string().check(z.maxLength(32_000, "an address holds at most 32,000 characters"));

/** What a client does with a page that is open. */
export const pageMessages = {
  /** Waits for a frame other than `seen`. A client asks when it has drawn the last, so none piles up. */
  frame: repeatable("write", { seen: z.optional(z.string()) }, z.optional(frame)),
  /** The same `batch` again does nothing, so that a reconnect clicks nothing twice. */
  input: repeatable("write", { batch: z.string(), events: z.array(input).check(z.maxLength(1000)) }, actionResult),
  go: command("write", { to: z.enum(["back", "forward", "reload"]) }),
  resize: command("write", { size }),
  /** The same, unless someone has picked a size meanwhile. */
  fit: repeatable("write", { size }),
  answer: command("write", { accept: z.boolean(), text: z.optional(z.string()) }),
  console: repeatable("write", {}, z.array(logLine)),
  "clear-console": command("write", {}),
  /** The pop-up in front, else the page. */
  close: command("write", {}),
};

export const previewProtocol = {
  feed: wholeFeed("write", status),
  messages: {
    ...pageMessages,
    /** `size` is for a page that has none yet. */
    open: command("write", { cwd: z.string(), address: addressText, size: z.optional(size) }),
    /** Closes the page, and deletes its cookies and storage. */
    forget: command("write", {}),
  },
};

/** The page of a thread, or of the draft that will become it. */
export const previewOf = (thread: string): Address<typeof previewProtocol> => ({
  path: `kit/tau.preview/${thread}`,
  protocol: previewProtocol,
});
