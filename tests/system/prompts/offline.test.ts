import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { draftIs } from "../../support/composing.ts";
import { bash, journey } from "../../support/journey.ts";
import { Network } from "./network.ts";

journey(
  "a prompt sent on a silently dead link is marked undelivered, and the user is told if it is withdrawn too late",
  async ({ box, visit }) => {
    const { id } = box.session((session) => session.turns(1));
    const tau = await visit(id, STILL);
    const network = await Network.around(tau);
    await tau.shows("Answer 1.");
    network.fallSilent({ towardsHost: false });
    await tau.say("Into the void");
    await tau.shows(/Not delivered yet|Waiting for the connection/);
    await tau.button("Edit the prompt").click();
    await tau.shows("Waiting for confirmation");
    await draftIs(tau, "Into the void");
    await audit(tau, "a prompt that may have reached the host");

    // Only the acknowledgement was lost.
    await expect.poll(() => box.model.prompts).toEqual(["Into the void"]);
    await network.restore();
    await tau.says("“Into the void” could not be withdrawn");
    await audit(tau, "a prompt that was taken back too late");
    await tau.button("Dismiss").click();
    await tau.page.getByText("could not be withdrawn").waitFor({ state: "detached" });
  },
);

for (const how of ["cut", "fallSilent"] as const) {
  journey(`an Allow that was not delivered is shown, and a later Deny replaces it (${how})`, async ({ box, visit }) => {
    const tau = await visit(await box.tau("run", "--detach", "--access", "ask", bash("touch ran")), STILL);
    const network = await Network.around(tau);
    await tau.button("Allow once").waitFor();
    await network[how]();
    await tau.button("Allow once").click();
    await tau.says("Your answer, Allow once, has not been delivered yet");
    await audit(tau, "an answer that waits");
    await tau.button("Deny").click();
    await tau.says("Your answer, Deny, has not been delivered yet");
    await network.restore();
    await tau.settled();
    expect(existsSync(join(box.project, "ran"))).toBe(false);
    expect(await tau.page.getByText("was not used").count()).toBe(0);
  });
}

journey("offline, New thread opens at once, and reconnecting does not take the focus", async ({ box, visit }) => {
  const { id } = box.session((session) => session.turns(1));
  mkdirSync(join(box.home, "other"));
  await box.tau("run", "--cwd", join(box.home, "other"), "In another project");
  const tau = await visit(id);
  const network = await Network.around(tau);
  await tau.shows("Answer 1.");
  await network.cut({ device: true });
  await tau.says("This device is offline");
  expect(await tau.page.getByText("Tau is not running").count()).toBe(0);
  await tau.button(/^New thread/).click();
  await tau.page.waitForURL(/draft=/);
  await tau.say("Written offline");
  await tau.composer.fill("Still typing");
  await network.restore();
  await tau.shows("You said: Written offline");
  await tau.focusIn(tau.composer);
  expect([await tau.composer.inputValue(), await tau.page.getByRole("dialog").count()]).toEqual(["Still typing", 0]);
  expect((await box.json<{ cwd: string }[]>("threads"))[0]!.cwd).toBe(box.project);
});

journey(
  "a panel that is first opened offline appears, with its styles, once the link is back",
  async ({ box, visit }) => {
    box.write(join(box.project, "notes.txt"), "Hello");
    const { id } = box.session((session) => session.turns(1));
    const tau = await visit(id);
    const network = await Network.around(tau);
    await tau.shows("Answer 1.");
    await network.cut({ device: true });
    await tau.says("This device is offline");
    await tau.press("ControlOrMeta+Shift+e");
    await tau.says("It will appear once the connection is back");
    await network.restore();
    await tau.page.getByRole("treeitem", { name: "notes.txt" }).waitFor();
    const unloaded = () =>
      [...document.querySelectorAll<HTMLLinkElement>("link[rel=stylesheet]")].filter(
        ({ sheet }) => !sheet?.cssRules.length,
      ).length;
    await expect.poll(() => tau.page.evaluate(unloaded)).toBe(0);
  },
);

journey("a Stop on a link that has died in silence fails, and does not arrive later", async ({ box, visit }) => {
  const release = box.model.hold("Long");
  const tau = await visit(await box.send("Long"));
  const network = await Network.around(tau);
  await tau.shows("Under way.");
  network.fallSilent();
  await tau.button("Stop").click();
  await tau.says("There is no connection to Tau, so this was not done.");
  await network.restore();
  await tau.say("Next");
  await tau.shows("Queued");
  release();
  await tau.shows("You said: Next");
  expect(await tau.page.getByText("Stopped").count()).toBe(0);
});
