import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { runtimeContract } from "../../contracts/runtime.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { codex, codexConfig } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { use } from "../../support/kits.ts";

runtimeContract(codex);

const test = agentJourney(codex);

test("Codex shows an edit as a diff, and asks its questions in plan mode", async ({ tau, box }) => {
  box.write(join(box.project, "a.txt"), "one\ntwo\n");
  const cmd = "apply_patch <<'END'\n*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-two\n+2\n*** End Patch\nEND";
  await tau.start(use("exec_command", { cmd }), { access: "full" });
  await tau.ended();
  expect(tau.view.items.find(({ kind }) => kind === "tool")).toMatchObject({
    action: "edit",
    diff: " 1 one\n-2 two\n+2 2",
  });

  const options = ["Red", "Blue"].map((label) => ({ label, description: `Like ${label}` }));
  const questions = [{ id: "colour", header: "Colour", question: "Which colour?", options }];
  await tau.send(use("request_user_input", { questions }), { mode: "plan" });
  const { id: question, options: shown } = await tau.question();
  await tau.ask("answer", { question, answer: shown![1]! });
  await tau.ended();
  expect(JSON.parse(box.model.requests.at(-1)!.results[0]!)).toEqual({ answers: { colour: { answers: ["Blue"] } } });
});

test("a second Codex instance has its own home, and a signed-out one says how to sign in", async ({ box, visit }) => {
  box.write(join(box.home, ".codex-second/config.toml"), codexConfig(box, 'model = "gpt-5.4"'));
  const page = await visit(undefined, STILL);
  await page.palette("Codex");
  await page.says(/version 0\.177/);
  await audit(page, "a runtime's card");
  await page.button("Add…").click();
  await page.page.getByLabel("Name", { exact: true }).fill("Codex at work");
  await audit(page, "adding a runtime");
  await page.press("Enter");
  await page.says("Its ID on the command line is codex-at-work");
  for (const runtime of ["codex", "codex-at-work"]) await box.tau("run", "--runtime", runtime, "Hello");
  expect(box.model.requests.filter(({ hasTools }) => hasTools).map(({ model }) => model)).toEqual([
    "gpt-5.5",
    "gpt-5.4",
  ]);

  box.write(join(box.home, ".codex-second/config.toml"), codexConfig(box).replace('model_provider = "scripted"', ""));
  await page.button("Check again").click();
  await page.says("Codex at work is not signed in. Run CODEX_HOME=~/.codex-second codex login in a terminal.");
  expect(await box.attempt("run", "--runtime", "codex-at-work", "Hello")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("codex login`"),
  });
});

test("a thread at its usage limit continues in another runtime from a summary that the user edits, and can be imported again", async ({
  tau,
  box,
  visit,
}) => {
  box.model.on("Now the tests", (_, reply) => codex.limit(reply, Math.floor(Date.now() / 1000) + 3600));
  await tau.start(codex.write(join(box.project, "sum.js"), "export default 1"), { access: "full" });
  await tau.ended();
  await tau.send("Now the tests");
  const page = await visit(tau.id, STILL);
  await page.button("Continue in…").click();
  await page.pick("Pi");
  await expect
    .poll(() => page.composer.inputValue())
    .toMatch(/^Continue: .*Codex began.*- sum\.js.*User: Now the tests$/s);
  await page.say(`${await page.composer.inputValue()}\n\nUse vitest.`);
  await expect
    .poll(() => box.model.requests.at(-1))
    .toMatchObject({ model: "first", prompt: expect.stringMatching(/sum\.js.*Use vitest\.$/s) });

  // The picker leads the same way, with the model that was chosen.
  await page.shows(/^You said: Continue/);
  await page.settled();
  await page.button("Model: First").click();
  await page.page.getByRole("combobox", { name: "Search models" }).fill("gpt-5.5");
  await page.page.getByRole("listbox", { name: "Models" }).getByRole("option").first().click();
  await page.button("Include a summary").click();
  await expect.poll(() => page.composer.inputValue()).toMatch(/^Continue: .*Pi began/s);
  await page.button(/^Model: .*5\.5/).waitFor();

  // Without its store, Tau takes the conversation for one that was held outside it.
  await box.tau("quit");
  await expect.poll(() => box.processes()).toEqual([]);
  for (const name of ["store.sqlite", "store.sqlite-wal", "backups"])
    rmSync(join(box.state, name), { recursive: true, force: true });
  const later = await visit(undefined, STILL);
  await later.palette("Default agent");
  await later.button("Import…").click();
  await later.says("1 conversation in ~/project");
  await audit(later, "importing");
  await later.button("Import 1 conversation").click();
  await later.says("Imported 1 conversation from Codex.");
  await audit(later, "Settings → Providers");
  expect(await box.json("threads")).toMatchObject([{ runtime: "pi" }, { runtime: "codex" }]);
});

test("the page offers Tau's transcript to an agent that has lost the conversation", async ({ tau, box, visit }) => {
  await tau.start("Remember the word fondant");
  await tau.ended();
  await box.tau("quit");
  codex.forget(box);
  const page = await visit(tau.id);
  await page.say("Which word?");
  await page.button("Continue from Tau's transcript").click();
  await page.shows("You said: Which word?");
  expect(JSON.stringify(box.model.requests.at(-1)!.messages)).toContain("fondant");
});

test("a sub-agent that Codex started under full access keeps to the level of the turn that resumes it", async ({
  tau,
  box,
}) => {
  const path = join(box.project, "late.txt");
  box.model.on(/^<subagent_notification/, (_, reply) => reply.say("Noted."));
  await tau.start(codex.subAgent!("Hello"), { access: "full" });
  await tau.ended();
  const { id, thread } = tau.view.info.subAgents![0]!;
  const writeUnder = async (access: "read-only" | "ask") => {
    await tau.send(use("multi_agent_v1.resume_agent", { id }), { access });
    await tau.ended();
    await tau.send(use("multi_agent_v1.send_input", { target: id, message: codex.write(path, access) }));
  };

  await writeUnder("read-only");
  await tau.ended();
  expect((await box.transcript(thread)).at(-1)).toContain("read-only sandbox");
  expect(existsSync(path)).toBe(false);

  await writeUnder("ask");
  expect(await tau.question()).toMatchObject({ asker: tau.view.info.subAgents![0]!.name });
  await tau.ended({ answer: false });
  expect(existsSync(path)).toBe(false);
  const requests = () => box.model.requests.filter(({ hasTools }) => hasTools).length;
  await expect.poll(() => (tau.view.info.usage?.tokens ?? 0) - requests() * 1200).toBe(0);
});

test("a side question that Codex answers in a copy runs no command and starts no sub-agent, even under full access", async ({
  tau,
  box,
}) => {
  const path = join(box.project, "aside.txt");
  await tau.start("Hello", { access: "full" });
  await tau.ended();
  await box.tau("quit");
  for (const call of [codex.run(`touch ${path}`), codex.subAgent!("Hello")]) {
    await box.attempt("btw", tau.id, call);
    expect(box.model.requests.at(-1)!.results).toEqual([expect.stringMatching(/^unsupported call/)]);
  }
  // Codex lists its file tools whatever it is told, and has nowhere to run them.
  await box.attempt("btw", tau.id, use("view_image", { path }));
  expect(box.model.requests.at(-1)!.results).toEqual([expect.stringContaining("No execution environment")]);
  expect(existsSync(path)).toBe(false);
});

test("a command that is stopped as soon as it starts has one row, whether or not Codex has announced it", async ({
  tau,
  box,
}) => {
  const stopAtOnce = async (name: string): Promise<void> => {
    await expect.poll(() => existsSync(join(box.project, name)), { interval: 1 }).toBe(true);
    await tau.ask("stop", {});
    expect(await tau.ended()).toEqual({ kind: "stopped" });
  };
  await tau.start("Hello", { access: "full" });
  await tau.ended();
  // The second turn is in a resumed conversation.
  for (const name of ["first", "second"]) {
    await tau.send(codex.run(`touch ${name}; sleep 655`));
    await stopAtOnce(name);
  }
  expect(tau.view.items.filter(({ kind }) => kind === "tool")).toMatchObject(
    ["first", "second"].map((name) => ({ action: "run", subject: `touch ${name}; sleep 655`, stopped: true })),
  );

  await tau.send(codex.subAgent!(codex.run("touch third; sleep 655")));
  await stopAtOnce("third");
  const lines = await box.transcript(tau.view.info.subAgents![0]!.thread);
  expect(lines.filter((line) => line.startsWith("tool: "))).toHaveLength(1);
  await expect.poll(() => box.processes("sleep 655")).toEqual([]);
});
