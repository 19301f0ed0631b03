import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import type { TauPage } from "../support/browser.ts";
import { draftIs, hand, press, textFile } from "../support/composing.ts";
import { bash, journey } from "../support/journey.ts";
import type { Sandbox } from "../support/sandbox.ts";

function install(box: Sandbox, ...examples: string[]) {
  const folder = inRoot("node_modules/@earendil-works/pi-coding-agent/examples/extensions");
  for (const name of examples) box.extension(name, readFileSync(join(folder, `${name}.ts`), "utf8"));
}

const card = ({ page }: TauPage) => page.getByRole("region", { name: /^(Question|Approval)$/ });

async function ends(tau: TauPage, text: string | RegExp) {
  await tau.says(text);
  await tau.settled();
}

journey(
  "Pi's permission-gate example asks on every client and after a reload, and its todo and question examples run",
  async ({ box, visit }) => {
    install(box, "permission-gate", "todo", "question", "protected-paths");
    const doomed = join(box.project, "doomed");
    box.write(join(doomed, "file"), "text");
    const { id, path } = box.session((session) => session.turns(1));
    const [tau, other] = [await visit(id), await visit(id)];

    await tau.say(bash("rm -r doomed"));
    await card(tau).getByText("rm -r doomed").waitFor();
    await tau.page.reload();
    await tau.button("No").click();
    await ends(tau, "The tool gave: Blocked by user");
    expect(existsSync(doomed)).toBe(true);

    await tau.say(bash("rm -r doomed && echo gone"));
    await card(tau).waitFor();
    await card(other).getByText("echo gone").waitFor();
    await other.button("Yes").click();
    await ends(tau, "The tool gave: gone");
    expect(existsSync(doomed)).toBe(false);
    expect(await card(tau).count()).toBe(0);

    await tau.say('use write {"path":".env","content":""}');
    await ends(tau, 'The tool gave: Path ".env" is protected');
    await tau.button(/^Details of write \.env Denied/).waitFor();
    expect(readFileSync(path, "utf8").match(/"tauBlocked":true/g)).toHaveLength(2);

    await tau.say('use todo {"action":"add","text":"Water the plants"}');
    await ends(tau, "The tool gave: Added todo #1: Water the plants");
    // These two draw with Pi's terminal interface, and decline by themselves without it.
    await tau.say("/todos ");
    await ends(tau, "/todos requires interactive mode");
    await tau.say('use question {"question":"Which?","options":[{"label":"This"}]}');
    await ends(tau, "The tool gave: Error: UI not available");
  },
);

journey("Pi's timed-confirm, commands and send-user-message examples work in the page", async ({ box, visit }) => {
  install(box, "timed-confirm", "commands", "send-user-message");
  const release = box.model.hold("Start");
  const tau = await visit();
  await tau.say("/timed ");
  await card(tau)
    .getByText(/\ds left/)
    .waitFor();
  await ends(tau, "Cancelled or timed out");
  expect(await card(tau).count()).toBe(0);

  await tau.say("/commands extension");
  await card(tau).getByRole("button", { name: "/ask Send a user message to the agent" }).click();
  await tau.button("Yes").click();
  await card(tau).waitFor({ state: "detached" });
  await ends(tau, join(box.agentDir, "extensions/send-user-message.ts"));

  await tau.say("/ask What is up?");
  await ends(tau, "You said: What is up?");

  // No menu has listed the commands since the reload, and this one must still not wait in the queue.
  await tau.page.reload();
  await tau.say("Start");
  await tau.shows("Under way.");
  await tau.say("/followup And then?");
  await tau.says("Follow-up queued");
  release();
  await ends(tau, "You said: And then?");
  expect(box.model.prompts).toEqual(["What is up?", "Start", "And then?"]);
});

const DIALOGS = `import { writeFileSync } from "node:fs";
export default (pi) => pi.registerCommand("interview", {
  async handler(_, { ui }) {
    const answers = [
      await ui.select("Pick <b>one</b>", ["a - b - c", "d"]),
      await ui.confirm("Sure?", "Really"),
      await ui.input("Your name?", "A name"),
      await ui.editor("Edit the plan", "Step 1"),
      await ui.input("Anything else?"),
      await ui.custom(() => {}),
      await ui.select("Too many", Array.from({ length: 1001 }, (_, at) => at)).catch(({ message }) => message),
      await ui.confirm("Too long", "x".repeat(4e6)).catch(({ message }) => message),
    ];
    writeFileSync("answers.json", JSON.stringify(answers));
    ui.setTitle("Interviewed");
    ui.setEditorText("Offered text");
    ui.notify("Thanks <i>a lot</i>");
  },
});`;

journey(
  "each kind of extension dialog is a card, and an extension can notify, set the title and suggest text",
  async ({ box, visit }) => {
    box.extension("interview", DIALOGS);
    const tau = await visit();
    await tau.say("/interview ");
    await card(tau).getByText("Pick <b>one</b>").waitFor();
    await tau.button("a b - c").click();
    await tau.button("Yes").hover();
    await tau.page.mouse.down({ clickCount: 2 });
    await tau.page.mouse.up({ clickCount: 2 });
    await tau.button("No").click();

    await tau.page.getByPlaceholder("Type your answer…").fill("Ada");
    await hand(tau, "drop", [textFile("cv.txt", "A life")]);
    await draftIs(tau, "Ada [cv.txt] ");
    await press(tau, "Enter");
    const editor = card(tau).getByRole("textbox", { name: "Edit the plan" });
    await expect.poll(() => editor.inputValue()).toBe("Step 1");
    await draftIs(tau, "");
    // A stray Enter must not answer with nothing, and a reload must not lose the edit.
    await press(tau, "Enter");
    await editor.fill("Step 1\nStep 2");
    await tau.page.reload();
    await expect.poll(() => editor.inputValue()).toBe("Step 1\nStep 2");
    await hand(tau, "paste", [textFile("plan.txt", "A plan")]);
    await tau.button("Answer").click();
    await card(tau).getByText("Anything else?").waitFor();
    await tau.button("Dismiss the question").click();

    await tau.says("An extension tried to show a terminal interface");
    await ends(tau, "Thanks <i>a lot</i>");
    await draftIs(tau, "Offered text");
    await expect.poll(() => tau.page.title()).toBe("Interviewed");
    const answers = JSON.parse(readFileSync(join(box.project, "answers.json"), "utf8"));
    expect(answers).toEqual([
      "a - b - c",
      false,
      expect.stringMatching(/^Ada \[cv.txt\]\n\nAttached file: /),
      expect.stringMatching(/^Step 1\nStep 2\n\nAttached file: .*plan.txt$/),
      null,
      null,
      "A question can have up to 1,000 options.",
      "A question can be up to 4,000,000 characters long.",
    ]);
    expect(readFileSync(answers[2].split("Attached file: ")[1], "utf8")).toBe("A life");
  },
);
