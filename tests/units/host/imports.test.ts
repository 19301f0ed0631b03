// What a second import does to a thread.
import { appendFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { storeReading } from "../../../actors/host/agents/importer.ts";
import { hasOutsideChanges } from "../../../actors/host/agents/outside-changes.ts";
import { recordPrefix } from "../../../actors/host/agents/record-prefix.ts";
import { Recorder } from "../../../actors/host/agents/recorder.ts";
import { storedRewinding } from "../../../actors/host/agents/rewinding.ts";
import { Deletions } from "../../../actors/host/store/deletions.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { ThreadTable } from "../../../actors/host/store/thread-table.ts";
import { Transcript } from "../../../actors/host/store/transcripts.ts";
import { SearchIndex } from "../../../actors/indexer/search-index.ts";
import { sourceOf } from "../../../actors/indexer/sources.ts";
import { assistant, jsonLines, outline, user } from "../../support/histories.ts";
import { scratchFolder } from "../../support/scratch.ts";

const MINUTE = 60_000;
const picture = (text: string) => ({ mime: "image/png", data: Buffer.from(text).toString("base64") });
const reply = (text: string) => ({ type: "said", id: text, kind: "assistant", text }) as const;
const turn = (minute: number, text: string, more = {}) => [
  { at: minute * MINUTE, event: { type: "prompted", text, ...more } },
  { at: minute * MINUTE + 500, event: reply(`Read ${minute}`) },
];

function host() {
  const database = openStore(":memory:");
  const [table, target] = [new ThreadTable(database), { database, isBusy: () => false, changed() {} }];
  const transcript = () => new Transcript(database, Transcript.threadOf(database, "c")!);
  return {
    database,
    table,
    target,
    transcript,
    rows: () => outline(transcript().after(0)),
    read: (past, id = "c", updatedAt = 1) =>
      storeReading("agent", target, { conversation: { id, cwd: "/", title: "", updatedAt }, past }),
    runInTau: (minute: number, text: string, images = []) => {
      const recorder = new Recorder(
        transcript(),
        () => minute * MINUTE + 40,
        () => {},
      );
      recorder.prompted(text, { prompt: `prompt-${minute}` }, images);
      recorder.record(reply(`Live ${minute}`));
      recorder.endTurn();
      transcript().note({ told: transcript().end });
    },
    /** A thread as 0.1.0 imported it, with no note of its reading or its title. */
    importedBefore(title: string, past) {
      const { added } = this.read(past);
      transcript().note({ readings: undefined, importedTitle: undefined });
      table.rename(added!, title);
      return added!;
    },
  };
}

test("a second import adds the turns from before and after those run in Tau, which stay as they are", () => {
  const { read, runInTau, rows, transcript } = host();
  const { added } = read(turn(1, "yes"));
  runInTau(3, "yes");
  runInTau(4, "/skill:paint it");
  const past = [
    turn(1, "yes"),
    turn(2, "yes"),
    turn(3, `${recordPrefix("User: hi")}yes`),
    turn(4, "$paint it"),
    turn(5, "yes"),
  ].flat();
  expect([read(past), read(past)]).toEqual([{ updated: added }, {}]);
  expect(
    rows()
      .filter((row) => row.startsWith("assistant"))
      .join(),
  ).toBe("assistant: Read 1,assistant: Read 2,assistant: Live 3,assistant: Live 4,assistant: Read 5");
  expect(transcript().facts.told).toBe(10);
});

test("a bad import is repaired, with its title, its images and its place in the search index", () => {
  const world = host();
  const notification = "<task-notification>done</task-notification>";
  const id = world.importedBefore("A summary", [
    ...turn(2, "A summary"),
    ...turn(3, "Second"),
    ...turn(4, notification),
  ]);
  world.runInTau(5, "Mine", [picture("mine")]);
  const search = new SearchIndex(":memory:");
  search.add([sourceOf(world.database, id)!]);

  const asNotice = (minute: number) => turn(minute, "Noted", { type: "notice", level: "info" });
  world.read(
    [
      turn(1, "First", { images: [picture("first")] }),
      asNotice(2),
      turn(3, "Second"),
      asNotice(4),
      turn(5, "Mine"),
    ].flat(),
  );
  expect(world.rows().filter((row) => !row.includes("Read"))).toEqual([
    "user: First [image]",
    "notice: Noted",
    "user: Second",
    "notice: Noted",
    "user: Mine [image]",
    "assistant: Live 5",
  ]);
  const images = world
    .transcript()
    .after(0)
    .flatMap((item) => item.images ?? []);
  expect(images.map((name) => Buffer.from(world.transcript().image(name).bytes).toString())).toEqual(["first", "mine"]);
  expect(world.table.get(id)!.title).toBe("First");
  search.add([sourceOf(world.database, id)!]);
  expect(["task-notification", "Mine"].map((text) => [...search.search(text)].map(({ entry }) => entry))).toEqual([
    [],
    ["9"],
  ]);
});

test("an earlier import without times is repaired too, and the user's title and Tau's notices stay", () => {
  const world = host();
  const id = world.importedBefore("My name", [...turn(1, "go"), ...turn(2, "Tabs: a.ts\ngo on")]);
  world.database.run("UPDATE transcript_items SET item = json_set(item, '$.at', 0)");
  new Recorder(
    world.transcript(),
    () => 9 * MINUTE,
    () => {},
  ).notice("info", "From Tau");
  const command = { at: MINUTE + 1, event: { type: "tool", call: "a", name: "shell", subject: "ls", status: "done" } };
  world.read([...turn(1, "go").toSpliced(1, 0, command), ...turn(2, "go on")]);
  expect([world.table.get(id)!.title, ...world.rows()]).toEqual([
    "My name",
    "user: go",
    "shell ls done: ",
    "assistant: Read 1",
    "user: go on",
    "assistant: Read 2",
    "notice: From Tau",
  ]);
});

test("a history that has lost turns, or the end of one, takes nothing from its thread", () => {
  const { read, rows } = host();
  read([...turn(1, "One"), ...turn(2, "Two")]);
  const before = rows();
  expect([read([]), read(turn(2, "Two")), read(turn(1, "One").slice(0, 1)), rows()]).toEqual([{}, {}, {}, before]);
});

test("a thread that is working, just rewound or in the trash is skipped, and a deleted one never comes back", async () => {
  const { read, target, table, database, transcript, rows } = host();
  const id = read(turn(1, "One")).added!;
  const later = [...turn(1, "One"), ...turn(2, "Two")];
  target.isBusy = () => true;
  expect(read(later).skip).toContain("working");
  target.isBusy = () => false;
  await storedRewinding(database).back(id, "1");
  expect(read(later).skip).toContain("rewound");
  transcript().note({ conversation: "the next" });
  read(later);
  expect(rows().map((row) => row.startsWith("(forgotten)"))).toEqual([true, true, true, true]);
  table.setTrashed(id, 1);
  expect([read([...later, ...turn(3, "Three")]), rows().length]).toEqual([{}, 4]);
  new Deletions(database).removeThread(id);
  expect([read(later), database.all("SELECT id FROM threads")]).toEqual([{}, []]);
});

test("a prompt that is sent again after a rewind does not replace the imported turn", async () => {
  const { read, runInTau, database, transcript, rows } = host();
  const id = read(turn(1, "go on")).added!;
  await storedRewinding(database).back(id, "1");
  transcript().note({ conversation: "next" });
  runInTau(2, "go on");
  read([...turn(2, "go on"), ...turn(3, "Outside")], "next");
  expect(rows().filter((row) => row.includes("assistant"))).toEqual([
    "(forgotten) assistant: Read 1",
    "assistant: Live 2",
    "assistant: Read 3",
  ]);
});

test("a fork's copies of imported turns are not added again, whatever their times", () => {
  const { read, runInTau, transcript, rows } = host();
  read(turn(1, "One"));
  transcript().note({ conversation: "fork" });
  runInTau(10, "Two");
  const before = rows();
  read([...turn(1, "One").map((past) => ({ ...past, at: 9 * MINUTE })), ...turn(10, "Two")], "fork");
  expect(rows()).toEqual(before);
});

test("a rewind into an imported turn stays, and so does the program's rewind of a turn that ran in Tau", async () => {
  const { read, runInTau, database, transcript, rows } = host();
  const first = [...turn(1, "One"), { at: MINUTE + 900, event: reply("More") }];
  await storedRewinding(database).back(read(first).added!, "3");
  transcript().note({ conversation: "next" });
  runInTau(2, "Two");
  read(first);
  read([...turn(2, "Two").map((past) => ({ ...past, forgotten: true })), ...turn(3, "Three")], "next");
  expect(rows().map((row) => row.startsWith("(forgotten)"))).toEqual([false, false, true, true, true, false, false]);
});

test("the to-do list is that of the last turn, wherever it ran", () => {
  const { read, runInTau, transcript } = host();
  const listing = (minute: number, text: string) => [
    ...turn(minute, text),
    { at: minute * MINUTE + 600, event: { type: "todos", todos: [{ text, status: "active" }] } },
  ];
  const lists = () => transcript().facts.todos!.map(({ text }) => text);
  read(listing(1, "One"));
  runInTau(2, "Two");
  transcript().note({ todos: [{ text: "Mine", status: "active" }] });
  read([...listing(1, "One"), ...turn(2, "Two")]);
  expect(lists()).toEqual(["Mine"]);
  const rewound = listing(4, "Four").map((past) => ({ ...past, forgotten: true }));
  read([...listing(1, "One"), ...turn(2, "Two"), ...listing(3, "Three"), ...rewound]);
  expect(lists()).toEqual(["Three"]);
});

test("only a file that was changed outside Tau is read again", async () => {
  const { read, runInTau, transcript } = host();
  const home = scratchFolder();
  const changedAt = (minute: number, entry: object) => {
    const [file, time] = [join(home, "c.jsonl"), new Date(minute * MINUTE)];
    appendFileSync(file, jsonLines([{ ...entry, timestamp: time }]));
    utimesSync(file, time, time);
    return hasOutsideChanges(transcript(), { home, pattern: "{id}.jsonl" });
  };
  read(turn(1, "One"), "c", MINUTE);
  expect([await changedAt(1, user("One")), await changedAt(1.5, assistant("Late"))]).toEqual([false, true]);
  runInTau(2, "Two");
  expect([await changedAt(2, user("Two")), await changedAt(3, { type: "last-prompt" })]).toEqual([false, false]);
  expect(await changedAt(4, user("Outside"))).toBe(true);
});

test("in any order of turns and imports, each turn is in the thread once, and in its place", async () => {
  const step = fc.tuple(fc.constantFrom("outside", "tau", "unsaved", "import"), fc.constantFrom("yes", "go on"));
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 14 }), fc.constantFrom(0.125, 5), (steps, pace) => {
      const { read, runInTau, rows } = host();
      const [past, expected] = [turn(1, "yes"), ["user: yes", "assistant: Read 1"]];
      read(past);
      for (const [index, [kind, text]] of [...steps, ["import", ""]].entries()) {
        const minute = 1 + (index + 1) * pace;
        if (kind === "import") read(past);
        else expected.push(`user: ${text}`, `assistant: ${kind === "outside" ? "Read" : "Live"} ${minute}`);
        if (kind === "tau" || kind === "unsaved") runInTau(minute, text);
        if (kind === "tau" || kind === "outside") past.push(...turn(minute, text));
      }
      expect(rows()).toEqual(expected);
    }),
    { seed: 7, numRuns: 150 },
  );
});
