import { join } from "node:path";
import { expect, test } from "vitest";
import { Exchange } from "../../../actors/host/agents/exchange.ts";
import { storedJournal } from "../../../actors/host/agents/journal.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { Transcript } from "../../../actors/host/store/transcripts.ts";
import { describeChange } from "../../../kits/acp/diffs.ts";
import { recapOf } from "../../../machines/host/recap.ts";
import { unknownEvent } from "../../../machines/host/unknown-events.ts";
import type { AgentEvent } from "../../../machines/protocol/agent.ts";
import { STOPPED, wasDenied } from "../../../machines/protocol/denials.ts";
import { foldItems, type Item, type ItemEvent } from "../../../machines/protocol/transcript.ts";
import { ManualClock } from "../../support/manual-clock.ts";
import { scratchFolder } from "../../support/scratch.ts";

const COMPLETED = { kind: "completed" } as const;
const said = (text: string, id = "reply"): AgentEvent => ({ type: "said", id, kind: "assistant", text });

function thread() {
  const database = openStore(join(scratchFolder(), "store.sqlite"));
  database.exec("PRAGMA synchronous = OFF");
  const table = new ThreadTable(database);
  table.add({ id: "t", runtime: "agent", journal: "t", cwd: "/", title: "t", updatedAt: 1 });
  const transcript = new Transcript(database, "t");
  const shown = { items: [] as Item[] };
  const exchange = new Exchange(
    transcript,
    () => 1,
    (event) => {
      if (/^(item|text)-/.test(event.type)) shown.items = foldItems(shown.items, event as ItemEvent);
    },
  );
  /** Gives what went before the prompt. */
  const turn = (text: string, events: AgentEvent[], ending: "completed" | "failed" | "died" | "open" = "completed") => {
    const id = crypto.randomUUID();
    exchange.beginTurn();
    const { context } = exchange.send({ id, text, images: [] }, false);
    const outcome = ending === "failed" ? ({ kind: "failed", reason: "No." } as const) : COMPLETED;
    for (const event of [{ type: "taken", prompt: id, withoutContext: text === "/help" } as const, ...events])
      exchange.hear(event);
    if (ending === "died") exchange.endTurn();
    else if (ending !== "open") {
      exchange.hear({ type: "ended", outcome });
      exchange.endTurn(outcome);
    }
    return context;
  };
  return {
    database,
    table,
    transcript,
    exchange,
    shown,
    turn,
    journal: storedJournal(database, new ManualClock(), () => {}),
  };
}

test("the stored transcript equals the one that was shown, and its pages join without a gap", () => {
  const { journal, shown, turn } = thread();
  for (let count = 0; count < 40; count++)
    turn(`Prompt ${count}`, [
      said("One "),
      said("two"),
      { type: "tool", call: "a", name: "shell", action: "run" },
      { type: "tool", call: "b", name: "never ends" },
      { type: "output-added", call: "a", text: "out" },
      { type: "tool", call: "a", subject: "ls", status: "done" },
      said("Three"),
    ]);
  let { items, older } = journal.latest("t");
  expect([items.length, items[0]?.kind]).toEqual([25, "user"]);
  for (let page; older !== null; { older } = page) items = [...(page = journal.before("t", older)).items, ...items];
  expect(items).toEqual(shown.items);
  expect(items.slice(0, 5)).toMatchObject([
    {},
    { text: "One two" },
    { text: "out", subject: "ls" },
    { status: "unfinished" },
    {},
  ]);
});

test("a long output and a long diff are available in full on request", async () => {
  const { journal, turn } = thread();
  const [output, { diff }] = ["é\n".repeat(9000), describeChange({ before: "", after: "line\n".repeat(4000) })];
  turn("Go", [
    { type: "tool", call: "a", status: "done", output },
    { type: "tool", call: "b", status: "done", diff },
  ]);
  expect(journal.latest("t").items.slice(1)).toMatchObject([
    { clipped: true },
    { changes: { added: 4000, removed: 0 } },
  ]);
  expect([(await journal.toolOutput("t", "2", 0)).text, (await journal.toolOutput("t", "3", 0)).text]).toEqual([
    output,
    diff,
  ]);
});

test("most of a reply survives a crash of the host, and repairing the transcript twice adds one notice", () => {
  const { journal, turn } = thread();
  turn(
    "Go",
    Array.from({ length: 1000 }, () => said("0123456789")),
    "open",
  );
  for (let time = 0; time < 2; time++) journal.mend("t", { text: "Interrupted.", mark: 0 });
  const [, reply, ...rest] = journal.latest("t").items;
  expect([reply, rest]).toMatchObject([{ streaming: false }, [{ text: "Interrupted." }]]);
  expect(reply!.text.length).toBeGreaterThanOrEqual(5000);
});

test("a turn that the agent may have lost is sent once, with the next prompt that can carry it", () => {
  const { turn, shown } = thread();
  expect(turn("First", [said("Fine")])).toBeUndefined();
  expect(turn("Second", [said("Half")], "died")).toBeUndefined();
  turn("/help", []);
  expect(shown.items.at(-1)?.text).toContain("with your next message");
  expect(turn("Third", [], "failed")).toContain("<record>\nUser: Second\n\nAssistant: Half\n\nUser: /help\n</record>");
  expect(turn("Fourth", [])).toMatch(/Second.*Third/s);
  expect(turn("Fifth", [])).toBeUndefined();
});

test("running usage totals are counted once, even when they restart from zero", async () => {
  const { journal, turn } = thread();
  const total = (input: number): AgentEvent => ({
    type: "spent",
    model: "a/b",
    total: "constructor",
    spent: { input, output: 0, cacheRead: 0, cacheWrite: 0, cost: input / 100 },
  });
  turn("Go", [100, 100, 300, 50].map(total));
  expect((await journal.tally("t")).byModel.get("a/b")).toMatchObject({ input: 350, cost: 3.5 });
});

test("an imported conversation's earlier usage is not counted as spent in Tau", async () => {
  const { journal, transcript, turn } = thread();
  transcript.note({ imported: true });
  for (const input of [5000, 5100])
    turn("Go", [
      { type: "spent", model: "m", total: "m", spent: { input, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 } },
    ]);
  expect((await journal.tally("t")).byModel.get("m")?.input).toBe(100);
});

test("a purged thread leaves nothing in the store", () => {
  const { database, table, transcript, turn } = thread();
  const spent = { input: 1, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };
  turn("Go", [
    { type: "tool", call: "a", status: "done", images: [{ mime: "image/png", data: "AA==" }] },
    { type: "spent", model: "m", spent },
  ]);
  transcript.note({ conversation: "c" });
  const filled = () =>
    database
      .all<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'transcript%'")
      .filter(({ name }) => database.get(`SELECT 1 FROM ${name}`));
  expect(filled()).toHaveLength(5);
  table.remove("t");
  expect(filled()).toEqual([]);
});

test("a recap that is too long keeps the first prompt and the end, and says what it leaves out", () => {
  const items = Array.from({ length: 100 }, (_, at): Item => ({
    kind: "user",
    id: `${at}`,
    at,
    text: `Message ${at}`,
  }));
  expect(recapOf(items, 60)).toBe(
    "User: Message 0\n\n[97 messages and calls are left out here.]\n\nUser: Message 98\n\nUser: Message 99",
  );
});

test.each([
  ["Not in this folder.", true],
  [STOPPED, false],
])("a call that a gate answers with %j counts as denied: %s", (reason, denied) => {
  const { exchange, shown, turn } = thread();
  turn("Go", [], "open");
  exchange.refused(reason);
  exchange.hear({ type: "tool", call: "a", name: "shell", status: "failed", output: reason });
  expect(shown.items.filter((item) => item.kind === "tool").map(wasDenied)).toEqual([denied]);
});

test("unknown events of one kind share a row in each turn, which keeps the data of the first few", () => {
  const { transcript, shown, turn } = thread();
  const flood = Array.from({ length: 50 }, (_, index) => unknownEvent("weather", { index, sky: "x".repeat(9000) }));
  turn("One", [...flood, unknownEvent("tide")]);
  turn("Two", [unknownEvent("weather", { index: 50 })]);
  const rows = transcript.after(0).filter((item) => item.kind === "notice");
  expect(rows.map(({ text, unknown }) => [text, unknown])).toEqual([
    ["Unrecognised event: weather", 50],
    ["Unrecognised event: tide", 1],
    ["Unrecognised event: weather", 1],
  ]);
  expect(rows[0].raw.match(/"index": \d+/g)).toEqual([0, 1, 2, 3].map((index) => `"index": ${index}`));
  expect(shown.items).toEqual(transcript.after(0));
});

test("a turn has rows for twenty kinds of unknown event, and one more for all the others", () => {
  const { transcript, turn } = thread();
  turn(
    "One",
    Array.from({ length: 100 }, (_, index) => unknownEvent(`kind-${index}`)),
  );
  expect(transcript.end).toBe(22);
  expect(transcript.after(21)).toMatchObject([{ unknown: 80, raw: expect.stringContaining("kind-99") }]);
});

test("a to-do list is replaced whole, or changed one entry at a time across turns", () => {
  const { transcript, turn } = thread();
  turn("One", [
    { type: "todos", todos: [{ text: "Old", status: "done" }] },
    { type: "todos", todos: [] },
    ...["Dig", "Plant", "Water"].map((text, index) => ({ type: "todo", id: String(index), text }) as const),
  ]);
  turn("Two", [
    { type: "todo", id: "0", status: "active" },
    { type: "todo", id: "1", status: "removed" },
  ]);
  expect(transcript.facts.todos).toEqual([
    { id: "0", text: "Dig", status: "active" },
    { id: "2", text: "Water", status: "pending" },
  ]);
});
