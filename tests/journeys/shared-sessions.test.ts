// Session files belong to the user and to the `pi` CLI as much as to Tau.
import { appendFileSync, copyFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { birthOf } from "../../actors/system/process-birth.ts";
import { bash, journey } from "../support/journey.ts";

/** Appends a prompt as another program would: under `parentId`, or else under the file's last entry. */
function appendPrompt(
  path: string,
  content: string,
  parentId = JSON.parse(readFileSync(path, "utf8").trim().split("\n").at(-1)!).id,
): void {
  const entry = {
    type: "message",
    id: crypto.randomUUID(),
    parentId,
    timestamp: new Date().toISOString(),
    message: { role: "user", content },
  };
  appendFileSync(path, `${JSON.stringify(entry)}\n`);
}

journey("a turn that an extension starts runs, unless the history is out of date", async ({ box, visit }) => {
  box.extension(
    "later",
    `import { existsSync, rmSync } from "node:fs";
    export default (pi) => pi.on("session_start", (_, ctx) => {
      ctx.ui.notify(42, "no such level");
      const timer = setInterval(() => existsSync("poke") && (rmSync("poke"), pi.sendUserMessage("Poked")), 20);
      pi.on("session_shutdown", () => new Promise(() => clearInterval(timer)));
    });`,
  );
  const { id, path } = box.session((session) => session.turns(1));
  expect(await box.attempt("run", "--thread", id, "First")).toMatchObject({ code: 0, stderr: "42\n" });
  const tau = await visit(id);
  box.write(join(box.project, "poke"), "");
  await tau.shows("You said: Poked");
  await expect.poll(() => box.status(id)).toBe("idle");

  appendPrompt(path, "From the terminal");
  await tau.shows("From the terminal");
  box.write(join(box.project, "poke"), "");
  await tau.shows("It was not run.");
  await box.tau("run", "--thread", id, "Last");
  const prompts = box.model.requests.at(-1)!.messages.filter(({ role }) => role === "user");
  expect(prompts.map(({ text }) => text)).toEqual(["Question 1", "First", "Poked", "From the terminal", "Last"]);
});

journey("the transcript reports a branch that two writers caused", async ({ box }) => {
  const { id, path } = box.session((session) => session.turns(1));
  await box.tau("run", "--thread", id, "In Tau");
  appendPrompt(path, "In a pi that stayed open", "e4");
  await expect
    .poll(async () => (await box.transcript(id)).slice(3))
    .toEqual([expect.stringContaining("does not see the other branch (2 messages)"), "user: In a pi that stayed open"]);
});

journey("a usage limit is cleared once the conversation has continued elsewhere", async ({ box }) => {
  const { id, path } = box.session((session) => session.turns(1));
  box.model.on("Too much", (_, reply) => reply.fail(429, "Try again in 3 hours."));
  await box.attempt("run", "--thread", id, "Too much");
  await box.tau("resume", id, "--at-reset");
  appendPrompt(path, "Finished in pi");
  await expect.poll(() => box.status(id)).toBe("idle");
});

journey("entries orphaned by a damaged line never reach the model, and all other entries do", async ({ box }) => {
  const { id, path } = box.session((session) =>
    session
      .turns(3)
      .add({ type: "compaction", summary: "Earlier.", firstKeptEntryId: "e5", tokensBefore: 1 })
      .reply([null as never, { type: "text", text: "Odd." }]),
  );
  writeFileSync(path, readFileSync(path, "utf8").replace('"Question 2"', '"Quest').replace('"make step3"', '"make'));
  await box.tau("run", "--thread", id, "Go on");
  const texts = box.model.requests[0]!.messages.map(({ text }) => text.trim());
  expect(texts.filter((text) => /^(output|Answer|Odd)/.test(text))).toEqual([
    "output 2",
    "Answer 2.",
    "Answer 3.",
    "Odd.",
  ]);
});

journey(
  "a prompt that ran is not queued again when its session file is missing, and a copy of the file is never written to",
  async ({ box }) => {
    const { id, path } = box.session((session) => session.turns(1), { ageMs: 60_000 });
    const backup = path.replace(".jsonl", " backup.jsonl");
    copyFileSync(path, backup);
    const before = readFileSync(backup, "utf8");
    expect((await box.attempt("doctor")).stdout).toContain(`${backup}: it has the same session id`);
    await box.tau("run", "--thread", id, "To the original");
    expect(readFileSync(backup, "utf8")).toBe(before);
    rmSync(backup);

    const release = box.model.hold("Long");
    await box.send("Long", id);
    await expect.poll(async () => (await box.transcript(id)).at(-1)).toContain("Under way.");
    await box.send("Keeps the thread listed", id);
    renameSync(path, join(box.root, "away"));
    release();
    await expect.poll(() => box.status(id)).toBe("failed");
    expect(await box.tau("queue", "list", id)).toMatch(/^\S+ +held +Keeps the thread listed$/);
  },
);

journey("the index keeps working after its folder was deleted, and finds a failed tool's output", async ({ box }) => {
  box.session((session) => session.turns(1));
  await box.tau("threads");
  rmSync(join(box.agentDir, "sessions"), { recursive: true });
  await expect.poll(() => box.json("threads")).toEqual([]);
  const { id } = box.session((session) =>
    session.user("Again").tool("bash", { command: "make" }, "undefined symbol", { isError: true }),
  );
  await expect.poll(() => box.json("search", "undefined symbol")).toMatchObject([{ threadId: id, entry: "e2" }]);
});

journey(
  "renaming a thread spares its background processes, and a process that clears its environment still ends with the host",
  async ({ box }) => {
    const { child } = await box.host();
    const id = await box.send(bash("sleep 807 >/dev/null 2>&1 &"));
    await expect.poll(() => box.transcript(id)).toHaveLength(3);
    await box.tau("rename", id, "Renamed");
    expect(box.processes("sleep 807")).toHaveLength(1);
    await box.send(bash('exec env -i HOME="$HOME" sh -c "touch untagged; exec sleep 808"'), id);
    await expect.poll(() => existsSync(join(box.project, "untagged"))).toBe(true);
    child.kill("SIGKILL");
    await expect.poll(() => box.processes()).toEqual([]);
  },
);

journey("a thread that is restored from the terminal reappears on an open page", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  const tau = await visit(id);
  await tau.shows("Answer 1.");
  await box.tau("delete", id);
  await tau.says("is in the trash");
  await box.tau("trash", "restore", id);
  await tau.shows("Answer 1.");
});

journey(
  "a session claimed by another version's bridge is left alone, unless that process id was reused",
  async ({ box }) => {
    const { id, path } = box.session((session) => session.turns(1));
    const file = join(box.agentDir, "tau-bridge", `${process.pid}.json`);
    const claim = { pid: process.pid, thread: id, journal: path, since: 0, version: "0.0", token: "" };
    const before = readFileSync(path, "utf8");
    box.write(file, { ...claim, birth: birthOf(process.pid) });
    expect(await box.attempt("run", "--thread", id, "Hello")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("the bridge of another version of Tau"),
    });
    expect(readFileSync(path, "utf8")).toBe(before);

    box.write(file, { ...claim, birth: "earlier" });
    await box.tau("resume", id);
    await expect.poll(() => box.transcript(id)).toContain("assistant: You said: Hello");
    expect(existsSync(file)).toBe(false);
  },
);
