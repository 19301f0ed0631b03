import type { AccessLevel } from "../machines/protocol/prompt.ts";

/** Whether the page runs on macOS or iOS. */
export const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);
/** Safari, GNOME Web, and every browser on iOS. Use it only for behaviour that cannot be detected as a feature. */
export const IS_WEBKIT = navigator.vendor === "Apple Computer, Inc.";

const MAC_KEYS: Record<string, string> = { mod: "⌘", shift: "⇧", alt: "⌥", ctrl: "⌃", enter: "↵", meta: "⌘" };
const KEYS: Record<string, string> = {
  mod: "Ctrl",
  escape: "Esc",
  up: "↑",
  down: "↓",
  left: "←",
  right: "→",
  pageup: "PgUp",
  pagedown: "PgDn",
  plus: "+",
};

/** Formats a chord such as "mod+shift+m" as this platform's keyboards label it. */
export function formatChord(chord: string): string {
  const names = chord.split("+").map((key) => (IS_MAC ? MAC_KEYS[key] : undefined) ?? KEYS[key] ?? capitalized(key));
  return names.join(IS_MAC ? "" : "+");
}

/** A preference's option, whose name may hold a chord. */
export function optionLabel(label: string): string {
  return label.replace("Mod+Enter", formatChord("mod+enter"));
}

/** What the interface calls each access level. */
export const ACCESS_LABELS: Record<AccessLevel, string> = {
  "read-only": "Read-only",
  ask: "Ask first",
  edits: "Allow edits",
  sandbox: "Sandbox",
  default: "Agent's own rules",
  full: "Full access",
};

/** Removes a thread's id from the host's message, since the id means nothing to a user who has that thread open. */
export function withoutThreadId(message: string, thread: string): string {
  return message.replace(`no thread ${thread}`, "no such thread").replace(`thread ${thread}`, "thread");
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Returns the last part of a path. */
export function folderName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** Returns a thread's title, or what an untitled thread is called. */
export function titleOrUntitled(title: string): string {
  return title || "Untitled thread";
}

/** Creating a formatter takes milliseconds, so each is created on first use. */
function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}

const compact = once(() => new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }));
const clock = once(() => new Intl.DateTimeFormat(undefined, { timeStyle: "short" }));
const day = once(() => new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" }));
const dayWithYear = once(() => new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }));

/** Formats a number compactly, such as "1.2K". */
export function formatCount(count: number): string {
  return compact().format(count);
}

export function formatBytes(bytes: number): string {
  return bytes < 1024
    ? `${bytes} bytes`
    : bytes < 1024 ** 2
      ? `${Math.round(bytes / 1024)} KB`
      : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

/** Formats an amount in dollars. */
export function formatCost(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

const CLEAR_WITHOUT_YEAR_MS = 300 * 86_400_000;

/** Formats a time as its hour if it is today, and otherwise as its day. Unlike "5 minutes ago", this needs no timer. */
export function formatWhen(at: number): string {
  const [then, now] = [new Date(at), new Date()];
  if (Number.isNaN(then.getTime())) return "";
  if (then.toDateString() === now.toDateString()) return clock().format(at);
  return (Math.abs(now.getTime() - at) < CLEAR_WITHOUT_YEAR_MS ? day : dayWithYear)().format(at);
}

/** Formats a time, with its day unless that is today. */
export function formatMoment(at: number): string {
  const when = formatWhen(at);
  return when === "" || when === clock().format(at) ? when : `${when}, ${clock().format(at)}`;
}

/** The name of a thinking level. */
export function thinkingLabel(level: string): string {
  return level === "xhigh" ? "Extra high" : capitalized(level);
}
