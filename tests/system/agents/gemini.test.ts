import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { runtimeContract } from "../../contracts/runtime.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { gemini, GEMINI_SETTINGS } from "../../support/agents.ts";

runtimeContract(gemini);

const test = agentJourney(gemini);

test("read-only access overrides Gemini's YOLO mode, and files that the user's rules deny are not read", async ({
  tau,
  box,
}) => {
  const rule = (tool: string, decision: string): string =>
    `[[rule]]\ntoolName = "${tool}"\ndecision = "${decision}"\npriority = 999\n`;
  box.write(
    join(box.home, ".gemini/policies/own.toml"),
    rule("read_file", "deny") + rule("run_shell_command", "allow"),
  );
  box.write(join(box.project, "secret.txt"), "Unseen");
  await tau.start(gemini.run("touch ran"), { access: "read-only", mode: "yolo" });
  await tau.send(gemini.read(join(box.project, "secret.txt")));
  await tau.send(gemini.tauTool("ask_questions", { questions: [{ question: "Still there?" }] }));
  await tau.ask("answer", { question: (await tau.question()).id, answer: "Yes" });
  expect(await tau.ended()).toEqual({ kind: "completed" });
  expect(existsSync(join(box.project, "ran"))).toBe(false);
  expect(JSON.stringify(box.model.requests)).not.toContain("Unseen");
});

test("any command that the user configures can be an ACP agent, and the default runtime", async ({ box, visit }) => {
  const page = await visit();
  await page.palette("Providers");
  await page.button("Add an ACP agent…").click();
  await page.page.getByLabel("Name", { exact: true }).fill("My agent");
  await page.button("Add").click();
  await page.says("Enter the program to run.");
  await page.page.getByLabel("Executable").fill(box.env.TAU_GEMINI_COMMAND!);
  await page.page.getByLabel("Arguments").fill("--acp");
  await page.button("Add").click();
  await page.says(/models · version 0\.72/);
  await page.button("Providers").click();
  await page.button("Default agent: Pi").click();
  await page.choose("My agent");
  await page.button("Default agent: My agent").waitFor();
  await page.press("Escape");
  await page.say("Hello");
  await page.shows("You said: Hello");
  await box.tau("run", "Again");
  expect(await box.json("threads")).toMatchObject([{ runtime: "my-agent" }, { runtime: "my-agent" }]);
});

test("signed out, Gemini CLI says how to sign in", async ({ box }) => {
  for (const name of ["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"]) delete box.env[name];
  box.write(join(box.home, ".gemini/settings.json"), { ...GEMINI_SETTINGS, security: {} });
  expect((await box.attempt("run", "--runtime", "gemini", "Hello")).stderr).toMatch(/not signed in\. Run `gemini`/);
});

test("what the user's own rules deny is not offered for approval", async ({ tau, box }) => {
  const policy =
    '\uFEFF# Mine\r\n[[rule]]\r\ntoolName = "run_shell_command"\r\ncommandPrefix = "touch"\r\ndecision = "deny"\r\npriority = 1\r\n';
  box.write(join(box.home, ".gemini/policies/own.toml"), policy);
  await tau.start(gemini.run("touch denied"), { access: "ask" });
  await tau.send(gemini.run("mkdir approved"));
  await tau.ended({ answer: true });
  expect(["denied", "approved"].filter((name) => existsSync(join(box.project, name)))).toEqual(["approved"]);
});
