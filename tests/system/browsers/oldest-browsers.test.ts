// The oldest browsers cannot run here, so the built page is checked against MDN's record of what they support.
import { globSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { OLDEST_BROWSERS } from "../../../machines/client/device/oldest-browsers.ts";

const { api, css, javascript } = createRequire(import.meta.url)("@mdn/browser-compat-data");

/** What the page uses only where a browser has it, and what happens elsewhere. */
const OPTIONAL = {
  "Symbol.dispose": "The highlighter declares a method by this name, which nothing calls.",
  "anchor-name": "Toasts have a fixed place.",
  "caret-shape": "Vim's normal mode has the ordinary caret.",
  "field-sizing": "A review comment has a row for each line.",
  "math-shift": "Some exponents in a formula sit a little higher.",
  "overflow-anchor": "It only switches anchoring off.",
  "scrollbar-color": "Scroll bars have the system's colour.",
  "text-box": "A tool's name and its subject may be a pixel off each other's baseline.",
  "text-size-adjust": "Only phones enlarge text, and iOS gets the prefixed property.",
};

function isMissing({ __compat: feature }) {
  return Object.entries(OLDEST_BROWSERS).some(
    ([browser, oldest]) =>
      feature &&
      ![feature.support[browser]]
        .flat()
        .some(
          ({ version_added: since, flags }) => !flags && parseFloat(String(since).replace("≤", "")) <= Number(oldest),
        ),
  );
}

const missingIn = (features: object) => Object.entries(features).flatMap(([name, one]) => (isMissing(one) ? name : []));

function namesIn(files: string, pattern: RegExp): Set<string> {
  const texts = globSync(inRoot(`dist/page/**/${files}`)).map((path) => readFileSync(path, "utf8"));
  return new Set(texts.flatMap((text) => Array.from(text.matchAll(pattern), ([, name]) => name)));
}

test("the page needs no built-in and no CSS property that the oldest supported browsers lack", () => {
  const classes = namesIn("*.js", /\bnew ([A-Z]\w+)/g);
  const statics = namesIn("*.js", /\b([A-Z]\w+\.\w+)/g);
  const methods = namesIn("*.js", /\.(\w+)\(/g);
  const properties = namesIn("*.css", /[{;]([a-z][a-z-]+):/g);
  const builtIns = { ...javascript.builtins, URL: api.URL, AbortSignal: api.AbortSignal };
  // A minified call does not show its receiver's type, so methods are checked only for the most used types.
  const receivers = [api.Blob, ...["Array", "Map", "Set", "String", "Uint8Array"].map((name) => builtIns[name])];

  const used = [
    ...missingIn({ ...api, ...builtIns }).filter((name) => classes.has(name)),
    ...Object.entries(builtIns)
      .flatMap(([owner, members]) => missingIn(members).map((name) => `${owner}.${name.replace("_static", "")}`))
      .filter((name) => statics.has(name)),
    ...receivers.flatMap(missingIn).filter((name) => methods.has(name)),
    ...missingIn(css.properties).filter((name) => properties.has(name)),
  ];
  expect(used.toSorted()).toEqual(Object.keys(OPTIONAL).toSorted());
});
