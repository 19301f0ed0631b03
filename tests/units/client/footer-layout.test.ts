import { expect, test } from "vitest";
import { footerLayout } from "../../../machines/client/composer/footer-layout.ts";

test("as the footer narrows, controls lose their labels first, then leave one by one", () => {
  const stages = new Set(Array.from({ length: 801 }, (_, lost) => JSON.stringify(footerLayout(800 - lost, 2))));
  expect([...stages].map((stage) => JSON.parse(stage))).toEqual([
    { labels: true, inRow: 2 },
    { labels: false, inRow: 2 },
    { labels: false, inRow: 1 },
    { labels: false, inRow: 0 },
  ]);
});

test("before it is measured, everything is in the row", () => {
  expect(footerLayout(Infinity, 3)).toEqual({ labels: true, inRow: 3 });
});
