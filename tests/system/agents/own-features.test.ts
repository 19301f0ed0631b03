// Sub-agents, edits, forks and side questions, as a user reaches them in the page.
import { join } from "node:path";
import { expect } from "vitest";
import { agentJourney } from "../../support/agent-journey.ts";
import { claudeCode, codex } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";

for (const agent of [codex, claudeCode]) {
  const test = agentJourney(agent);

  test(`the Agents panel shows ${agent.label}'s own sub-agents, opens their transcripts and stops one`, async ({
    tau,
    box,
    visit,
  }) => {
    const [, tool, input] = /^use (\S+) (.*)$/s.exec(agent.write(join(box.project, "notes.txt"), "Hello\n"))!;
    box.model.on("Write the notes", ({ results }, reply) =>
      results.length === 0 ? reply.call(tool!, JSON.parse(input!)) : reply.say("The notes are written."),
    );
    box.model.hold("Survey the tests");
    await tau.start(agent.subAgent!("Survey the tests"), { access: "default" });
    await expect.poll(() => tau.view.info.activity).toBe("Waiting for its sub-agents");
    const page = await visit(tau.id, STILL);
    await page.button("1 agent working").click();
    await tau.send(agent.subAgent!("Write the notes"), { steer: true });
    const tree = page.page.getByRole("region", { name: "Agent tree" });
    const row = (task: string) => tree.getByRole("listitem").filter({ hasText: task });
    await row("Write the notes").getByText("Needs you").waitFor();
    await audit(page, "a runtime's own sub-agents");
    await page.button("Allow once").click();
    await row("Write the notes")
      .getByText(/1 file changed/)
      .waitFor();
    await row("Write the notes").getByText("Done").waitFor();
    await row("Survey the tests")
      .getByRole("button", { name: /^Stop / })
      .click();
    await row("Survey the tests").getByText("Stopped").waitFor();
    await page.settled();

    await row("Write the notes").getByRole("button").click();
    await page.page
      .getByRole("log", { name: "Thread in the side panel" })
      .getByText("The notes are written.")
      .waitFor();
    await page.page.getByRole("button", { name: "Open", exact: true }).click();
    await page.says("Only the parent thread can send prompts");
  });

  test(`a ${agent.label} thread is asked a side question, edited and forked in the page`, async ({
    tau,
    box,
    visit,
  }) => {
    box.model.on(/Which sweet\?$/, (_, reply) => reply.say("It was **marzipan**, from your first prompt."));
    await tau.start("Remember marzipan");
    await tau.ended();
    const release = box.model.hold("Now nougat");
    const page = await visit(tau.id, STILL);
    await page.say("Now nougat");
    await page.shows("Under way.");
    await page.say("/btw Which sweet?");
    await page.page.getByRole("region", { name: "Side question" }).getByText("from your first prompt").waitFor();
    await audit(page, "a side question");
    await page.button("Dismiss the side question").click();
    release();
    await page.shows("All done.");
    await page.settled();

    const message = (text: string) => page.page.locator("[data-message]").filter({ hasText: text }).last();
    await message("Now nougat").hover();
    await message("Now nougat").getByRole("button", { name: "Edit from here" }).click();
    await expect.poll(() => page.composer.inputValue()).toBe("Now nougat");
    await page.says("the model no longer sees them");
    await page.say("Now praline");
    await page.shows("You said: Now praline");
    await page.settled();
    expect(JSON.stringify(box.model.requests.at(-1)!.messages)).not.toMatch(/nougat|Which sweet/);

    await message("You said: Remember marzipan").hover();
    await message("You said: Remember marzipan").getByRole("button", { name: "Fork from here" }).click();
    await page.page.getByRole("heading", { name: "Remember marzipan (fork)" }).waitFor();
    await page.say("Now toffee");
    await page.shows("You said: Now toffee");
    expect(JSON.stringify(box.model.requests.at(-1)!.messages).match(/said: Remember marzipan|praline/g)).toEqual([
      "said: Remember marzipan",
    ]);
  });
}
