import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { journey } from "../support/journey.ts";
import type { Sandbox } from "../support/sandbox.ts";

const titles = async (box: Sandbox) => (await box.json<{ title: string }[]>("threads")).map(({ title }) => title);
const sentLast = (box: Sandbox) =>
  box.model.requests
    .at(-1)!
    .messages.filter(({ role }) => role === "user")
    .map(({ text }) => text);

journey(
  "Edit from here, the tree, fork and duplicate give the model the branch that is shown",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(3));
    const tau = await visit(id);
    await tau.button("Edit from here").nth(1).click();
    await expect.poll(() => tau.composer.inputValue()).toBe("Question 2");
    await tau.say("Question 2, edited");
    await tau.shows("You said: Question 2, edited");
    expect([sentLast(box), await tau.log.getByText("Answer 3.").count()]).toEqual([
      ["Question 1", "Question 2, edited"],
      0,
    ]);
    await tau.settled();

    await tau.threadMenu("Show the conversation tree");
    await tau.page.getByRole("option", { name: "Answer 3." }).click();
    await tau.shows("Answer 3.");
    await tau.button("Fork from here").nth(3).click();
    await tau.page.getByRole("heading", { name: "Question 1 (fork)" }).waitFor();
    await tau.say("In the fork");
    await tau.shows("You said: In the fork");
    expect(sentLast(box)).toEqual(["Question 1", "Question 2", "In the fork"]);

    await tau.threadMenu("Duplicate");
    await tau.page.getByRole("heading", { name: "(fork) (copy)" }).waitFor();
    await tau.shows("You said: In the fork");
    expect((await box.transcript(id)).at(-1)).toBe("assistant: Answer 3.");
  },
);

journey("a thread is renamed, exported, trashed, restored and purged from the page", async ({ box, visit }) => {
  const { id, path } = box.session((session) => session.turns(1));
  const tau = await visit(id);
  await tau.threadMenu("Rename");
  await tau.page.getByLabel("Title").fill("A better <b>name</b>");
  await tau.page.keyboard.press("Enter");
  await tau.list.getByText("A better <b>name</b>").waitFor();
  const download = tau.page.waitForEvent("download");
  await tau.threadMenu("Export as Markdown");
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(
    /^# A better[^]*## User\n\nQuestion 1[^]*Answer 1\.\n$/,
  );

  const before = readFileSync(path, "utf8");
  await tau.threadMenu("Move to the trash");
  await tau.button("Undo").waitFor();
  expect([existsSync(path), await titles(box)]).toEqual([false, []]);
  await tau.button("Trash").click();
  await tau.button("Restore").click();
  await tau.says("The trash is empty");
  expect(readFileSync(path, "utf8")).toBe(before);
  await tau.page.keyboard.press("Escape");

  await tau.list.getByText("A better").click({ button: "right" });
  await tau.choose("Move to the trash");
  await tau.list.getByText("A better").waitFor({ state: "detached" });
  await tau.button("Trash").click();
  await tau.button("Delete permanently").click();
  await tau.button("Delete").click();
  await tau.says("The trash is empty");
  await tau.says("was permanently deleted");
  expect(readdirSync(join(box.state, "trash"))).toEqual([]);
});

journey(
  "a thread is renamed, exported, trashed and restored from the terminal, and the trash expires",
  async ({ box }) => {
    const { id } = box.session((session) => session.turns(2));
    const release = box.model.hold("Long");
    await box.send("Long", id);
    await expect.poll(() => box.model.prompts).toEqual(["Long"]);
    await box.tau("rename", id, "Named", "mid-turn");
    expect(await box.attempt("delete", id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Stop it first"),
    });
    release();
    await expect
      .poll(async () => (await box.transcript(id)).slice(-2))
      .toEqual(["user: Long", "assistant: Under way. All done."]);

    const fork = await box.tau("fork", id, "e4");
    expect(await box.tau("export", fork)).toMatch(/^# Named mid-turn \(fork\)[^]*Answer 1\.$/);
    expect(await box.tau("goto", id, "e5")).toBe("Question 2");
    expect(await box.tau("tree", id)).toMatch(
      /^e1 \* user: Question 1\ne4 \* assistant: Answer 1\.\ne5 {3}user: Question 2/,
    );

    for (const thread of [id, fork]) await box.tau("delete", thread);
    expect(await box.json("search", "Answer")).toEqual([]);
    await box.tau("trash", "restore", fork);
    await expect.poll(() => box.json("search", "Answer")).toMatchObject([{ threadId: fork }]);
    await box.tau("quit");
    expect(await box.json("trash")).toMatchObject([{ id }]);
    await box.tau("quit");
    box.env.TAU_THREAD_TRASH_RETENTION_MS = "1";
    await expect.poll(() => box.json("trash")).toEqual([]);
    expect([readdirSync(join(box.state, "trash")), await titles(box)]).toEqual([[], ["Named mid-turn (fork)"]]);
  },
);

journey("Tau and the pi CLI take turns on one session without branching it", async ({ box, visit }) => {
  const { id, path } = box.session((session) => session.turns(1));
  const pi = (prompt: string) =>
    box.spawn(process.execPath, [inRoot("node_modules/.bin/pi"), "--session", path, "-p", prompt], { input: "" }).ended;
  const tau = await visit(id);
  for (const round of [1, 2]) {
    await box.tau("run", "--thread", id, `Tau ${round}`);
    expect((await pi(`Terminal ${round}`)).stdout).toContain(`Terminal ${round}`);
    await tau.shows(`You said: Terminal ${round}`);
  }
  expect(sentLast(box)).toEqual(["Question 1", "Tau 1", "Terminal 1", "Tau 2", "Terminal 2"]);
  const entries = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));
  expect(entries.slice(1).map(({ parentId }) => parentId)).toEqual(entries.slice(0, -1).map((entry) => entry.id));
});

journey("an old or damaged session reaches the model in full, and its file is not changed", async ({ box }) => {
  const spoilers = [
    (text: string) => text.replace('"version":3,', "").replaceAll(/"id":"e\d+","parentId":[^,]+,/g, ""),
    (text: string) => text.replace('"version":3', '"version":2'),
    (text: string) => `\uFEFF${text.replace('"Answer 1."', '"Ans')}{"torn`,
  ];
  for (const spoil of spoilers) {
    const { id, path } = box.session((session) => session.turns(2));
    const before = spoil(readFileSync(path, "utf8"));
    writeFileSync(path, before);
    await box.tau("run", "--thread", id, "Go on");
    expect(sentLast(box)).toEqual(["Question 1", "Question 2", "Go on"]);
    expect(readFileSync(path, "utf8").startsWith(before)).toBe(true);
  }
});

journey("the index follows files that are added and removed, even while the host is stopped", async ({ box }) => {
  const old = box.session((session) => session.user("Old"), { ageMs: 60_000 });
  expect(await titles(box)).toEqual(["Old"]);
  const elsewhere = box.session((session) => session.user("In a new project"), { cwd: box.home });
  await expect.poll(() => titles(box)).toEqual(["In a new project", "Old"]);
  rmSync(elsewhere.path);
  await expect.poll(() => titles(box)).toEqual(["Old"]);

  await box.tau("quit");
  rmSync(old.path);
  box.session((session) => session.user("Meanwhile").reply("A rare 単語 here"));
  for (const part of ["", "-wal"]) box.write(join(box.state, `search.sqlite${part}`), "damaged".repeat(1000));
  expect(await titles(box)).toEqual(["Meanwhile"]);
  expect(await box.json("search", "単語")).toMatchObject([{ title: "Meanwhile", snippet: "A rare 単語 here" }]);
});
