// A page shows whatever its user types and is signed in to, so even watching one needs `write`.
import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";

/** Providers refuse larger pictures once a conversation holds many. */
export const MAX_SIDE = 2000;
export const MIN_SIDE = 200;
export const MAX_TYPED_LENGTH = 1_000_000;
export const MAX_SENT_FILES = 100;
export const MAX_SENT_MB = 25;

export const SIZES = {
  phone: { width: 390, height: 844 },
  tablet: { width: 820, height: 1180 },
  desktop: { width: 1280, height: 800 },
};

const side = z.int().check(z.minimum(MIN_SIDE), z.maximum(MAX_SIDE));
/** With `fits`, it follows the panel of whoever looks. */
export const size = z.object({ width: side, height: side, fits: z.optional(z.boolean()) });
export type Size = z.infer<typeof size>;

/** What the page waits for from the user. `accept` and `multiple` are those of its file field. */
const userRequest = z.object({
  id: z.string(),
  kind: z.enum(["files", "folder", "clipboard"]),
  multiple: z.optional(z.boolean()),
  accept: z.optional(z.string()),
});
export type UserRequest = z.infer<typeof userRequest>;

/** It has a `size` once it is complete. */
const downloadRow = z.object({
  id: z.string(),
  name: z.string(),
  size: z.optional(z.int()),
  problem: z.optional(z.string()),
});
export type DownloadRow = z.infer<typeof downloadRow>;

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
  request: z.optional(userRequest),
  downloads: z.optional(z.array(downloadRow)),
  /** Counts up when the page copies something. */
  copies: z.optional(z.int()),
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
const typed = z.string().check(z.maxLength(MAX_TYPED_LENGTH, "at most 1,000,000 characters can be typed at once"));
const sentFile = z.object({ name: z.string(), mime: z.string(), bytes: z.instanceof(Uint8Array) });
export type SentFile = z.infer<typeof sentFile>;
const sentFiles = z.array(sentFile).check(z.maxLength(MAX_SENT_FILES));
const pasted = z.object({ text: typed, html: typed, files: sentFiles });
export type Pasted = z.infer<typeof pasted>;

/** The element at a point, or else the one with the focus, and then `up` levels above it. */
const aim = z.object({ at: z.optional(z.object(point)), up: z.int().check(z.minimum(0)) });
export type Aim = z.infer<typeof aim>;
const extent = { width: z.number(), height: z.number() };
/** `box` is in the view's pixels. `above` counts the levels that could really be climbed. */
export const outline = z.object({
  selector: z.string(),
  name: z.string(),
  box: z.object({ ...point, ...extent }),
  above: z.int(),
});
export type Outline = z.infer<typeof outline>;
const pickedElement = z.extend(outline, {
  html: z.string(),
  url: z.string(),
  view: z.object(extent),
  png: z.instanceof(Uint8Array),
});
export type PickedElement = z.infer<typeof pickedElement>;

export const input = z.discriminatedUnion("type", [
  z.object({ type: z.literal("move"), ...point }),
  z.object({ type: z.enum(["down", "up"]), ...point, button, clicks: z.int(), held }),
  z.object({ type: z.literal("wheel"), ...point, dx: z.number(), dy: z.number() }),
  z.object({ type: z.literal("key"), key: z.string().check(z.maxLength(40)), held }),
  z.object({ type: z.literal("text"), text: typed }),
  z.extend(pasted, { type: z.literal("paste") }),
  /** Asks for an element's outline. The page gets no event. */
  z.extend(aim, { type: z.literal("aim") }),
  /** Picks an entry of the drop-down list that has the focus. */
  z.object({ type: z.literal("choose"), index: z.int() }),
]);
export type Input = z.infer<typeof input>;

/** The results of an input that no frame shows. */
export const actionResult = z.object({
  choices: z.optional(z.array(z.object({ label: z.string(), chosen: z.boolean(), disabled: z.boolean() }))),
  outline: z.optional(outline),
});
export type ActionResult = z.infer<typeof actionResult>;

export const addressText = z.string().check(z.maxLength(32_000, "an address can be up to 32,000 characters long"));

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
  /** Answers the page's request. With neither files nor a text, it declines. */
  give: repeatable("write", { id: z.string(), files: z.optional(sentFiles), text: z.optional(typed) }),
  /** The text that the page has copied last. */
  copied: repeatable("write", {}, z.string()),
  /** A part of a download, from that offset. */
  download: repeatable("write", { id: z.string(), start: z.int().check(z.minimum(0)) }, z.instanceof(Uint8Array)),
  "dismiss-download": repeatable("write", { id: z.string() }),
  pick: repeatable("write", aim.shape, pickedElement),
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
