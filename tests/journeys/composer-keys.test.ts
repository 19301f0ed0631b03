import { join } from "node:path";
import { expect } from "vitest";
import { chooseModel, draftIs, exchange, option, prefer, press } from "../support/composing.ts";
import { journey } from "../support/journey.ts";

journey(
  "the menus offer Pi's templates and skills and the project's files, and ! runs a shell command",
  async ({ box, visit }) => {
    box.write(
      join(box.agentDir, "prompts/review.md"),
      "---\ndescription: Review a file\n---\nPlease review $1 closely.",
    );
    box.write(
      join(box.agentDir, "skills/tidy/SKILL.md"),
      "---\nname: tidy\ndescription: Tidies up\n---\nPut things away.",
    );
    for (const file of ["a.txt", "src/parser.ts", "docs/user guide.md"]) box.write(join(box.project, file), "text");
    const tau = await visit();
    const turnEnds = async (count: number) => {
      await expect.poll(() => box.model.prompts.length).toBe(count);
      await expect.poll(() => tau.log.getByText("You said:").count()).toBe(count);
      await tau.settled();
    };

    await tau.composer.pressSequentially("/");
    await option(tau, "/review Review a file Template").waitFor();
    await option(tau, "/skill:tidy Tidies up Skill").waitFor();
    await tau.composer.pressSequentially("rev");
    await press(tau, "Tab");
    await tau.composer.pressSequentially("@");
    await option(tau, /a\.txt/).waitFor();
    // Enter comes before the host has answered, with the earlier list still showing.
    await tau.composer.evaluate(async (field) => {
      document.execCommand("insertText", false, "pars");
      await Promise.resolve();
      field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true }));
    });
    await draftIs(tau, "/review @src/parser.ts ");
    await press(tau, "Enter");
    await turnEnds(1);
    expect(box.model.prompts[0]).toBe("Please review @src/parser.ts closely.");

    await tau.composer.pressSequentially("Use $ti");
    await option(tau, /\$tidy/).click();
    await tau.composer.pressSequentially("on @guide");
    await option(tau, /user guide/).click();
    await draftIs(tau, 'Use $tidy on @"docs/user guide.md" ');
    await press(tau, "Enter");
    await turnEnds(2);
    expect(box.model.prompts[1]).toMatch(/Put things away\.[^]*Use on @"docs\/user guide.md"$/);

    // The arrows go on through prompts that would open a menu, and bring them back as they were sent.
    await press(tau, "ArrowUp");
    await draftIs(tau, '/skill:tidy Use on @"docs/user guide.md"');
    await press(tau, "ArrowUp");
    await draftIs(tau, "/review @src/parser.ts");
    await press(tau, "ArrowDown", "ArrowDown");
    await draftIs(tau, "");

    await chooseModel(tau, "Second");
    await tau.say("!echo shared-$((40+2))");
    await tau.shows("shared-42");
    await tau.say("!!echo private-$((40+3))");
    await tau.shows("private-43");
    await tau.settled();
    await exchange(tau, "Done?");
    const { model, messages } = box.model.requests.at(-1)!;
    expect(model).toBe("second");
    expect(JSON.stringify(messages)).toContain("shared-42");
    expect(JSON.stringify(messages)).not.toContain("private-");
  },
);

journey("the composer supports history, editing keys, send shortcuts and input methods", async ({ box, visit }) => {
  const tau = await visit(box.session((session) => session.turns(3)).id);
  await tau.shows("Answer 3.");
  await press(tau, "ArrowUp", "ArrowUp");
  await draftIs(tau, "Question 2");
  await press(tau, "?", "ArrowUp");
  await draftIs(tau, "Question 2?");
  await tau.composer.fill("");
  await press(tau, "Alt+r");
  await tau.page.getByRole("combobox", { name: "Earlier prompts" }).fill("tion 1");
  await tau.page.keyboard.press("Enter");
  await draftIs(tau, "Question 1");

  await prefer(tau, "Editing keys", "Readline");
  await tau.composer.fill("one two three");
  await press(tau, "Control+w", "Control+a", "Control+y", "Control+k");
  await draftIs(tau, "three");

  await prefer(tau, "Editing keys", "Vim");
  await tau.composer.fill("one two three!");
  await press(tau, "Escape");
  await tau.says("Normal");
  await tau.composer.pressSequentially("0dw$xbcwfour");
  await draftIs(tau, "two four");
  await press(tau, "Escape", "d", "d");
  await draftIs(tau, "");
  await press(tau, "u");
  await draftIs(tau, "two four");
  await prefer(tau, "Editing keys", "Standard");

  await tau.composer.fill("");
  const input = await tau.page.context().newCDPSession(tau.page);
  await input.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await input.send("Input.insertText", { text: "日本" });
  // Safari's order: the composition ends before its Enter arrives.
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await draftIs(tau, "日本");

  await prefer(tau, "Send with", process.platform === "darwin" ? "⌘↵" : "Ctrl+Enter");
  await tau.page.reload();
  await press(tau, "End", "Enter", "b", "ControlOrMeta+Enter");
  await expect.poll(() => box.model.prompts).toEqual(["日本\nb"]);
});

journey(
  "during a turn, Enter queues a prompt, the other shortcut steers, and Alt+Up withdraws it",
  async ({ box, visit }) => {
    const release = box.model.hold("Start");
    const tau = await visit();
    await tau.say("Start");
    await tau.shows("Under way.");
    await tau.page.getByPlaceholder("Queue a follow-up, or steer the agent…").waitFor();
    // This Escape closes the menu, and must not stop the run as well.
    await tau.composer.pressSequentially("/comp");
    await option(tau, /compact/).waitFor();
    await press(tau, "Escape");
    await option(tau, /compact/).waitFor({ state: "detached" });
    await tau.say("Later");
    await tau.say("Never mind");
    await expect.poll(() => tau.log.getByText("Queued").count()).toBe(2);
    await press(tau, "Alt+ArrowUp");
    await draftIs(tau, "Never mind");
    await expect.poll(() => tau.log.getByText("Queued").count()).toBe(1);
    await tau.say("Sooner", "ControlOrMeta+Enter");
    await tau.shows("Will be sent after the current step");
    release();
    await tau.shows("You said: Later");
    expect(box.model.prompts).toEqual(["Start", "Sooner", "Later"]);
  },
);
