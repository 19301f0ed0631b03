import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { bash, journey } from "../support/journey.ts";
import { use } from "../support/kits.ts";

journey(
  "Plan: the agent can only read until its plan is approved, and stays restricted without the kit",
  async ({ box, visit }) => {
    box.model.on("Revise the plan: shorter", ({ results }, reply) =>
      results.length > 0 ? reply.say("Revised.") : reply.call("propose_plan", { plan: "1. Just **do** it" }),
    );
    box.model.on("The plan is approved. Carry it out.", ({ results }, reply) =>
      results.length > 0 ? reply.say("Carried out.") : reply.call("bash", { command: "touch done" }),
    );
    const tau = await visit(undefined, STILL);
    const plans = tau.page.getByRole("group", { name: "Plan" });
    await tau.button("Mode: Default").waitFor();
    for (const mode of ["Plan", "Default"]) {
      await tau.say("/plan");
      await tau.button(`Mode: ${mode}`).waitFor();
    }
    await tau.say("/settings\nand more");
    await tau.says("/settings does not accept arguments.");
    expect(await tau.composer.inputValue()).toBe("/settings\nand more");
    await tau.say(`/plan ${bash("touch early")}`);
    await tau.shows("The tool gave: In plan mode nothing is changed");
    expect(box.model.requests[0]).toMatchObject({ tools: expect.arrayContaining(["propose_plan", "grep"]) });
    expect(box.model.requests[0]!.messages[0]!.text).toContain("You are in plan mode");

    await tau.say(use("propose_plan", { plan: "## Steps\n\n1. Look\n2. Leap" }));
    await plans.getByRole("listitem").filter({ hasText: "Leap" }).waitFor();
    await tau.button("Revise").waitFor();
    await audit(tau, "a plan");
    await tau.button("Revise").click();
    await tau.focusIn(tau.composer);
    await tau.press("End");
    await tau.page.keyboard.type("shorter");
    await tau.press("Enter");
    await tau.shows("Revised.");
    await tau.settled();

    await box.tau("kit", "off", "tau.plan");
    await tau.say(bash("touch unguarded"));
    await tau.shows("The tool gave: The extension that provides plan mode is turned off");
    await box.tau("kit", "on", "tau.plan");
    await tau.say(use("propose_plan", { plan: "The last plan" }));
    await plans.filter({ hasText: "The last plan" }).getByRole("button", { name: "Approve and start" }).click();
    await tau.shows("Carried out.");
    await tau.button("Mode: Default").waitFor();
    expect(["early", "unguarded", "done"].filter((name) => existsSync(join(box.project, name)))).toEqual(["done"]);
    expect(box.model.requests.at(-1)!.tools).not.toContain("propose_plan");
    expect(await tau.button("Revise").count()).toBe(0);
  },
);
