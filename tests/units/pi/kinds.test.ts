import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { itemsOf, resultOf } from "../../../actors/pi/journal/items.ts";
import { ENTRIES_WITHOUT_ROW } from "../../../actors/pi/journal/kinds.ts";
import { tally } from "../../../actors/pi/journal/tally.ts";
import { PI_EVENTS } from "../../../actors/pi/worker/event-kinds.ts";
import { ItemStream } from "../../../actors/pi/worker/stream.ts";
import { rowsOfSettled } from "../../../machines/client/transcript/rows.ts";
import { foldItems } from "../../../machines/protocol/transcript.ts";
import { scratchFolder } from "../../support/scratch.ts";

/** The values of a field in one of Pi's declaration files, or in one type there. */
function declared(file, field, type) {
  const text = readFileSync(inRoot(`node_modules/@earendil-works/${file}.d.ts`), "utf8");
  const part = type ? new RegExp(`export type ${type} =.*?\\n};`, "s").exec(text)[0] : text;
  return Array.from(part.matchAll(new RegExp(`^ +${field}: "(\\w+)"`, "gm")), ([, kind]) => kind);
}

test("each of Pi's live events is mapped, or ignored with a reason", () => {
  const kinds = [
    ...declared("pi-agent-core/dist/types", "type", "AgentEvent"),
    ...declared("pi-coding-agent/dist/core/agent-session", "type", "AgentSessionEvent"),
  ];
  expect(new Set(Object.keys(PI_EVENTS))).toEqual(new Set(kinds));
});

test("each of Pi's entries and messages has a row of its own, or a reason for having none", () => {
  const filled = { id: "e", display: true, content: "Text" };
  const entries = declared("pi-coding-agent/dist/core/session-manager", "type").filter((type) => type !== "message");
  const roles = ["pi-ai/dist/types", "pi-coding-agent/dist/core/messages"].flatMap((file) => declared(file, "role"));
  const items = new Map([
    ...entries.map((type) => [type, itemsOf({ ...filled, type })]),
    ...roles.map((role) => [role, itemsOf({ id: "e", type: "message", message: { ...filled, role } })]),
  ]);
  expect([...items.values()].flat().filter(({ unknown }) => unknown)).toEqual([]);
  const withoutRow = [...items].filter(([, { length }]) => length === 0).map(([kind]) => kind);
  expect(new Set(withoutRow)).toEqual(new Set(Object.keys(ENTRIES_WITHOUT_ROW)));
});

test("unknown entries, messages and parts of a reply are plain rows, one for each kind", () => {
  const items = [
    { type: "bookmark", note: "first" },
    { type: "message", message: { role: "critic" } },
    { type: "message", message: { role: "assistant", content: [{ type: "hologram" }] } },
    { type: "bookmark", note: "second" },
  ].flatMap((entry, index) => itemsOf({ ...entry, id: String(index) }));
  const rows = rowsOfSettled(items, { detail: "focused", toggles: new Map(), hasCard: () => false });
  expect(rows.map(({ item }) => item)).toMatchObject([
    { text: "Unrecognised event: bookmark", unknown: 2, raw: expect.stringMatching(/first.*second/s) },
    { text: "Unrecognised event: critic" },
    { text: "Unrecognised event: hologram" },
  ]);
});

test("an unknown live event is a plain row that counts its repeats", () => {
  let items = [];
  const stream = new ItemStream({ report: (event) => (items = foldItems(items, event)) });
  for (const type of ["weather", "queue_update", "weather"]) stream.follow({ type });
  expect(items).toMatchObject([{ text: "Unrecognised event: weather", unknown: 2 }]);
});

test("a call that the pi command aborted counts as stopped, and one that only failed does not", () => {
  const stopped = (content) => resultOf({ message: { isError: true, content } }).stopped;
  expect(["a line\n\nCommand aborted", "Command exited with code 1"].map(stopped)).toEqual([true, undefined]);
});

test("the to-do list is the last one on the active branch", async () => {
  const path = join(scratchFolder(), "session.jsonl");
  let counted;
  const add = async (id, parentId, done) => {
    const result = { role: "toolResult", toolName: "todo", details: { todos: [{ id: 1, text: "Dig", done }] } };
    const message = done === undefined ? { role: "user", content: id } : result;
    appendFileSync(path, `${JSON.stringify({ type: "message", id, parentId, message })}\n`);
    counted = await tally(path, counted);
    expect(counted.todos).toEqual((await tally(path)).todos);
    return counted.todos?.[0].status;
  };
  expect(await add("a", null)).toBeUndefined();
  expect(await add("b", "a", false)).toBe("pending");
  expect(await add("c", "b", true)).toBe("done");
  expect(await add("d", "c")).toBe("done");
  expect(await add("e", "b")).toBe("pending");
  expect(await add("f", "a")).toBeUndefined();
});
