import { expect, test } from "vitest";
import { footerLayout } from "../../../machines/client/composer/footer-layout.ts";

test("as the footer narrows, controls first lose their labels and then leave the row one by one", () => {
  const stages = new Set(Array.from({ length: 801 }, (_, lost) => JSON.stringify(footerLayout(800 - lost, 2))));
  expect([...stages].map((stage) => JSON.parse(stage))).toEqual([
    { labels: true, inRow: 2 },
    { labels: false, inRow: 2 },
    { labels: false, inRow: 1 },
    { labels: false, inRow: 0 },
  ]);
});

test("before the footer is measured, every control is in the row", () => {
  expect(footerLayout(Infinity, 3)).toEqual({ labels: true, inRow: 3 });
});
