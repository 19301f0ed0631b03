import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { bash, journey } from "../support/journey.ts";
import { exactly, inView, richTurn } from "../support/reading.ts";

journey("axe finds no violations on the new-thread screen, in a full thread or in a dialog", async ({ box, visit }) => {
  box.session((session) =>
    richTurn(session.user("A rich thread").tool("bash", { command: "seq" }, "line\n".repeat(2000), { isError: true })),
  );
  const tau = await visit(undefined, STILL);
  const { keyboard } = tau.page;
  const auditLayer = async (name: string, open: () => Promise<unknown>, role: "dialog" | "menu" = "dialog") => {
    await open();
    await tau.page.getByRole(role).waitFor();
    await tau.page.locator(".skeleton").waitFor({ state: "detached" });
    await audit(tau, name);
    await keyboard.press("Escape");
    await tau.page.getByRole(role).waitFor({ state: "detached" });
  };
  await tau.list.getByText("A rich thread").waitFor();
  await tau.button(/^Model:/).waitFor();
  await audit(tau, "new thread");
  await auditLayer("projects", () => tau.button(/^Project:/).click());
  await auditLayer("models", () => tau.button(/^Model:/).click());
  await auditLayer("search", () => keyboard.press("ControlOrMeta+k"));
  await auditLayer("earlier prompts", () => keyboard.press("Alt+r"));
  await auditLayer("trash", () => tau.button("Trash").click());
  await auditLayer("the composer's menu", () => tau.button("More").click(), "menu");

  await tau.list.getByText("A rich thread").click();
  await tau.shows("The cause");
  await auditLayer("rename", () => tau.threadMenu("Rename"));
  await auditLayer("tree", () => tau.threadMenu("Show the conversation tree"));
  await auditLayer("image", () =>
    tau
      .button("Image 1")
      .filter({ has: tau.page.locator("img") })
      .first()
      .click(),
  );
  await tau.button(/^Run seq.*Failed/).click();
  await auditLayer("whole output", () => tau.button("Show the full output").click());

  // Axe cannot judge the colours of what is out of view.
  await tau.page.setViewportSize({ width: 1280, height: 3000 });
  await tau.log.locator(".syntax-keyword").first().waitFor();
  await audit(tau, "focused");
  await keyboard.press("Alt+Shift+T");
  await keyboard.press("Alt+Shift+T");
  await keyboard.press("ControlOrMeta+f");
  await tau.page.getByRole("textbox", { name: "Find in thread" }).waitFor();
  await audit(tau, "everything, with find");
});

journey(
  "a screen reader announces each turn, reply and question once, and axe finds no violations",
  async ({ box, visit }) => {
    box.extension(
      "ask",
      `export default (pi) => pi.on("tool_call", async (_, { ui }) => void (await ui.confirm("Go ahead?", "It runs a command.")));`,
    );
    const release = box.model.hold("Begin");
    const tau = await visit(undefined, STILL);
    const heard = await tau.page.evaluateHandle(() => {
      const texts: string[] = [];
      const LIVE = "output, [role=status], [role=alert], [role=log], [aria-live]";
      new MutationObserver((changes) => {
        for (const { target, addedNodes, type } of changes) {
          const region = (target instanceof Element ? target : target.parentElement)?.closest(LIVE);
          if (region && region.ariaLive !== "off" && (addedNodes.length > 0 || type === "characterData"))
            texts.push(region.textContent);
        }
      }).observe(document.body, { subtree: true, childList: true, characterData: true });
      return texts;
    });
    await tau.say("Begin");
    await tau.shows("Under way.");
    const started = "The agent is responding.";
    await expect.poll(() => heard.jsonValue()).toEqual([started]);
    release();
    await expect.poll(() => heard.jsonValue()).toEqual([started, "Reply: Under way. All done."]);

    await tau.say(bash("echo started; sleep 600"));
    await expect
      .poll(() => heard.jsonValue())
      .toEqual([started, "Reply: Under way. All done.", started, "The agent is waiting for your answer: Go ahead?"]);
    await audit(tau, "a question");
    await tau.button(/^(Yes|Allow)/).click();
    await tau.log.locator(".glimpse").waitFor();
    await tau.say("Afterwards");
    await tau.shows("Afterwards");
    await audit(tau, "a running turn");
    await tau.button(/^Running echo/).click();
    await audit(tau, "a running call");
  },
);

journey("Alt+Up and Alt+Down move between messages and skip the tool calls", async ({ box, visit }) => {
  const { id } = box.session((session) => {
    session.user("Start");
    for (let call = 0; call < 150; call++) session.tool("bash", { command: `try ${call}` }, "no", { isError: true });
    session.reply("Given up.").turns(1);
  });
  const tau = await visit(id);
  await tau.shows("Answer 1.");
  await tau.log.focus();
  for (const [key, text] of [
    ["ArrowUp", "Answer 1."],
    ["ArrowUp", "Question 1"],
    ["ArrowUp", "Given up."],
    ["ArrowUp", "Start"],
    ["ArrowDown", "Given up."],
  ] as const) {
    await tau.page.keyboard.press(`Alt+${key}`);
    await tau.log.locator("article:focus", { hasText: text }).waitFor();
    expect(await inView(exactly(tau, text))).toBe(true);
  }
});
