import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { bash, journey } from "../../support/journey.ts";
import { Lan } from "../../support/namespaces.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { addByLink } from "../machines/two-hosts.ts";
import { Finger, PHONE } from "../phone/finger.ts";
import { Network } from "../prompts/network.ts";
import { standInForNotifications } from "./notifications.ts";

/** Starts a thread that asks before it uses the tool, and waits for the question, so that their order is known. */
async function asks(box: Sandbox, title: string, tool: string, input: object): Promise<string> {
  box.model.on(title, ({ results }, reply) =>
    results.length > 0 ? reply.say("That is **done**.") : reply.call(tool, input),
  );
  const id = await box.tau("run", "--detach", "--access", "ask", title);
  await expect.poll(() => box.status(id)).toBe("waiting");
  return id;
}

const openItem = ({ page }: TauPage) => page.locator(".inbox-item[data-open]");
/** Waits until the open question shows that text and takes an answer. */
const readyFor = (tau: TauPage, text: string) => openItem(tau).locator("[data-ready]", { hasText: text }).waitFor();

journey(
  "ten waiting threads are cleared by keyboard, and a fast second press approves nothing",
  async ({ box, visit }) => {
    const made = () =>
      readdirSync(box.project)
        .filter((name) => name.startsWith("made-"))
        .toSorted();
    for (let n = 0; n < 9; n++)
      await asks(box, `Migrate the billing tables, step ${n}`, "bash", { command: `touch made-${n}` });
    await asks(box, "Choose a database", "ask_questions", {
      questions: [{ question: "Which database?", options: [{ label: "Postgres" }, { label: "SQLite" }] }],
    });
    const tau = await visit(undefined, STILL);
    await expect.poll(() => tau.page.title()).toMatch(/^\(10\) /);
    await tau.button("7 more").waitFor();
    await audit(tau, "the inbox in the sidebar");

    await tau.press("Alt+a");
    await readyFor(tau, "touch made-0");
    await audit(tau, "the inbox");
    // The second press is made in the page as soon as the next card is there, so that no slow test can delay it.
    await tau.page.evaluate(() =>
      new MutationObserver((_, observer) => {
        if (!document.querySelector("[data-open] .question")?.textContent.includes("made-1")) return;
        observer.disconnect();
        document.activeElement!.dispatchEvent(new KeyboardEvent("keydown", { key: "y", bubbles: true }));
      }).observe(document.body, { subtree: true, childList: true }),
    );
    await tau.press("y");
    await tau.says("Nothing was sent, because this had only just appeared.");
    for (let n = 1; n < 9; n++) {
      await readyFor(tau, `touch made-${n}`);
      await tau.press(n === 1 ? "n" : "y");
    }
    await readyFor(tau, "Which database?");
    await audit(tau, "a question in the inbox");
    await tau.press("2");

    await expect.poll(() => tau.page.locator(".inbox-item", { hasText: "Finished" }).count()).toBe(10);
    await openItem(tau).getByText("That is done.").waitFor();
    await audit(tau, "finished work in the inbox");
    for (let left = 9; left >= 7; left--) {
      await tau.press("e");
      await expect.poll(() => tau.page.title()).toBe(`(${left}) Inbox · Tau`);
    }
    await tau.press("Shift+E");
    await tau.says("Nothing is waiting for you");
    await expect.poll(() => tau.list.getByText("Unread").count()).toBe(0);
    await audit(tau, "an empty inbox");
    expect(await tau.page.title()).toBe("Inbox · Tau");
    expect(made()).toEqual([0, 2, 3, 4, 5, 6, 7, 8].map((n) => `made-${n}`));
    expect(box.model.requests.findLast(({ prompt }) => prompt === "Choose a database")!.results.join()).toContain(
      "SQLite",
    );
  },
);

journey(
  "the inbox shows all of a long diff first, keeps an offline answer, and works on a phone",
  async ({ box, visit }) => {
    box.model.on("Upgrade the mail library", (_, reply) => reply.fail(400, "The model is overloaded"));
    const content = Array.from({ length: 50 }, (_, line) => `Line ${line}\n`).join("");
    await asks(box, "Write the release notes", "write", { path: "notes.txt", content });
    const second = await asks(box, "Clean the build folder", "bash", { command: "touch cleaned" });
    await box.attempt("run", "Upgrade the mail library");
    const tau = await visit(undefined, { ...STILL, viewport: { width: 1920, height: 900 } });
    const network = await Network.around(tau);
    await tau.page.getByRole("navigation", { name: "Inbox" }).getByText("Write the release notes").click();
    await readyFor(tau, "Line 49");
    await audit(tau, "a diff in the inbox");
    await tau.press("y");
    await tau.says("Scroll to the end");
    await readyFor(tau, "Line 49");
    await network.cut();
    await tau.press("y");
    await tau.says("Answer not sent yet");
    await readyFor(tau, "touch cleaned");
    await audit(tau, "the inbox while offline");
    expect(existsSync(join(box.project, "notes.txt"))).toBe(false);
    await network.restore();
    await tau.page.locator(".inbox-item", { hasText: "Finished" }).waitFor();
    expect(existsSync(join(box.project, "notes.txt"))).toBe(true);

    // The page has an address, so Back and a reload return to it.
    await tau.press("o");
    await expect.poll(() => tau.page.url()).toContain(second);
    await tau.page.goBack();
    await tau.page.reload();
    await readyFor(tau, "touch cleaned");
    await box.tau("kit", "off", "tau.inbox");
    await tau.says("This page is not available");
    await box.tau("kit", "on", "tau.inbox");
    await readyFor(tau, "touch cleaned");

    const phone = await visit(undefined, PHONE);
    const section = phone.page.getByRole("navigation", { name: "Inbox" });
    await phone.button("Back").tap();
    await section.getByText("Failed").waitFor();
    await audit(phone, "the inbox on a phone's list");
    await (await Finger.on(phone)).drag(section.getByRole("link", { name: /^Upgrade/ }), -160, 4);
    await expect.poll(() => tau.page.title()).toMatch(/^\(2\) /);
    await section.getByText("Clean the build folder").tap();
    await readyFor(phone, "touch cleaned");
    await audit(phone, "the inbox on a phone");
    await phone.button("Allow once").tap();
    await expect.poll(() => existsSync(join(box.project, "cleaned"))).toBe(true);
    await phone.page.goBack();
    await phone.list.waitFor();

    // That question was open on the desktop too, where Y must not answer the next one.
    await asks(box, "Drop the old tables", "bash", { command: "touch dropped" });
    await tau.says("The question that you had open is no longer waiting");
    await tau.page.locator(".inbox-item", { hasText: "touch dropped" }).waitFor();
    expect(await openItem(tau).count()).toBe(0);
    await audit(tau, "the inbox after a question has gone");
    await tau.press("j");
    await readyFor(tau, "touch dropped");
  },
);

test("a thread on another machine notifies, and is answered in this machine's inbox", async () => {
  await using lan = new Lan();
  const [near, far] = [lan.computer(), lan.computer()];
  const [laptop, desk] = [await near.sandbox(), await far.sandbox()];
  await Promise.all([desk.tau("network", "on", "lan", "--no-announce"), laptop.tau("threads")]);
  await addByLink(laptop, desk, "--name", "desk");
  await desk.tau("run", "Earlier work");
  const tau = await TauPage.open(await near.browser(), await laptop.link(), { ...STILL, serviceWorkers: "block" });
  await tau.composer.waitFor();
  const notices = await standInForNotifications(tau);
  await expect.poll(() => tau.page.title()).toMatch(/^\(1\) /);

  const id = await desk.tau("run", "--detach", "--access", "ask", bash("touch there"));
  await expect.poll(notices).toEqual([expect.stringMatching(/\(on desk\) \| Needs you/)]);
  await tau.press("Alt+o");
  await tau.page.locator(".overview-card", { hasText: "touch there" }).getByText("project on desk").waitFor();
  await tau.press("Alt+a");
  await readyFor(tau, "touch there");
  await openItem(tau).getByText("project on desk").waitFor();
  await tau.press("y");
  await expect.poll(notices).toEqual([expect.anything(), expect.stringMatching(/\(on desk\) \| Finished/)]);
  expect(existsSync(join(desk.project, "there"))).toBe(true);
  await openItem(tau).getByText("You said: Earlier work").waitFor();
  await tau.press("e");
  await expect.poll(() => desk.json("inbox")).toMatchObject([{ threadId: id }]);

  near.cut();
  near.dropConnections();
  await tau.says(/The inbox on desk/);
  await audit(tau, "the inbox with an unreachable machine");
  await tau.press("Alt+o");
  await tau.says("The threads on desk could not be loaded");
  expect(tau.faults).toEqual([]);
});
