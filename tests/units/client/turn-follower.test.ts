import { expect, test } from "vitest";
import { markdownOf } from "../../../machines/client/transcript/markdown-export.ts";
import { TurnFollower } from "../../../machines/client/transcript/turn-follower.ts";
import type { Item } from "../../../machines/protocol/transcript.ts";

const prompt: Item = { kind: "user", id: "u", entry: "e1", at: 0, text: "Go", prompt: "mine" };
const reply = (id: string, text: string, entry?: string): Item => ({ kind: "assistant", id, at: 0, text, entry });

test("only new output of the prompt's own turn is reported, even after the history was reloaded", () => {
  const follower = new TurnFollower("mine", []);
  const texts = (items: Item[], reread = false) =>
    follower.advance(items, reread).map((progress) => "text" in progress && progress.text);
  expect(texts([reply("other", "another turn")])).toEqual([]);
  expect(texts([reply("other", "another turn's end"), prompt, reply("live", "Hel")])).toEqual(["Hel"]);
  expect(texts([prompt, reply("live", "Hello", "e2")])).toEqual(["lo"]);
  expect(texts([reply("e2.0", "Hello", "e2"), reply("e3.0", "More", "e3")], true)).toEqual(["More"]);
});

test("a tool's output cannot break out of its fence in an export", () => {
  const tool: Item = {
    kind: "tool",
    id: "t",
    at: 0,
    call: "c",
    name: "read",
    action: "read",
    subject: "a.md",
    input: "",
    status: "done",
    text: "```\ncode\n```",
  };
  expect(markdownOf({ info: { title: "Title" }, items: [prompt, tool] } as never)).toBe(
    "# Title\n\n## User\n\nGo\n\n## Assistant\n\n````\nread: a.md\n\n```\ncode\n```\n````\n",
  );
});

test("a turn includes its steering prompts, and ends where the next prompt's turn begins", () => {
  const steering: Item = { ...prompt, id: "s", entry: "e3", prompt: "steering", steered: true };
  const next: Item = { ...prompt, id: "n", entry: "e5", prompt: "next" };
  const progress = new TurnFollower("mine", []).advance(
    [prompt, reply("a", "Mine"), steering, reply("b", "Still mine"), next, reply("c", "Not mine")],
    false,
  );
  expect(progress).toMatchObject([{ text: "Mine" }, { text: "Still mine" }]);
});

test("text from an aborted reply is reported as discarded", () => {
  const follower = new TurnFollower("mine", []);
  follower.advance([prompt, reply("a", "Half")], false);
  expect(follower.advance([prompt, { ...reply("a", "Half", "e2"), forgotten: true }], false)).toEqual([
    { type: "discarded", item: "a" },
  ]);
});
