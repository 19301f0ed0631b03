import { expect, test } from "vitest";
import { meaningOfEnter } from "../../../machines/client/composer/send-keys.ts";

const CHORDS = [
  { mod: false, shift: false },
  { mod: false, shift: true },
  { mod: true, shift: false },
  { mod: true, shift: true },
];
const PLAIN = ["send", "newline", "other", "other"];
const WITH_MOD = ["newline", "newline", "send", "other"];

test.each([
  ["enter", { multiline: true, onScreenKeyboard: false }, PLAIN],
  ["multiline", { multiline: false, onScreenKeyboard: false }, PLAIN],
  ["multiline", { multiline: true, onScreenKeyboard: false }, WITH_MOD],
  ["modEnter", { multiline: false, onScreenKeyboard: false }, WITH_MOD],
  ["enter", { multiline: false, onScreenKeyboard: true }, WITH_MOD],
] as const)("with %s and %j, Enter alone, with Shift, with Mod and with both means %j", (shortcut, field, meanings) => {
  expect(CHORDS.map((chord) => meaningOfEnter(shortcut, { ...chord, ...field }))).toEqual(meanings);
});
