import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { audit, STILL } from "../support/audit.ts";
import { bash, journey } from "../support/journey.ts";
import { resultOf, use } from "../support/kits.ts";

journey(
  "a default level and a remembered approval are set in the page, and removed in Settings",
  async ({ box, visit }) => {
    const tau = await visit(undefined, STILL);
    const openSettings = async (): Promise<void> => {
      await tau.press("ControlOrMeta+,");
      await tau.page.getByText("Access", { exact: true }).first().click();
    };
    await tau.button("Access: Full access").waitFor();
    await openSettings();
    await tau.button("New threads in project: Same as the default").click();
    await tau.choose("Ask first");
    await tau.button("New threads in project: Ask first").waitFor();
    await tau.press("Escape");
    await tau.button("Access: Ask first").waitFor();

    await tau.say(bash("git status --short"));
    await tau.says("From now on, allow commands that start with git status");
    await audit(tau, "an approval with a rule");
    await tau.button("Always in this project").click();
    await tau.settled();
    box.git("init", "-q");
    expect(await resultOf(box, bash("git status"))).toContain("On branch");

    await tau.say(bash("git status; touch made"));
    await tau.page.getByRole("textbox", { name: "Reason for the agent" }).fill("Make no files.");
    await tau.press("Enter");
    await tau.shows('The tool gave: The user says: "Make no files."');
    await tau.button(/^Run git status; touch made Denied/).waitFor();
    await tau.settled();
    expect(existsSync(join(box.project, "made"))).toBe(false);

    await openSettings();
    const remove = tau.button("Remove the rule for commands that start with git status");
    await remove.waitFor();
    await tau.page.getByRole("textbox", { name: "Add secret files" }).fill("*.pem");
    await tau.press("Enter");
    await tau.button("Remove *.pem").waitFor();
    await audit(tau, "the access settings");
    await remove.click();
    await tau.says("No rules yet.");
    await tau.button("Remove *.pem").focus();
    await tau.press("Escape");
    await tau.say(bash("git status"));
    await tau.button("Deny").click();
    await tau.settled();
    await tau.say(use("read", { path: "key.pem" }));
    await tau.says("Read a file that may contain secrets?");
  },
);

journey("a terminal remembers or explains an answer, and a project's file cannot loosen access", async ({ box }) => {
  box.config({ access: { default: "ask", secrets: ["*.pem"] } });
  box.write(join(box.project, ".tau/config.json"), { access: { default: "full", secrets: ["*.key"] } });
  const answer = async (prompt: string, typed: string): Promise<string> => {
    const env = { NODE: process.execPath, TAU: inRoot("dist/tau.js"), PROMPT: prompt };
    const { child, output, ended } = box.spawn("script", ["-qefc", '"$NODE" "$TAU" run "$PROMPT"', "/dev/null"], {
      env,
    });
    await expect.poll(() => output.stdout).toContain("[y/N]");
    child.stdin!.write(`${typed}\n`);
    await ended;
    return output.stdout;
  };
  expect(await answer(use("write", { path: "a.txt", content: "One" }), "p")).toContain("Create a.txt?");
  await resultOf(box, use("write", { path: "a.txt", content: "Two" }));
  expect(readFileSync(join(box.project, "a.txt"), "utf8")).toBe("Two");
  for (const path of ["a.pem", "a.key"])
    expect(await answer(use("read", { path }), "n Not that one")).toContain('The user says: "Not that one"');
});

journey("a first start preselects the sandbox, and another choice stays", async ({ box, visit }) => {
  rmSync(join(box.agentDir, "models.json"));
  const tau = await visit(undefined, STILL);
  await tau.button("Access: Sandbox").waitFor();
  await tau.button("Get started").click();
  for (const step of [1, 2, 3]) {
    await tau.says(`Step ${step} of 5`);
    await tau.button(/^(Continue|Skip.*)$/).click();
  }
  await tau.page.getByRole("radio", { name: /^Ask first/ }).click();
  await tau.button("Access: Ask first").waitFor();
  await tau.page.reload();
  await tau.page.getByRole("radio", { name: /^Ask first/, checked: true }).waitFor();
  await audit(tau, "the access of a first start");
});
