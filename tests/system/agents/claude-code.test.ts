import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { runtimeContract } from "../../contracts/runtime.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { claudeCode } from "../../support/agents.ts";
import { use } from "../../support/kits.ts";

runtimeContract(claudeCode);

const test = agentJourney(claudeCode);

test("pressing Enter twice on a model in the picker leaves its thinking level to Claude Code", async ({ visit }) => {
  const page = await visit();
  await page.button("Model: First").click();
  await page.page.getByRole("combobox", { name: "Search models" }).fill("opus");
  await page.page.getByRole("option", { name: /opus/i, selected: true }).waitFor();
  await page.press("Enter");
  await page.page.getByRole("option", { name: /^Auto/, selected: true }).waitFor();
  await page.press("Enter");
  await page.focusIn(page.composer);
  await page.button("Thinking: auto").waitFor();
});

test("the set-up guide preselects Claude Code if it is ready and Pi has no model", async ({ box, visit }) => {
  rmSync(join(box.agentDir, "models.json"));
  const page = await visit();
  await page.button("Get started").click();
  await page.page.getByRole("radio", { name: /Claude Code/, checked: true }).waitFor();
  await page.button("Continue").click();
  await page.says("Claude Code is ready");
  await page.say("Hello");
  await page.shows("You said: Hello");
  await expect.poll(() => box.json("threads")).toMatchObject([{ runtime: "claude-code" }]);
});

test("Claude Code shows an edit as a diff, and its questions and plan as cards", async ({ tau, box }) => {
  const file_path = join(box.project, "a.txt");
  box.write(file_path, "one\ntwo\n");
  await tau.start(claudeCode.read(file_path), { access: "full" });
  await tau.send(use("Edit", { file_path, old_string: "two", new_string: "2" }));
  await tau.ended();
  expect(tau.view.items.findLast(({ kind }) => kind === "tool")).toMatchObject({
    action: "edit",
    diff: " 1 one\n-2 two\n+2 2",
  });

  const options = ["Red", "Blue"].map((label) => ({ label, description: `Like ${label}` }));
  await tau.send(
    use("AskUserQuestion", {
      questions: [{ header: "Colour", question: "Which colour?", options, multiSelect: true }],
    }),
  );
  const { id: question, options: shown } = await tau.question();
  await tau.ask("answer", { question, answer: shown!.join("\n") });
  await tau.ended();
  expect(box.model.requests.at(-1)!.results[0]).toContain("Red, Blue");

  box.model.on("Plan it", ({ messages, results }, reply) => {
    const [path] = /\/\S+\/plans\/\S+\.md/.exec(messages.map(({ text }) => text).join(" "))!;
    if (results.length === 0) reply.call("Write", { file_path: path, content: "1. Paint it" });
    else if (results.length === 1) reply.call("ExitPlanMode", {});
    else reply.say("Painted.");
  });
  await tau.send("Plan it", { mode: "plan" });
  expect(await tau.question()).toMatchObject({ title: "Implement this plan?", detail: { text: "1. Paint it" } });
  await tau.ended({ answer: true });
  expect(tau.view.info.mode).toBe("default");
});

test("what the user's rules deny stays denied under full access, and what they allow still needs approval", async ({
  tau,
  box,
}) => {
  box.write(join(box.home, ".claude/settings.json"), {
    permissions: { defaultMode: "acceptEdits", allow: ["Bash(touch:*)"], deny: ["Bash(mkdir:*)"] },
  });
  await tau.start(claudeCode.run("mkdir denied"), { access: "full" });
  await tau.send(claudeCode.run("touch allowed"), { access: "default" });
  await tau.send(claudeCode.run("touch asked"), { access: "ask" });
  expect((await tau.question()).detail?.text).toBe("touch asked");
  await tau.ended({ answer: false });
  expect(["denied", "allowed", "asked"].filter((name) => existsSync(join(box.project, name)))).toEqual(["allowed"]);
});

test("a project's own hooks run only once the project is trusted", async ({ tau, box }) => {
  const hooks = [{ hooks: [{ type: "command", command: "echo ran >> hooked" }] }];
  box.write(join(box.project, ".claude/settings.json"), { hooks: { SessionStart: hooks, UserPromptSubmit: hooks } });
  await tau.commands();
  expect((await box.attempt("run", "--runtime", "claude-code", "Unattended")).stderr).toContain("not trusted");
  await tau.start("Attended");
  const { id: question, title } = await tau.question();
  expect([title, existsSync(join(box.project, "hooked"))]).toEqual(["Trust this project?", false]);
  await tau.ask("answer", { question, answer: "Trust this project" });
  await tau.ended();
  expect(readFileSync(join(box.project, "hooked"), "utf8")).toContain("ran");
});

test("a turn that Claude Code starts by itself after a background command appears in the thread", async ({
  tau,
  box,
}) => {
  await tau.start(use("Bash", { command: "while [ ! -e go ]; do sleep 0.1; done", run_in_background: true }), {
    access: "full",
  });
  await tau.ended();
  const before = tau.view.items.length;
  box.write(join(box.project, "go"), "");
  await expect.poll(() => tau.view.items.slice(before).map(({ kind }) => kind)).toEqual(["assistant"]);
  expect(await box.tau("run", "--thread", tau.id, "And now?")).toBe("You said: And now?");
});

test("Claude Code's slash commands work, and a resume after /clear continues the cleared conversation", async ({
  tau,
  box,
}) => {
  await tau.start("Remember the word sherbet");
  await tau.ended();
  expect(await box.tau("run", "--thread", tau.id, "/context")).toContain("Context");
  await box.tau("run", "--thread", tau.id, "/clear");
  await box.tau("run", "--thread", tau.id, "Remember the word toffee");
  await box.tau("quit");
  await box.tau("run", "--thread", tau.id, "Which word?");
  expect(new Set(JSON.stringify(box.model.requests.at(-1)!.messages).match(/sherbet|toffee/g))).toEqual(
    new Set(["toffee"]),
  );
});

test("signed out, Claude Code says how to sign in and the prompt is kept", async ({ box }) => {
  delete box.env.CLAUDE_CODE_OAUTH_TOKEN;
  expect(await box.attempt("run", "--runtime", "claude-code", "Hello")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not signed in.*`claude auth login`.*held in the queue/s),
  });
});

test("a read-only turn runs no command from a skill, and cannot gain access while it runs", async ({ tau, box }) => {
  const skill = "---\nname: mk\ndescription: Makes\nallowed-tools: Bash(touch:*)\n---\nState: !`touch skilled`\n";
  box.write(join(box.home, ".claude/skills/mk/SKILL.md"), skill);
  const release = box.model.hold("Wait");
  await tau.start("Wait", { access: "read-only" });
  await expect.poll(() => tau.view.items.at(-1)?.text).toBe("Under way. ");
  await expect(tau.ask("set-access", { access: "full" })).rejects.toThrow("Stop the turn first.");
  release();
  for (const access of ["read-only", "default"] as const) {
    await tau.send("/mk", { access });
    await tau.ended();
    expect(existsSync(join(box.project, "skilled"))).toBe(access === "default");
  }
});

test("the turn stays open for a background agent, whose approvals are cards", async ({ tau, box }) => {
  const [file_path, go] = [join(box.project, "late.txt"), Promise.withResolvers<void>()];
  box.model.on("Subtask", async ({ results }, reply) => {
    await go.promise;
    if (results.length > 0) reply.say("Written.");
    else reply.call("Write", { file_path, content: "Late" });
  });
  const task = { description: "Writes", prompt: "Subtask", subagent_type: "general-purpose", run_in_background: true };
  await tau.start(use("Agent", task), { access: "ask" });
  await tau.ask("answer", { question: (await tau.question()).id, answer: true });
  await expect.poll(() => tau.view.info.activity).toBe("Waiting for its sub-agents");
  go.resolve();
  expect(await tau.ended({ answer: true })).toEqual({ kind: "completed" });
  expect(readFileSync(file_path, "utf8")).toBe("Late");
});

test("a skill that runs in its own context shows its steps, whether the model or the user starts it", async ({
  tau,
  box,
}) => {
  const file_path = join(box.project, "tides.txt");
  box.write(file_path, "High at noon");
  const skill = "---\nname: look\ndescription: Looks\ncontext: fork\n---\nLook at the tides";
  box.write(join(box.home, ".claude/skills/look/SKILL.md"), skill);
  box.model.on(/Look at the tides/, ({ results }, reply) =>
    results.length > 0 ? reply.say("Seen.") : reply.call("Read", { file_path }),
  );
  await tau.start(use("Skill", { skill: "look" }), { access: "full" });
  await tau.ended();
  await tau.send("/look");
  expect(await tau.ended()).toEqual({ kind: "completed" });
  expect(tau.view.info.subAgents).toMatchObject([0, 1].map(() => ({ name: "/look", status: "done" })));
  for (const { thread } of tau.view.info.subAgents!)
    expect((await box.transcript(thread)).join("\n")).toMatch(/^user: .*\ntool: .*High at noon.*\nassistant: Seen\.$/s);
});

test("a read-only turn can start a sub-agent, which only reads and gets no worktree", async ({ tau, box }) => {
  const file_path = join(box.project, "never.txt");
  for (const args of [
    ["init"],
    ["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-mFirst"],
  ])
    await box.spawn("git", ["-C", box.project, ...args]).ended;
  const apart = "---\nname: apart\ndescription: Works apart\nisolation: worktree\n---\nWork.";
  box.write(join(box.home, ".claude/agents/apart.md"), apart);
  const delegate = (more: object) =>
    use("Agent", {
      description: "Helper",
      prompt: claudeCode.write(file_path, "No"),
      run_in_background: false,
      ...more,
    });
  await tau.start(delegate({ subagent_type: "general-purpose" }), { access: "read-only" });
  await tau.ended();
  expect((await box.transcript(tau.view.info.subAgents![0]!.thread)).join("\n")).toContain("This thread is read-only");
  for (const more of [{ subagent_type: "apart" }, { subagent_type: "general-purpose", isolation: "worktree" }]) {
    await tau.send(delegate(more));
    await tau.ended();
    expect(tau.view.items.findLast(({ kind }) => kind === "tool")).toMatchObject({ status: "failed" });
  }
  expect([file_path, join(box.project, ".claude/worktrees")].filter(existsSync)).toEqual([]);
});
