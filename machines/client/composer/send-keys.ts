import type { Preference } from "../device/preferences.ts";

export interface EnterPress {
  readonly mod: boolean;
  readonly shift: boolean;
  readonly multiline: boolean;
  /** An on-screen keyboard's return key writes a newline; the button sends. */
  readonly onScreenKeyboard: boolean;
}

/** `other` also sends, but it steers if the usual chord queues, and queues if that steers. */
export function meaningOfEnter(
  shortcut: Preference<"sendShortcut">,
  { mod, shift, multiline, onScreenKeyboard }: EnterPress,
): "send" | "other" | "newline" {
  const needsMod = onScreenKeyboard || shortcut === "modEnter" || (shortcut === "multiline" && multiline);
  if (needsMod) return mod ? (shift ? "other" : "send") : "newline";
  return mod ? "other" : shift ? "newline" : "send";
}
