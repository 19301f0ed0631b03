import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { draftIs } from "../../support/composing.ts";
import { bash, journey } from "../../support/journey.ts";
import { pdf, silence, video } from "./samples.ts";

const pane = ({ page }: TauPage, name: string) => page.getByRole("tabpanel", { name });

async function open(tau: TauPage, name: string) {
  await tau.press("ControlOrMeta+p");
  await tau.pick(name);
  await tau.focusIn(pane(tau, name));
  return pane(tau, name);
}

journey(
  "an edit keeps the file's format, survives a reload, and never overwrites the agent's edit without asking",
  async ({ box, visit }) => {
    const path = join(box.project, "src/total.ts");
    const stored = () => readFileSync(path, "utf8");
    box.write(path, '\uFEFFconst a = "one";\r\nconst needle = 2;\nconst c = 3;\r\n');
    box.write(join(box.project, "other.txt"), "Other\n");
    box.git("init", "-q");
    box.git("add", ".");
    box.git("commit", "-qm", "Start");
    box.write(join(box.project, "new.txt"), "New\n");
    const { id } = box.session((session) => session.user("Hello").reply("Hello."));
    const tau = await visit(id, STILL);
    const editor = tau.page.getByRole("textbox", { name: "Text of src/total.ts" });
    const state = (text: string) => pane(tau, "total.ts").getByText(text, { exact: true }).waitFor();
    const type = async (text: string) => {
      await tau.focusIn(editor);
      await tau.press("End");
      await tau.page.keyboard.type(text);
      await editor.getByText(text.trim()).waitFor();
      await state("Not saved");
    };

    await tau.button("Files").waitFor();
    await tau.press("ControlOrMeta+Alt+f");
    await tau.pick("needle");
    await type(" // mine");
    await tau.press("Tab");
    await expect.poll(() => editor.locator(".cm-activeLine").textContent()).toBe("  const needle = 2; // mine");
    await tau.press("Shift+Tab");
    expect(await editor.evaluate((element) => getComputedStyle(element).whiteSpace)).toBe("pre");
    await tau.button("Save").click();
    await state("Saved");
    expect(stored()).toBe('\uFEFFconst a = "one";\r\nconst needle = 2; // mine\nconst c = 3;\r\n');
    await tau.page.getByRole("tab", { name: "total.ts modified" }).waitFor();

    // After a reload, closing it asks even though its tab has not been looked at.
    await type(" kept");
    await open(tau, "other.txt");
    await tau.page.reload();
    await tau.page.locator(".tab-unsaved").waitFor();
    await tau.page.getByRole("tab", { name: "total.ts" }).click({ button: "middle" });
    await tau.says("You have unsaved changes in total.ts.");
    await tau.button("Cancel").click();
    await tau.page.getByRole("dialog").waitFor({ state: "detached" });
    await tau.page.getByRole("tab", { name: "total.ts" }).click();
    await editor.getByText("mine kept").waitFor();

    // A change that the page has not heard of stops the save.
    box.write(path, "const outside = 1;\r\n");
    await editor.press("ControlOrMeta+s");
    await tau.says("This file has changed on disk");
    expect(stored()).toBe("const outside = 1;\r\n");
    await tau.focusIn(editor);
    await tau.press("ControlOrMeta+f");
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Find" }));
    await audit(tau, "the editor in a conflict");
    await tau.press("Escape");
    await tau.focusIn(editor);
    await tau.button("Overwrite").click();
    await state("Saved");
    expect(stored()).toBe('\uFEFFconst a = "one";\r\nconst needle = 2; // mine kept\nconst c = 3;\r\n');

    await type(" by keys");
    await tau.press("ControlOrMeta+s");
    await state("Saved");
    expect(stored()).toContain("mine kept by keys\n");

    await type(" // again");
    await tau.say(bash("echo agent > src/total.ts"));
    await tau.settled();
    await tau.button("Load from disk").click();
    await expect.poll(() => editor.textContent()).toBe("agent");

    await type(" dropped");
    await tau.press("Alt+w");
    await tau.button("Close and discard").click();
    await editor.waitFor({ state: "detached" });
    await tau.page.getByRole("dialog").waitFor({ state: "detached" });
    await open(tau, "total.ts");
    await state("Saved");
    expect([await editor.textContent(), stored()]).toEqual(["agent", "agent\n"]);

    await tau.press("ControlOrMeta+Shift+E");
    await tau.page.getByRole("treeitem", { name: "src contains changes" }).click();
    await tau.page.getByRole("treeitem", { name: "total.ts modified" }).waitFor();
    await tau.page.getByRole("treeitem", { name: "new.txt added" }).waitFor();
    await audit(tau, "the tree");
    await tau.button("Only changed files").click();
    await tau.page.getByRole("treeitem", { name: "src/total.ts modified" }).click();
    await tau.button("Changes").and(tau.page.locator("[aria-pressed=true]")).waitFor();
  },
);

journey("Markdown and media are shown, and a project's own scripts never run", async ({ box, visit }) => {
  const write = (name: string, content: string | Buffer) => box.write(join(box.project, name), content);
  const script = "<script>localStorage.setItem('ran', 'yes'); document.documentElement.id = 'ran'</script>";
  write("docs/guide.md", `\uFEFF# Guide\r\n\r\nSee [the logo](logo.svg).\r\n\r\n${script}\r\n`);
  write(
    "docs/logo.svg",
    `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><circle cx="45" cy="45" r="40"/>${script}</svg>`,
  );
  write("a sound #1.wav", silence(60));
  write("paper.pdf", pdf("A paper"));
  write("broken.png", script);
  box.write(join(box.root, "secret.txt"), "Not the project's");
  symlinkSync(join(box.root, "secret.txt"), join(box.project, "escape.txt"));
  const tau = await visit(undefined, STILL);
  write("clip.webm", await video(tau.page));
  await tau.button("Files").waitFor();
  const preview = () => tau.button("Preview").filter({ visible: true }).click();

  const guide = await open(tau, "guide.md");
  await preview();
  await guide.getByRole("heading", { name: "Guide" }).waitFor();
  await audit(tau, "a Markdown preview");
  await guide.getByRole("button", { name: "the logo" }).click();
  await pane(tau, "logo.svg").getByRole("textbox").waitFor();
  await preview();
  const logo = tau.page.getByRole("img", { name: "docs/logo.svg" });
  await expect.poll(() => logo.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(90);

  // Opened by itself, it is a document with no origin and no script.
  const alone = await tau.page.context().newPage();
  const answer = await alone.goto(await logo.evaluate((image: HTMLImageElement) => image.src));
  expect(answer?.headers()["x-content-type-options"]).toBe("nosniff");
  expect(await alone.evaluate(() => [origin, document.documentElement.id])).toEqual(["null", ""]);
  await alone.close();
  expect(await tau.page.evaluate(() => localStorage.getItem("ran"))).toBeNull();

  const sound = (await open(tau, "sound")).locator("audio");
  await expect.poll(() => sound.evaluate((audio: HTMLAudioElement) => audio.duration)).toBe(60);
  // Without ranges, a browser cannot seek.
  expect(await sound.evaluate(({ seekable }: HTMLAudioElement) => seekable.end(0))).toBe(60);
  await audit(tau, "a recording");
  const clip = (await open(tau, "clip.webm")).locator("video");
  await expect.poll(() => clip.evaluate((element: HTMLVideoElement) => element.videoWidth)).toBe(64);

  const paper = await open(tau, "paper.pdf");
  const shown = paper.locator("iframe").or(paper.getByRole("link", { name: "Download it" }));
  const served = await fetch(
    await shown.evaluate((element) => Reflect.get(element, "src") ?? Reflect.get(element, "href")),
  );
  expect([served.headers.get("content-type"), await served.text()]).toEqual(["application/pdf", pdf("A paper")]);

  await (await open(tau, "broken.png")).getByText("It is damaged").waitFor();
  await (await open(tau, "escape.txt")).getByText("escape.txt is outside the project.").waitFor();
});

journey(
  "a bare file name in a reply opens the file, and its lines can be added to a prompt as a chip",
  async ({ box, visit }) => {
    for (const path of ["README.md", "docs/README.md", "a/twice.ts", "b/twice.ts", "lib/node.js", "console.log"])
      box.write(join(box.project, path), "Text\n");
    box.write(join(box.project, "src/sum.ts"), "one\ntwo\nthree\nfour\n");
    const names = "`README.md`, `twice.ts`, `gone.ts`, `node.js`, `console.log` and `sum.ts:2`";
    const tau = await visit(box.session((session) => session.user("Hello").reply(names)).id, STILL);
    await tau.button("Files").waitFor();
    await expect.poll(() => tau.log.locator(".file-link").allTextContents()).toEqual(["README.md", "sum.ts:2"]);

    await tau.composer.fill("Why?");
    await tau.composer.press("ArrowLeft");
    await tau.button("sum.ts:2").click();
    const editor = tau.page.getByRole("textbox", { name: "Text of src/sum.ts" });
    await editor.locator(".cm-activeLine", { hasText: "two" }).click();
    await tau.press("Shift+ArrowDown");
    await editor.locator(".cm-activeLine", { hasText: "three" }).waitFor();
    await tau.button("Add lines to the prompt").click();
    await draftIs(tau, "Why [sum.ts:2-3] ?");

    await tau.page.reload();
    await editor.waitFor();
    await tau.page.locator(".mirror .chip").click({ force: true });
    await tau.button("Open src/sum.ts").click();
    await tau.page.getByRole("dialog").waitFor({ state: "detached" });
    await tau.button("Send").click();
    await tau.shows("You said: Why");
    expect(box.model.prompts).toEqual([
      "Why [sum.ts:2-3] ?\n\nContext [sum.ts:2-3] (file-lines) from src/sum.ts:2-3:\n```\ntwo\nthree\n```",
    ]);
    await tau.settled();
    await tau.button("sum.ts:2-3 2 lines").click();
    await expect.poll(() => tau.log.locator(".bubble pre").textContent()).toBe("two\nthree");

    await tau.composer.press("ArrowUp");
    await draftIs(tau, "Why [sum.ts:2-3] ?");
    await tau.composer.press("ArrowUp");
    await expect.poll(() => tau.composer.inputValue()).not.toContain("Why");
    await tau.composer.press("ArrowDown");
    await draftIs(tau, "Why [sum.ts:2-3] ?");
    await tau.button("Send").click();
    await expect.poll(() => box.model.prompts).toEqual([box.model.prompts[0], box.model.prompts[0]]);
  },
);
