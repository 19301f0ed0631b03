import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";

journey(
  "Onboarding: a first start without a model shows agents and projects, and /welcome shows them again",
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
    const card = tau.page.getByRole("region", { name: "Welcome to Tau" });
    await card.getByText("It needs a sign-in, an API key or a local model server.").waitFor();
    await card.getByText("Found at ~/bin/codex: too old.").waitFor();
    expect(await card.getByRole("list", { name: "Projects to add" }).locator(".quiet").allTextContents()).toEqual([
      "~/code/lantern",
    ]);
    await tau.focusIn(tau.composer);
    await audit(tau, "a first start");

    await tau.button("Hide the welcome").press("Enter");
    await tau.focusIn(tau.composer);
    await tau.page.reload();
    await tau.says("No model is set up yet");
    await tau.palette("Welcome to Tau");
    await tau.says("Not installed: Claude Code, Antigravity, Gemini CLI, OpenCode, Cursor, Grok.");
    expect(await card.count()).toBe(0);
    await tau.press("Escape");
    await tau.say("/welcome");
    await tau.tabTo(tau.button("Start a thread in lantern"));
    await tau.press("Enter");
    await tau.says("What should lantern do next?");
    await tau.focusIn(tau.composer);
  },
);
