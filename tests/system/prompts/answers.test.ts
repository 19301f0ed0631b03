import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { draftIs, hand, textFile } from "../../support/composing.ts";
import { journey } from "../../support/journey.ts";
import { use } from "../../support/kits.ts";
import { bubbles, Network } from "./network.ts";

const ASK = use("ask_questions", { questions: [{ question: "Which log?" }] });

journey(
  "a follow-up does not replace an undelivered answer, which can be withdrawn with its files",
  async ({ box, visit }) => {
    const tau = await visit(await box.tau("run", "--detach", ASK), STILL);
    const network = await Network.around(tau);
    await tau.page.getByRole("region", { name: "Question" }).waitFor();
    await tau.composer.fill("This");
    await hand(tau, "drop", [textFile("log.txt", "A line")]);
    await draftIs(tau, "This [log.txt] ");
    await network.cut();
    await tau.says("Tau is not running");
    await tau.composer.press("Enter");
    await tau.says("Your answer, This [log.txt], has not been delivered yet");
    await tau.say("Afterwards");
    await expect.poll(() => bubbles(tau)).toEqual(["Afterwards"]);
    await audit(tau, "a typed answer that waits");
    await tau.button("Withdraw answer").click();
    await draftIs(tau, "This [log.txt]");

    // With a prompt in the composer, it returns to the card.
    await tau.composer.press("Enter");
    await draftIs(tau, "");
    await tau.composer.fill("Half a prompt");
    await tau.button("Withdraw answer").click();
    await expect.poll(() => tau.page.getByLabel("Your answer").inputValue()).toBe("This [log.txt]");
    await tau.button("Answer").click();
    await network.restore();
    await tau.shows("You said: Afterwards");
    expect(box.model.requests.flatMap(({ results }) => results)[0]).toMatch(/This \[log.txt\][^]*Attached file: /);
    await draftIs(tau, "Half a prompt");
  },
);

journey("a prompt typed while the question card holds text is sent as a prompt", async ({ box, visit }) => {
  const release = box.model.hold("Long");
  const tau = await visit(await box.send("Long"), STILL);
  await tau.shows("Under way.");
  await tau.say(ASK);
  await draftIs(tau, "");
  await tau.composer.fill("An earlier draft");
  release();
  await tau.page.getByLabel("Your answer").fill("Typed in the card");
  await tau.composer.fill("");
  await tau.say("Retyped");
  await expect.poll(() => bubbles(tau)).toEqual(["Retyped"]);
  await tau.button("Answer").click();
  await tau.shows("You said: Retyped");
  expect(box.model.requests.flatMap(({ results }) => results)[0]).toContain("Typed in the card");
});
