import { expect, test } from "vitest";
import { restoreDraft, stashDraft, stashed } from "../../../kits/prompt-stash/stash.ts";
import { Drafts } from "../../../machines/client/composer/drafts.ts";

function device(room = Infinity) {
  const stored = new Map<string, string>();
  const storage = {
    keys: () => [...stored.keys()],
    get: (key: string) => stored.get(key) ?? null,
    set: (key: string, value: string | null) =>
      value === null ? stored.delete(key) : stored.size < room && stored.set(key, value),
    onChange() {},
  };
  return { storage, drafts: new Drafts(storage) };
}

test("when storage is full, the draft stays in the composer", () => {
  const full = device(1);
  full.drafts.change("a", { text: "Words" });
  expect(() => stashDraft(full, "a", 1)).toThrow("storage is full");
  expect([new Drafts(full.storage).of("a").text, stashed(full)]).toEqual(["Words", []]);
});

test("a stashed prompt is restored once, with its skill, and the model choice stays with the original draft", () => {
  const own = device();
  own.drafts.change("a", { text: "$review this", skill: "review", model: "scripted/second" });
  const id = stashDraft(own, "a", 1);
  restoreDraft(own, id, "b");
  expect(() => restoreDraft(own, id, "b")).toThrow("no longer in the stash");
  expect(own.drafts.of("a")).toEqual({ text: "", attachments: [], model: "scripted/second" });
  expect(own.drafts.of("b")).toEqual({ text: "$review this", attachments: [], skill: "review" });
});
