import { expect, test } from "vitest";
import { NotificationMapper } from "../../../kits/codex/notifications.ts";

test("the total that Codex repeats at a resume is not counted as new spending", () => {
  const mapper = new NotificationMapper("openai");
  const last = { totalTokens: 1200, inputTokens: 1000, cachedInputTokens: 0, outputTokens: 200 };
  const spentAt = (totalTokens: number) =>
    mapper
      .eventsOf({ method: "thread/tokenUsage/updated", params: { tokenUsage: { total: { totalTokens }, last } } })
      .filter(({ type }) => type === "spent");
  expect(spentAt(1200)).toEqual([]);
  mapper.eventsOf({ method: "turn/started", params: { turn: { id: "turn" } } });
  expect(spentAt(1200)).toEqual([]);
  expect(spentAt(2400)).toMatchObject([{ spent: { input: 1000, output: 200 } }]);
});
