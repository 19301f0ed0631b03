import { expect, test } from "vitest";
import type { InboxItem } from "../../../kits/inbox/protocol.ts";
import { bodyOf, InboxNews, occasionOf } from "../../../kits/notifications/occasions.ts";

const item = (reason: InboxItem["reason"], at: number, more: Partial<InboxItem> = {}): InboxItem => ({
  threadId: "a",
  title: "A",
  project: "/p",
  reason,
  at,
  ...more,
});
const asking = (id: string) => item("question", 20, { question: { id, kind: "confirm", title: "Sure?" } });

test.each([
  ["an item from before the start", [[item("failed", 5)]], [0]],
  ["an item that stays, even as its time changes", [[item("failed", 20)], [item("failed", 21)]], [1, 0]],
  ["a thread that finishes twice", [[item("done", 20)], [], [item("done", 30)]], [1, 0, 1]],
  ["a thread that is marked as unread", [[item("done", 20)], [], [item("done", 20)]], [1, 0, 0]],
  ["a question that is read a moment later", [[item("question", 20)], [asking("1")], [asking("1")]], [0, 1, 0]],
  ["a second question of one thread", [[asking("1")], [asking("2")]], [1, 1]],
])("%s gives the right number of notifications", (_, states, counts) => {
  const news = new InboxNews(10);
  expect(states.map((items) => news.take(items).length)).toEqual(counts);
});

test("a failed check notifies as a failure, with its detail", () => {
  const failed = item("check", 1, { detail: "npm test still fails." });
  expect([occasionOf(failed), bodyOf(failed)]).toEqual(["failed", "Check failed: npm test still fails."]);
});
