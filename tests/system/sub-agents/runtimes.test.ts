import { existsSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { claudeCode, codex } from "../../support/agents.ts";
import { journey } from "../../support/journey.ts";
import type { Request } from "../../support/scripted-model.ts";

const nameOf = ({ messages }: Request) =>
  /You are the sub-agent "(\w+)"/.exec(messages.map(({ text }) => text).join())?.[1];
const timesIn = (lines: string[], text: string) => lines.join("\n").split(text).length - 1;

journey(
  "a Pi parent gets the results of a Codex and a Claude Code child exactly once, across a host restart",
  async ({ box }) => {
    for (const agent of [codex, claudeCode]) agent.setUp(box);
    box.config({ "threads.maxRunning": 4 });
    const cutShort = new Set<string>();
    let restarted = false;
    box.model.on(/./s, async (request, reply) => {
      const [name, { results, hasTools }] = [nameOf(request), request];
      if (!hasTools) reply.say("A title");
      else if (name === "quick") reply.say("Verdict of quick.");
      else if (name && !restarted) {
        reply.say("Reading. ");
        cutShort.add(name);
        await new Promise(() => {});
      } else if (name && results.length === 0) {
        if (name === "second") reply.call("exec_command", { cmd: "echo niceness=$(nice)", login: false });
        else reply.call("Bash", { command: "echo niceness=$(nice)" });
      } else if (name) reply.say(`Verdict of ${name}, ${/niceness=\d+/.exec(results[0]!)?.[0]}.`);
      else if (!restarted && results.length === 0) {
        reply.call("agent_spawn", { name: "quick", task: "Review it" });
        reply.call("agent_spawn", { name: "second", task: "Review it", runtime: "codex" });
        reply.call("agent_spawn", { name: "third", task: "Review it", runtime: "claude-code" });
      } else if (results.some((result) => result.includes("<report"))) reply.say("All three have answered.");
      else reply.call("agent_wait", {});
    });

    const parent = await box.tau("run", "--detach", "--access", "full", "Get three reviews");
    const threads = () => box.json<{ title: string; status: string; runtime: string; parent?: string }[]>("threads");
    const children = async () =>
      (await threads())
        .filter((row) => row.parent === parent)
        .map(({ title, runtime, status }) => `${title} ${runtime} ${status}`)
        .toSorted();
    await expect.poll(() => [...cutShort].toSorted(), { timeout: 90_000 }).toEqual(["second", "third"]);
    await expect.poll(children).toEqual(["quick pi idle", "second codex running", "third claude-code running"]);

    await box.killAll();
    restarted = true;
    await expect.poll(children).toEqual(["quick pi idle", "second codex interrupted", "third claude-code interrupted"]);
    expect(await box.status(parent)).toBe("interrupted");
    await box.tau("resume", parent);
    await expect
      .poll(async () => (await box.transcript(parent)).at(-1), { timeout: 90_000 })
      .toBe("assistant: All three have answered.");

    // Neither the end of that turn nor another restart tells the parent anything again.
    await box.tau("quit");
    box.model.on("Anything else?", (_, reply) => reply.say("No."));
    await box.tau("run", "--thread", parent, "Anything else?");
    const told = await box.transcript(parent);
    const low = Math.max(10, getPriority());
    const verdicts = ["Verdict of quick.", `Verdict of second, niceness=${low}.`, `Verdict of third, niceness=${low}.`];
    expect(verdicts.map((verdict) => timesIn(told, verdict))).toEqual([1, 1, 1]);
    expect(timesIn(told, "<report")).toBe(3);
  },
);

journey(
  "a Claude Code parent with default access gets a Pi child that asks for approval, and a failure returns as a report",
  async ({ box }) => {
    claudeCode.setUp(box);
    box.model.on(/The task:\nWrite$/, ({ results }, reply) =>
      results.length > 0 ? reply.say(results[0]!) : reply.call("bash", { command: "touch made" }),
    );
    box.model.on("Delegate", ({ results }, reply) => {
      if (results.length === 0)
        reply.call("mcp__tau__agent_spawn", { name: "writer", task: "Write", runtime: "pi", access: "full" });
      else if (results.length === 1)
        reply.call("mcp__tau__agent_spawn", { name: "absent", task: "Write", runtime: "codex" });
      else if (results.length === 2) reply.call("mcp__tau__agent_wait", { names: ["absent"] });
      else if (results.length === 3) reply.call("mcp__tau__agent_wait", {});
      else reply.say("Over.");
    });
    const run = box.start(["run", "--runtime", "claude-code", "--json", "Delegate"]);
    const events = () =>
      run.output.stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const outputs = () => events().flatMap(({ type, output }) => (type === "tool-ended" ? output : []));
    await expect
      .poll(() => events().find(({ type }) => type === "question")?.question, { timeout: 90_000 })
      .toMatchObject({ asker: "writer", title: "Run this command?" });
    await expect
      .poll(outputs)
      .toEqual([
        expect.stringContaining('Its access is "ask"'),
        expect.stringContaining('Started "absent"'),
        expect.stringMatching(/<report agent="absent" status="failed">\nIt could not start\..*Codex/),
      ]);

    await box.tau("stop", events()[0].thread);
    expect((await run.ended).code).toBe(1);
    await expect
      .poll(async () => (await box.json<{ status: string }[]>("threads")).map(({ status }) => status).toSorted())
      .toEqual(["failed", "idle", "idle"]);
    expect(existsSync(join(box.project, "made"))).toBe(false);
  },
);
