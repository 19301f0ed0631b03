import { expect, test } from "vitest";
import { footerLayout } from "../../../machines/client/composer/footer-layout.ts";

test("as the footer narrows, the other controls and then the thinking level give way to a control that is in force", () => {
  const stages = new Set(Array.from({ length: 801 }, (_, lost) => JSON.stringify(footerLayout(800 - lost, 1, 1))));
  expect([...stages].map((stage) => JSON.parse(stage))).toEqual([
    { labels: true, keepsInForce: true, others: 1, thinking: "label" },
    { labels: false, keepsInForce: true, others: 1, thinking: "label" },
    { labels: false, keepsInForce: true, others: 0, thinking: "label" },
    { labels: false, keepsInForce: true, others: 0, thinking: "icon" },
    { labels: false, keepsInForce: true, others: 0, thinking: "menu" },
    { labels: false, keepsInForce: false, others: 0, thinking: "menu" },
  ]);
});

test("before the footer is measured, every control is in the row", () => {
  expect(footerLayout(Infinity, 1, 2)).toEqual({ labels: true, keepsInForce: true, others: 2, thinking: "label" });
});
