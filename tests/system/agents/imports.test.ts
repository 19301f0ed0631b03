// Imports of what the real programs wrote, and of older formats that they still resume.
import { execFile } from "node:child_process";
import { globSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { promisify } from "node:util";
import { expect } from "vitest";
import { agentJourney, PIXEL } from "../../support/agent-journey.ts";
import { claudeCode, codex } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { assistant, claudeSession, codexRollout, event, jsonLines, response, user } from "../../support/histories.ts";
import { use } from "../../support/kits.ts";

const prompts = async (box, id: string) => (await box.transcript(id)).filter((row) => row.startsWith("user: "));

/** Without its store, Tau takes each conversation for one that was held outside it. */
async function loseStore(box): Promise<void> {
  await box.tau("quit");
  await expect.poll(() => box.processes()).toEqual([]);
  for (const name of ["store.sqlite", "store.sqlite-wal", "backups"])
    rmSync(join(box.state, name), { recursive: true, force: true });
}

async function runOutside(box, file: string, args: string[]): Promise<void> {
  const running = promisify(execFile)(file, args, { env: box.env, cwd: box.project });
  running.child.stdin!.end();
  await running;
}

const PROGRAMS = [
  {
    agent: claudeCode,
    commands: ["/context", "/job paint", "/compact"],
    resume: (box, prompt: string) => {
      const [file] = globSync(join(box.home, ".claude/projects/*/*.jsonl"));
      return runOutside(box, box.env.TAU_CLAUDE_CODE_COMMAND, ["--resume", basename(file!, ".jsonl"), "-p", prompt]);
    },
  },
  {
    agent: codex,
    commands: ["/review the names", "/compact"],
    resume: (box, prompt: string) => {
      const [id] = /[\da-f-]{36}(?=\.jsonl)/.exec(
        globSync(join(box.home, ".codex/sessions/**/*.jsonl")).toSorted()[0]!,
      )!;
      return runOutside(box, process.execPath, [
        box.env.TAU_CODEX_COMMAND,
        "exec",
        "--skip-git-repo-check",
        "resume",
        id,
        prompt,
      ]);
    },
  },
];

for (const { agent, commands, resume } of PROGRAMS)
  agentJourney(agent)(
    `${agent.label}: an import has every turn, and follows later ones`,
    async ({ tau, box, visit }) => {
      box.write(join(box.home, ".claude/commands/job.md"), "Do $ARGUMENTS well");
      await tau.start("Remember fudge", { access: "full" });
      await tau.ended();
      const attachments = [await tau.upload("dot.png", "image/png", PIXEL)];
      await tau.send("A picture", { attachments });
      await tau.ended();
      for (const text of [
        agent.write(join(box.project, "a.txt"), "toffee\n"),
        agent.run("echo hi"),
        ...commands,
        "Last",
      ]) {
        await tau.send(text);
        await tau.ended();
      }
      const live = await box.transcript(tau.id);
      expect([await box.attempt("import", agent.id), await box.transcript(tau.id)]).toEqual([
        expect.objectContaining({ code: 0, stdout: "", stderr: expect.not.stringContaining("Updated") }),
        live,
      ]);

      await loseStore(box);
      const id = await box.tau("import", agent.id);
      const rows = await box.transcript(id);
      // Codex does not record who asked for a compaction.
      const isKept = (row: string) => row.startsWith("user: ") && (agent !== codex || row !== "user: /compact");
      expect(await prompts(box, id)).toEqual(live.filter(isKept));
      expect(rows.filter((row) => row.startsWith("tool: "))).toEqual(live.filter((row) => row.startsWith("tool: ")));
      expect(rows.filter((row) => /does not know|damaged|Stopped/.test(row))).toEqual([]);
      expect(await box.json("threads")).toMatchObject([{ title: "Remember fudge" }]);

      await box.tau("run", "--thread", id, "In Tau");
      expect((await tau.usageOf(id))?.tokens).toBe(1200);
      // Codex lets only one program at a time write to a conversation.
      if (agent === codex) await box.tau("quit");
      const page = await visit(id);
      await page.shows("You said: In Tau");
      const before = await box.transcript(id);
      await resume(box, "Outside, about nougat");
      await page.page.evaluate(() => dispatchEvent(new Event("focus")));
      await page.shows("You said: Outside, about nougat");
      expect((await box.transcript(id)).slice(0, before.length)).toEqual(before);
      expect((await prompts(box, id)).slice(-3)).toEqual(["user: Last", "user: In Tau", "user: Outside, about nougat"]);
      await page.log.press("Home");
      await page.log.locator(".thumbnail img").waitFor();
      await expect.poll(() => box.json("search", "nougat")).not.toEqual([]);
      await box.tau("run", "--thread", id, "Again in Tau");
      expect(JSON.stringify(box.model.requests.at(-1)!.messages).match(/You said: Outside/g)).toHaveLength(1);

      // A prompt brings the thread up to date too, and so does an import.
      await page.page.close();
      if (agent === codex) await box.tau("quit");
      await resume(box, "Unseen");
      await box.tau("run", "--thread", id, "After that");
      expect(JSON.stringify(box.model.requests.at(-1)!.messages).match(/You said: Unseen/g)).toHaveLength(1);
      await box.tau("quit");
      await resume(box, "Imported");
      expect((await box.attempt("import", agent.id)).stderr).toContain(`Updated ${id}`);
      const last = ["Again in Tau", "Unseen", "After that", "Imported"];
      expect((await prompts(box, id)).slice(-4)).toEqual(last.map((text) => `user: ${text}`));

      // So do a search and the list, while nobody has the thread open.
      await resume(box, "About liquorice");
      expect(await box.json("search", "liquorice")).toContainEqual(expect.objectContaining({ threadId: id }));
      const [{ updatedAt }] = await box.json("threads");
      await resume(box, "Listed");
      expect(await box.json("threads")).not.toMatchObject([{ updatedAt }]);
    },
  );

agentJourney(codex)(
  "an older Codex rollout keeps its calls and goes on, archived or not, and what is skipped is named",
  async ({ box, visit }) => {
    const write = (folder: string, content: (id: string) => string) => {
      const id = crypto.randomUUID();
      box.write(join(box.home, `.codex/${folder}/rollout-2026-02-01T00-00-00-${id}.jsonl`), content(id));
    };
    const input = "*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-ochre\n+indigo\n*** End Patch";
    const about = (message: string) => (id: string) =>
      codexRollout(
        [
          response("message", { role: "user", content: [{ type: "input_text", text: message }] }),
          event("user_message", { message }),
          response("custom_tool_call", { call_id: "1", name: "apply_patch", input }),
          response("custom_tool_call_output", { call_id: "1", output: "Success." }),
          event("novelty", { size: 3 }),
          event("agent_message", { message: "Painted." }),
        ],
        { id, cwd: box.project },
      );
    write("sessions/2026/02/01", about("Paint the boat"));
    write("archived_sessions", about("Put away"));
    write("sessions/2026/02/01", (id) =>
      jsonLines([{ id, timestamp: "2025-07-01T00:00:00Z" }, { record_type: "state" }]),
    );

    const page = await visit(undefined, STILL);
    await page.palette("Default agent");
    await page.button("Import…").click();
    await page.says("Codex itself cannot read its file");
    await audit(page, "an import with skipped conversations");
    await page.button("Import 2 conversations").click();
    await page.says("Imported 2 conversations from Codex.");
    const listed = await box.json("threads");
    const [id, archived] = ["Paint the boat", "Put away"].map((name) => listed.find(({ title }) => title === name).id);
    await box.tau("run", "--thread", archived, "Take it out");
    expect(JSON.stringify(box.model.requests.at(-1)!.messages)).toContain("Success.");
    expect(await prompts(box, archived)).toEqual(["user: Put away", "user: Take it out"]);
    await box.tau("run", "--thread", id, use("exec_command", { cmd: "echo hi", login: false }));
    const before = await box.transcript(id);
    expect(await box.attempt("import", "codex")).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^Skipped .*rollout-.*too old/m),
    });
    expect(await box.transcript(id)).toEqual(before);

    const thread = await visit(id);
    await thread.press("Alt+Shift+T");
    await thread.log.locator(".diff ins", { hasText: "indigo" }).waitFor();
    await thread.button(/Unrecognised event: event_msg\/novelty/).click();
    await thread.shows('"size": 3');
  },
);

agentJourney(codex)("an archived conversation of today's Codex is imported, and can go on", async ({ box }) => {
  await box.tau("run", "--runtime", "codex", "Put away");
  await loseStore(box);
  const [file] = globSync(join(box.home, ".codex/sessions/**/*.jsonl"));
  await runOutside(box, process.execPath, [box.env.TAU_CODEX_COMMAND, "archive", file!.slice(-42, -6)]);
  const id = await box.tau("import", "codex");
  await box.tau("run", "--thread", id, "Take it out");
  expect(await prompts(box, id)).toEqual(["user: Put away", "user: Take it out"]);
  expect(JSON.stringify(box.model.requests.at(-1)!.messages)).toContain("You said: Put away");
});

for (const { agent, resume } of PROGRAMS)
  agentJourney(agent)(
    `${agent.label}: a fork and an edited thread follow their own conversations`,
    async ({ tau, box }) => {
      await tau.start("One");
      await tau.ended();
      await box.tau("run", "--thread", tau.id, "Two");
      await box.tau("quit");
      // What Tau's own program wrote has caused no reading.
      const store = new DatabaseSync(join(box.state, "store.sqlite"), { readOnly: true });
      expect(store.prepare("SELECT facts ->> 'readings' AS readings FROM transcripts").all()).toEqual([
        { readings: null },
      ]);
      store.close();
      await resume(box, "Outside");
      await box.tau("run", "--thread", tau.id, "Three");
      const fork = await box.tau("fork", tau.id);
      await box.tau("run", "--thread", fork, "In the fork");
      await tau.reconnect();
      await tau.ask("go-to", { entry: tau.view.items.find(({ text }) => text === "Outside")!.entry! });
      await box.tau("run", "--thread", tau.id, "Outside");
      const rowsOfBoth = () => Promise.all([tau.id, fork].map((id) => box.transcript(id)));
      const before = await rowsOfBoth();
      expect(await prompts(box, fork)).toEqual(
        ["One", "Two", "Outside", "Three", "In the fork"].map((text) => `user: ${text}`),
      );
      expect([await box.tau("import", agent.id), await rowsOfBoth()]).toEqual(["", before]);
    },
  );

agentJourney(claudeCode)("an open page drops the older rows that a new reading has changed", async ({ box, visit }) => {
  const file = join(box.home, `.claude/projects/p/${crypto.randomUUID()}.jsonl`);
  const turns = Array.from({ length: 40 }, (_, at) => [user(`Prompt ${at}`), assistant(`Reply ${at}.`)]).flat();
  box.write(file, claudeSession(turns, box.project));
  const page = await visit(await box.tau("import", claudeCode.id));
  const showsAtStart = (text: string) =>
    expect.poll(() => page.log.press("Home").then(() => page.log.innerText())).toContain(text);
  await showsAtStart("Reply 0.");
  box.write(file, claudeSession(turns.with(1, assistant("Repaired.")), box.project));
  await page.page.evaluate(() => dispatchEvent(new Event("focus")));
  await showsAtStart("Repaired.");
  expect(await page.log.innerText()).not.toContain("Reply 0.");
});
