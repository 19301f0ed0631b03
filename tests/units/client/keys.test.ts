import { expect, test } from "vitest";
import { applies, bindingsOf } from "../../../machines/keys/bindings.ts";
import { canonical, chordOfPress, isForTyping, isReservedByBrowsers } from "../../../machines/keys/chords.ts";
import { collisionsOf, CONTEXTS } from "../../../machines/keys/collisions.ts";
import { whenClauseError, parseWhen } from "../../../machines/keys/when.ts";
import { Registry } from "../../../machines/kit/registry.ts";
import type { Contribution } from "../../../machines/kit/slot.ts";
import { CORE } from "../../../ui/shell/core.tsx";
import { commands } from "../../../ui/slots.ts";

const registry = new Registry();
registry.add("core", CORE);
const kits = import.meta.glob<Contribution[]>("../../../kits/*/view.tsx", { eager: true, import: "default" });
for (const [path, contributions] of Object.entries(kits)) registry.add(path, contributions);
const DEFAULTS = registry.read(commands);

const press = (key: string, code: string, held = "") => ({
  key,
  code,
  ctrlKey: held.includes("ctrl"),
  metaKey: held.includes("meta"),
  altKey: held.includes("alt"),
  shiftKey: held.includes("shift"),
});

test.each([
  [press("k", "KeyK", "ctrl"), false, "mod+k"],
  [press("k", "KeyK", "ctrl"), true, "ctrl+k"],
  [press("M", "KeyM", "meta shift"), true, "mod+shift+m"],
  [press("®", "KeyR", "alt"), true, "alt+r"],
  [press("л", "KeyK", "ctrl"), false, "mod+k"],
  [press("z", "KeyY", "ctrl"), false, "mod+z"],
  [press(",", "KeyM", "ctrl"), false, "mod+,"],
  [press("&", "Digit1", "ctrl"), false, "mod+1"],
  [press("<", "Comma", "ctrl shift"), false, "mod+shift+,"],
  [press("+", "NumpadAdd", "ctrl"), false, "mod+plus"],
  [press("ArrowUp", "ArrowUp", "alt"), false, "alt+up"],
  [press("Shift", "ShiftLeft", "shift"), false, undefined],
])("the key press %o (Mac: %s) is the chord %s", (pressed, mac, chord) => {
  expect(chordOfPress(pressed, mac)).toBe(chord);
});

test("a chord has one spelling for each platform", () => {
  expect([canonical("Shift+Ctrl+Esc", false), canonical("shift+cmd+P", true), canonical("ctrl+tab", true)]).toEqual([
    "mod+shift+escape",
    "mod+shift+p",
    "ctrl+tab",
  ]);
});

test("a text field keeps the keys that type and move the caret, but not Escape or function keys", () => {
  expect(["j", "shift+j", "f", "enter", "left", "escape", "f2", "mod+j"].filter(isForTyping)).toEqual([
    "j",
    "shift+j",
    "f",
    "enter",
    "left",
  ]);
});

test.each([
  ["", true],
  ["a || b && c", true],
  ["(a || b) && c", false],
  ["!b && !(c || !a)", true],
])("when only `a` is true, %j is %s", (clause, result) => {
  expect(parseWhen(clause)((name) => name === "a")).toBe(result);
});

test.each([
  ["a &", 'needs && or || before "&"'],
  ["(a", 'needs ")" at its end'],
  ["a && || b", 'needs a name before "||"'],
  ["(".repeat(100_000), "up to 200 characters"],
])("an invalid condition is reported with its cause: %#", (clause, fault) => {
  expect(whenClauseError(clause)).toContain(fault);
});

test("the user's chords replace a command's defaults, keep its condition, and come last so that they win", () => {
  const offered = [
    { id: "a", keys: ["mod+a"], when: "stageFocus" },
    { id: "b", keys: ["mod+b"] },
    { id: "c", keys: ["mod+c"] },
  ];
  const bindings = bindingsOf(offered, { a: ["Ctrl+B", { key: "f2", when: "" }], c: [] }, false);
  expect(bindings.map(({ command, chord, when }) => `${command} ${chord} ${when}`)).toEqual([
    "b mod+b ",
    "a mod+b stageFocus",
    "a f2 ",
  ]);
  expect(applies(bindings[0]!, (name) => name === "settingsOpen")).toBe(false);
});

test.each([
  ["", "composerFocus", true],
  ["stageFocus", "composerFocus", false],
  ["editableFocus", "!editableFocus", false],
  ["stageFocus && !editableFocus", "terminalFocus", true],
])("one chord under the conditions %j and %j is a collision: %s", (one, other, collide) => {
  const [first, ...rest] = bindingsOf(
    [
      { id: "a", keys: ["ctrl+j"], when: one },
      { id: "b", keys: ["mod+j"], when: other },
    ],
    {},
    false,
  );
  expect(collisionsOf(first!, rest).length > 0).toBe(collide);
});

test.each([true, false])(
  "no default chords collide, and each command has one that browsers do not reserve (Mac: %s)",
  (mac) => {
    const bindings = bindingsOf(DEFAULTS, {}, mac);
    expect(bindings.filter((binding) => collisionsOf(binding, bindings).length > 0)).toEqual([]);
    expect(
      DEFAULTS.filter(({ keys }) => keys?.length && keys.every((chord) => isReservedByBrowsers(chord, mac))),
    ).toEqual([]);
  },
);

test("docs/keybindings.md is current (`npm run generate` writes it)", async () => {
  const code = (text = "") => (text.includes("`") ? `\`\` ${text} \`\`` : text && `\`${text.replaceAll("|", "\\|")}\``);
  const groups = [...Map.groupBy(DEFAULTS, ({ group }) => group)].flatMap(([group, members]) => [
    `## ${group}\n\n| Command | Chords | When | Id |\n| --- | --- | --- | --- |`,
    ...members.map(({ id, title, keys = [], when, slash }) => {
      const chords = keys.map((chord) => code(chord) + (isReservedByBrowsers(chord, false) ? " †" : ""));
      return `| ${title} | ${[...chords, ...(slash ? [code(`/${slash}`)] : [])].join(", ")} | ${code(when)} | ${code(id)} |`;
    }),
    "",
  ]);
  const text = [
    "# Default keybindings\n",
    "`npm run generate` writes this page from the commands. [workbench.md](workbench.md#keys) says how to change them.",
    "`mod` is ⌘ on a Mac and Ctrl elsewhere. A browser keeps the chords marked † for itself. A `/name` is sent from the composer.\n",
    ...groups,
    "## Contexts\n\n| Name | Holds while the keyboard is |\n| --- | --- |",
    ...Object.entries(CONTEXTS).map(([name, meaning]) => `| ${code(name)} | ${meaning} |`),
    "",
  ];
  await expect(text.join("\n")).toMatchFileSnapshot("../../../docs/keybindings.md");
});
