import { expect, test } from "vitest";
import { paletteResults } from "../../../machines/client/search/palette-results.ts";
import { ranked } from "../../../machines/client/search/text-match.ts";

const found = {
  commands: [
    { label: "Compact context", keywords: "Thread" },
    { label: "New thread", keywords: "Thread" },
    { label: "Change theme…", keywords: "Workbench" },
  ],
  sources: [
    { title: "First", rows: [{ label: "From the first" }] },
    { title: "Empty", rows: [] },
    { title: "Second", rows: [{ label: "From the second" }] },
  ],
  settings: [{ label: "Threads running at once", keywords: "threads.maxRunning" }, { label: "Theme" }],
};
const labels = (query: string) => paletteResults(query, found).map(({ rows }) => rows.map(({ label }) => label).join());

test("results list commands that match by label, then each source, then Settings, then commands that match only by group", () => {
  expect(labels("thread")).toEqual([
    "New thread",
    "From the first",
    "From the second",
    "Threads running at once",
    "Compact context",
  ]);
});

test("with an empty query, the sources come first and Settings is left out", () => {
  expect(labels(" ")).toEqual(["From the first", "From the second", "Compact context,New thread,Change theme…"]);
});

test("matches rank as exact, prefix, word start, substring and keyword, ignoring case, accents and regex syntax", () => {
  const items = [
    { label: "Other", keywords: "cafe" },
    { label: "Decafeinated" },
    { label: "A café" },
    { label: "Cafeteria" },
    { label: "CAFÉ…" },
    { label: "Tea" },
  ];
  expect(ranked(items, "cafe").map(({ label }) => label)).toEqual([
    "CAFÉ…",
    "Cafeteria",
    "A café",
    "Decafeinated",
    "Other",
  ]);
  expect([ranked(items, ".*("), ranked(items, "café a")[0]]).toEqual([[], { label: "A café" }]);
});
