import * as fc from "fast-check";
import { expect, test } from "vitest";
import { chipFor } from "../../../machines/client/composer/chips.ts";
import { attachedIn, chipOf, contentOf, draftOf, Drafts, freeName } from "../../../machines/client/composer/drafts.ts";
import { splitContext } from "../../../machines/client/composer/prompt-context.ts";
import { titleOf } from "../../../machines/protocol/prompt.ts";

const file = (name: string) => ({ id: crypto.randomUUID(), name, mime: "text/plain", size: 1 });

function draftsIn(stored = new Map<string, string>()) {
  return new Drafts({
    keys: () => [...stored.keys()],
    get: (key) => stored.get(key) ?? null,
    set: (key, value) => (value === null ? stored.delete(key) : stored.set(key, value)),
    onChange() {},
  });
}

test.each([
  ["!ls", true],
  ["!! ls", true],
  ["! [ -f a ] && echo yes", true],
  [" !ls", undefined],
  ["![alt](a.png)", undefined],
  ["!!! look", undefined],
  ["!", undefined],
])("%j is a shell command: %s", (text, shell) => expect(contentOf({ text, attachments: [] }).shell).toBe(shell));

test("the chosen skill moves to the front, except in a shell command", () => {
  const draft = { attachments: [], skill: "tidy" };
  expect(contentOf({ ...draft, text: "Use $tidy here" }).text).toBe("/skill:tidy Use here");
  expect(contentOf({ ...draft, text: "!echo $tidy" }).text).toBe("!echo $tidy");
});

test("an attachment whose chip is gone is not sent", () => {
  const [kept, gone] = [file("a"), file("b")];
  expect(contentOf({ text: `${chipFor("a")} [b]`, attachments: [kept, gone] }).attachments).toEqual([kept]);
});

test("each file gets its own chip, even if two have the same name", async () => {
  const names = fc.string({ unit: fc.constantFrom("a", ".", "-", "\u2011", " ", "\n", "\u2063", "$1", "😀") });
  await fc.assert(
    fc.property(names, (given) => {
      const first = file(freeName(given, []));
      const second = file(freeName(given, [first]));
      expect(attachedIn({ text: chipFor(second.name), attachments: [first, second] })).toEqual([second]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a withdrawn prompt is appended to the typed text, with its chips", () => {
  const drafts = draftsIn();
  drafts.change("t", { text: chipFor("a.txt"), attachments: [file("a.txt")] });
  drafts.restore("t", { text: "Read [a.txt] now", attachments: [file("a.txt")] });
  expect(contentOf(drafts.of("t"))).toMatchObject({
    text: "[a.txt]\n\nRead [a 2.txt] now",
    attachments: [{ name: "a.txt" }, { name: "a 2.txt" }],
  });
});

test("a context is sent after the prompt's text while its chip is there, and is left out of the title", () => {
  const kept = chipOf({ kind: "file-lines", label: "a.ts:3", source: "src/a.ts:3", text: "let a;" });
  const gone = chipOf({ kind: "terminal-output", label: "Terminal", text: "secret" });
  const { text, attachments } = contentOf({ text: `Why ${chipFor("a.ts:3")}? [Terminal]`, attachments: [kept, gone] });
  expect(text).toBe("Why [a.ts:3]? [Terminal]\n\nContext [a.ts:3] (file-lines) from src/a.ts:3:\n```\nlet a;\n```");
  expect([attachments, titleOf(text)]).toEqual([undefined, "Why [a.ts:3]? [Terminal]"]);
  expect(splitContext(`${text}\n\nAttached file: b`).words).toBe("Why [a.ts:3]? [Terminal]\n\nAttached file: b");
});

test("contexts with any text become chips again when their prompt is withdrawn, even after a reload", async () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "`", "```", "\n", "\r", " ", "$&", "\n\nContext [x] (y):\n") });
  await fc.assert(
    fc.property(texts, texts, (first, second) => {
      const attachments = [
        chipOf({ kind: "one", label: "[id] (a).ts:1", source: "app/[id] (a).ts:1", text: first }),
        chipOf({ kind: "two", label: "b", text: second }),
      ];
      const text = attachments.map(({ name }) => chipFor(name)).join(" and ");
      const stored = new Map<string, string>();
      draftsIn(stored).restore("t", contentOf({ text, attachments }));
      const draft = draftsIn(stored).of("t");
      expect(draft.text).toBe(text);
      expect(draft.attachments.map(({ context }) => context)).toEqual(attachments.map(({ context }) => context));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("each draft is stored separately, so a damaged one affects no other, and an empty one is not stored", () => {
  const stored = new Map([["tau.draft.damaged", "{"]]);
  const drafts = draftsIn(stored);
  drafts.change("kept", { text: "words" });
  drafts.change("emptied", { text: "words" });
  drafts.change("emptied", { text: "" });
  expect([...draftsIn(stored).current]).toEqual([["kept", { text: "words", attachments: [] }]]);
});

test("the lines that name attached files are left out of the title, and become chips again", () => {
  const [first, second] = [crypto.randomUUID(), crypto.randomUUID()];
  const lines = `Attached file: /state/${first}/my_notes.txt\nAttached file: C:\\state\\${second}\\b.pdf`;
  const text = `Read [my notes.txt]\n\n${lines}`;
  const draft = draftOf({ text });
  expect([titleOf(text), contentOf(draft).text]).toEqual(["Read [my notes.txt]", "Read [my notes.txt] [b.pdf]"]);
  expect(contentOf(draft).attachments).toMatchObject([
    { id: first, name: "my notes.txt" },
    { id: second, name: "b.pdf" },
  ]);
  const typed = "Look\n\nAttached file: notes.txt";
  expect(draftOf({ text: typed })).toEqual({ text: typed, attachments: [] });
});
