// The tokens are a contract: a theme that sets them has set everything.
import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";

const TOKENS = "ui/tokens.css";
const sources = new Map(
  globSync("{ui,kits,actors/main}/**/*.{css,ts,tsx,html}", { cwd: inRoot(".") }).map((path) => [
    path,
    readFileSync(inRoot(path), "utf8"),
  ]),
);

/** Properties that take a colour, and the words other than colours that their values may hold. */
const PAINTS =
  /(?:^|[{;\s])((?:[\w-]*color|background|border(?:-(?:top|right|bottom|left|inline|block))?|outline|fill|stroke|(?:box|text)-shadow))\s*:\s*([^;{}]+);/g;
const NO_COLOURS = new Set(
  "none inherit transparent currentcolor solid dashed inset padding-box light-dark calc important repeating-conic-gradient".split(
    " ",
  ),
);

function coloursIn(path: string, text: string): string[] {
  const literal =
    text.match(
      /(?<![\w&#.])#(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})\b(?![\w(:-]| =)|\b(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\(/gi,
    ) ?? [];
  const values = path.endsWith(".css") ? [...text.matchAll(PAINTS)].map(([, , value]) => value!) : [];
  const words = values.flatMap(
    (value) => value.replaceAll(/var\([\w-]+\)|[\d.]+\w*/g, "").match(/[a-z][a-z-]+/gi) ?? [],
  );
  return [...literal, ...words.filter((word) => !NO_COLOURS.has(word))];
}

function undefinedTokens(texts: readonly string[]): string[] {
  const all = texts.join("\n");
  const defined = new Set([...all.matchAll(/(--[\w-]+)"?:/g)].map(([, name]) => name));
  // Base UI sets these on its own popups.
  const given = /^--(available-(width|height)|drawer-swipe-movement-y)$/;
  return [...all.matchAll(/var\((--[\w-]+)/g)]
    .map(([, name]) => name!)
    .filter((name) => !defined.has(name) && !given.test(name));
}

type Rgba = [number, number, number, number];

function colourOf(token: string, scheme: 0 | 1): Rgba {
  const hex = new RegExp(`${token}: light-dark\\(#(\\w+), #(\\w+)\\)`).exec(sources.get(TOKENS)!)![scheme + 1]!;
  return hex
    .padEnd(8, "f")
    .match(/../g)!
    .map((pair) => Number.parseInt(pair, 16) / 255) as Rgba;
}

/** `layers` are painted from the bottom up. */
function luminance(layers: readonly Rgba[]): number {
  const channel = (at: number) => layers.reduce((below, layer) => below * (1 - layer[3]) + layer[at]! * layer[3], 0);
  const linear = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => sum + weight * linear(channel(at)), 0);
}

function contrast(text: Rgba, ground: readonly Rgba[]): number {
  const [low, high] = [luminance(ground), luminance([...ground, text])].toSorted((a, b) => a - b);
  return (high! + 0.05) / (low! + 0.05);
}

test("the checks below detect the mistakes that they look for", () => {
  expect(
    coloursIn("a.css", "a { color: red; border: 1px solid #abc; fill: rgb(0 0 0); background: var(--x); }"),
  ).toEqual(["#abc", "rgb(", "red", "abc", "rgb"]);
  expect(undefinedTokens([":root { --a: 1; }", "a { color: var(--a); fill: var(--b); }"])).toEqual(["--b"]);
  expect(contrast([0x77 / 255, 0x77 / 255, 0x77 / 255, 1], [[1, 1, 1, 1]])).toBeCloseTo(4.48, 2);
});

test("no colour is written outside the tokens", () => {
  const found = [...sources].flatMap(([path, text]) =>
    path === TOKENS ? [] : coloursIn(path, text).map((colour) => `${path}: ${colour}`),
  );
  expect(found).toEqual([]);
});

test("no font or duration is written outside the tokens", () => {
  const sheets = [...sources].filter(([path]) => path.endsWith(".css") && path !== TOKENS);
  const own = /font-family:(?! var\()[^;]+|(?:animation|transition)[\w-]*:[^;]*\b[\d.]+m?s\b/g;
  expect(sheets.flatMap(([path, text]) => (text.match(own) ?? []).map((rule) => `${path}: ${rule}`))).toEqual([]);
});

test("every token that is used is defined", () => {
  expect(undefinedTokens([...sources.values()])).toEqual([]);
});

test.each([
  ["light", 0],
  ["dark", 1],
] as const)("in %s, text meets WCAG AA on every background that it is drawn on", (_, scheme) => {
  const texts = [...sources.get(TOKENS)!.matchAll(/--(text(?:-soft|-quiet)?|accent|good|bad|ask|syntax-\w+):/g)].map(
    ([, name]) => `--${name}`,
  );
  const grounds = ["--ground", "--ground-side", "--ground-raised", "--ground-sunken", "--ground-bubble"];
  const washes = ["--ground-hover", "--ground-active", "--accent-wash", "--good-wash", "--bad-wash", "--ask-wash"];
  const pairs = [
    ...texts.flatMap((text) => grounds.map((ground) => [text, ground])),
    ...texts.flatMap((text) => grounds.slice(0, 4).flatMap((ground) => washes.map((wash) => [text, ground, wash]))),
    ...["--accent", "--accent-hover", "--bad"].map((ground) => ["--text-on-accent", ground]),
    ...grounds.map((ground) => ["--text", ground, "--found"]),
    ...["--good", "--bad"].map((sign) => ["--text", "--ground", `${sign}-wash`, `${sign}-mark`]),
  ];
  const weak = pairs.flatMap((names) => {
    const [text, ...ground] = names.map((name) => colourOf(name, scheme));
    const ratio = contrast(text!, ground);
    return ratio < 4.5 ? [`${names.join(" on ")}: ${ratio.toFixed(2)}`] : [];
  });
  expect([texts.length, weak]).toEqual([12, []]);
});
