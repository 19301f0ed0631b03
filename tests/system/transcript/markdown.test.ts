// Replies as models write them: formulas, diagrams and other scripts, in the built page under its CSP.
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import { clipboard, frames } from "../../support/reading.ts";

const tex = String.raw;
const mermaid = (source: string) => `\`\`\`mermaid\n${source}\n\`\`\``;
const replying = (box, text: string) => box.session((session) => session.user("Explain it").reply(text)).id;
const isLoaded = (image: HTMLImageElement) => image.complete && image.naturalWidth > 0;

journey("formulas are typeset, and a copy gives what was written", async ({ box, visit }) => {
  const sentence = tex`With $a \ne 0$, \(x^2\) costs $5 or $10.`;
  const reply = [sentence, tex`$$\frac{1}{2}$$`, tex`\[ \sqrt{x} \]`, "```math\ny^3\n```", tex`Bad: $\nosuch{<b>}$`];
  const tau = await visit(replying(box, reply.join("\n\n")), STILL);
  await expect.poll(() => tau.log.locator("math").count()).toBe(5);
  expect(await tau.log.locator("math[display=block]").count()).toBe(3);
  expect(await tau.log.locator(".formula-failed").innerText()).toBe(tex`$\nosuch{<b>}$`);
  await audit(tau, "formulas");

  await tau.log.locator(".prose p").first().selectText();
  await tau.page.keyboard.press("Control+C");
  expect((await clipboard(tau)).trim()).toBe(sentence);
  await tau.button("Copy reply").click();
  await expect.poll(() => clipboard(tau)).toBe(reply.join("\n\n"));
});

journey("a diagram is an image that follows the theme, and a bad one shows its source", async ({ box, visit }) => {
  const { url } = box.model;
  const source = `graph LR\nA["<img src='${url}/label.png'>"]-->B\nC@{ img: "${url}/shape.png" }\nclick A "${url}/link"`;
  const huge = `graph TD\n${Array.from({ length: 2000 }, (_, at) => `n${at}-->n${at + 1}`).join("\n")}`;
  const tau = await visit(replying(box, [huge, "graph TD; A-->", source].map(mermaid).join("\n\n")), STILL);
  const image = tau.log.getByRole("img", { name: "Mermaid diagram" });
  await expect.poll(() => image.evaluate(isLoaded)).toBe(true);
  expect(await tau.log.locator(".diagram-problem").allInnerTexts()).toEqual([
    "This diagram could not be rendered. It is too large.",
    expect.stringMatching(/^This diagram could not be rendered\. Error at line 1/),
  ]);
  await tau.shows("graph TD; A-->");

  const light = await image.getAttribute("src");
  await tau.page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => image.getAttribute("src")).not.toBe(light);
  await audit(tau, "diagrams");
  await tau.button("Show source").click();
  await tau.shows("click A");
  await tau.button("Copy code").last().click();
  await expect.poll(() => clipboard(tau)).toBe(source);
  expect(box.model.fetched).toEqual([]);
});

journey("a streamed reply shows no half formula and no diagram error, and draws each once", async ({ box, visit }) => {
  const text = [tex`So $\frac{a}{b}$ holds:`, "$$\nx\n=\n\\sqrt{y}\n$$", mermaid("graph TD\nA-->B\nB-->C"), "The end."];
  box.model.on("go", (_, reply) => reply.stream(text.join("\n\n"), 40, 3));
  const tau = await visit(replying(box, "Ready."));
  await tau.shows("Ready.");
  expect(
    await tau.page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .join(),
    ),
  ).not.toMatch(/formula|diagram|stix/);
  const watched = await tau.log.evaluateHandle((log) => {
    const seen = { faults: new Set<string>(), drawn: new Set<Element>() };
    new MutationObserver(() => {
      const prose = [...log.querySelectorAll(".prose")].at(-1)!;
      for (const element of prose.querySelectorAll("math, img")) seen.drawn.add(element);
      const words = prose.cloneNode(true) as Element;
      for (const formula of words.querySelectorAll(".formula")) formula.remove();
      if (/[$\\=]|could not/.test(words.textContent)) seen.faults.add(words.textContent);
    }).observe(log, { subtree: true, childList: true, characterData: true });
    return seen;
  });
  await tau.say("go");
  await tau.shows("The end.");
  await tau.settled();
  await tau.log.getByRole("img", { name: "Mermaid diagram" }).waitFor();
  expect(await watched.evaluate(({ faults, drawn }) => [[...faults], drawn.size])).toEqual([[], 3]);
});

journey("a formula that takes too long is given up, and the next is typeset", async ({ box, visit }) => {
  const tau = await visit(replying(box, "Ready."));
  await tau.page.context().route(/formula-worker/, async (route) => {
    const response = await route.fetch();
    const hang = `addEventListener("message", ({ data }) => { while (data.includes("slow")); });`;
    await route.fulfill({ response, body: hang + (await response.text()) });
  });
  box.model.on("go", (_, reply) => reply.say("First $slow^2$, then $x^2$."));
  await tau.say("go");
  const waiting = tau.log.locator(".formula[aria-busy=true] > .formula-source", { hasText: "$slow^2$" });
  await expect.poll(() => waiting.evaluate((source) => source.checkVisibility({ opacityProperty: true }))).toBe(true);
  await tau.log.locator("math").waitFor();
  expect(await tau.log.locator(".formula-failed").getAttribute("data-tooltip")).toContain("It took too long.");
});

journey("right-to-left text starts at the right in a reply, a prompt and the composer", async ({ box, visit }) => {
  const { id } = box.session((session) =>
    session.user("שלום!\nA longer line in English").reply("main.ts הוא הקובץ הראשי!\n\nEnglish."),
  );
  const tau = await visit(id);
  const sideOf = (selector: string) =>
    tau.page.locator(selector).evaluate((element) => {
      const first = new Range();
      first.setStart(document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode()!, 0);
      const [letter, whole] = [first.getBoundingClientRect(), element.getBoundingClientRect()];
      return letter.left > whole.left + whole.width / 2 ? "right" : "left";
    });
  await tau.composer.fill("مرحبا!");
  await frames(tau);
  const sides = [".bubble-text", ".prose p:first-child", ".prose p:last-child", ".mirror"].map(sideOf);
  expect(await Promise.all(sides)).toEqual(["right", "right", "left", "right"]);
  expect(await tau.composer.evaluate((field) => getComputedStyle(field).unicodeBidi)).toBe("plaintext");
});

journey("a file link opens its file however it is encoded", async ({ box, visit }) => {
  box.config({ extensions: { disabled: ["tau.files"] } });
  const path = join(box.project, "文档/my notes.md");
  const addresses = [
    encodeURI("文档/my notes.md"),
    "文档/my notes.md",
    "<文档/my notes.md>",
    `file://${encodeURI(path)}`,
  ];
  const links = addresses.map((address, at) => `[link ${at}](${address.replace(".md", `.md#L${at + 1}`)})`);
  const tau = await visit(replying(box, links.join("、")));
  for (const at of addresses.keys()) {
    await tau.button(`link ${at}`).click();
    await expect.poll(() => clipboard(tau)).toBe(`${path}:${at + 1}`);
  }
});
