import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";

journey(
  "Onboarding: the guide leads through an agent, a model and a project to a first prompt, and can be left and resumed",
  async ({ box, visit }) => {
    rmSync(join(box.agentDir, "models.json"));
    const codex = join(box.home, "bin/codex");
    delete box.env.TAU_CODEX_COMMAND;
    box.write(codex, '#!/bin/sh\n[ "$1" = --version ] && echo "codex-cli 0.20.0"\n');
    chmodSync(codex, 0o755);
    box.write(join(box.home, ".profile"), 'export PATH="$HOME/bin:$PATH"\n');
    box.write(join(box.home, "code/lantern/.git/HEAD"), "ref: refs/heads/main\n");
    box.write(join(box.home, "code/notes/todo.txt"), "No repository.");

    const tau = await visit(undefined, STILL);
    const guide = tau.page.getByRole("region", { name: "Welcome to Tau" });
    await guide.getByText("It comes with Pi").waitFor();
    await tau.focusIn(tau.composer);
    await audit(tau, "the guide's introduction");

    await tau.button("Get started").press("Enter");
    await guide.getByText("Found at ~/bin/codex · update needed").waitFor();
    await guide.getByText("Not installed: Claude Code, Antigravity, Gemini CLI, OpenCode, Cursor, Grok.").waitFor();
    await tau.focusIn(guide);
    await audit(tau, "the guide's agents");

    await tau.button("Continue").press("Enter");
    await guide.getByText("Pi needs a model.").waitFor();
    const rows = await guide.locator(".setting-name").allTextContents();
    expect(rows.slice(0, 3)).toEqual(["Local model", "Cloud providers", "Anthropic"]);
    expect(rows).not.toContain("Amazon Bedrock");
    await audit(tau, "the guide's models");
    await guide.getByRole("group", { name: "Anthropic" }).getByRole("button", { name: "API key…" }).click();
    await tau.page.getByRole("dialog").locator("input").fill("not-a-real-key");
    await tau.press("Enter");
    await guide.getByText("Pi is ready").waitFor();

    // A reload keeps the step. So does leaving, until /welcome resumes the guide.
    await tau.button("Continue").click();
    await tau.page.reload();
    await tau.button("Finish later").press("Enter");
    await tau.focusIn(tau.composer);
    await tau.page.reload();
    await tau.says("What should project do next?");
    expect(await guide.count()).toBe(0);
    await tau.say("/welcome");
    await guide.getByRole("radio", { name: /lantern/ }).check();
    expect(await guide.getByRole("radiogroup").locator(".caption").allTextContents()).toEqual([
      "~/project",
      "~/code/lantern",
    ]);
    await audit(tau, "the guide's projects");

    await tau.button("Continue").click();
    await guide.getByRole("radio", { name: /^Ask first/ }).click();
    await tau.button("Access: Ask first").waitFor();
    await audit(tau, "the guide's access levels");

    await tau.button("Continue").click();
    await tau.button("Review the latest commit for bugs.").click();
    await tau.focusIn(tau.composer);
    await audit(tau, "the guide's first prompt");
    await tau.button("Done").click();
    await tau.says("What should lantern do next?");
    expect(await tau.composer.inputValue()).toBe("Review the latest commit for bugs.");

    await tau.palette("Welcome to Tau");
    await tau.button("Get started").waitFor();
  },
);
