import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { bash, journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const NAME = "notes.txt";

/** The editor of one file. */
function editorOn(tau: TauPage) {
  const pane = tau.page.getByRole("tabpanel", { name: NAME });
  const text = pane.getByRole("textbox", { name: `Text of ${NAME}` });
  const is = (state: string) => pane.getByText(state, { exact: true }).waitFor();
  return {
    text,
    is,
    holds: (...lines: string[]) => expect.poll(() => text.locator("> .cm-line").allTextContents()).toEqual(lines),
    async open() {
      await tau.button("Files").waitFor();
      await tau.press("ControlOrMeta+p");
      await tau.pick(NAME);
      await tau.focusIn(pane);
    },
    /** At the end of the first line. */
    async type(typed: string) {
      await text.click();
      await tau.press("ControlOrMeta+Home", "End");
      await tau.page.keyboard.insertText(typed);
      await is("Not saved");
    },
    async save(button = "Save") {
      await tau.button(button).click();
      await is("Saved");
    },
  };
}

const lookAgain = ({ page }: TauPage) => page.evaluate(() => dispatchEvent(new Event("focus")));
const thread = (box: Sandbox) => box.session((session) => session.user("Hello").reply("Hello.")).id;

journey(
  "“Overwrite” and “Save it again” keep the BOM and line endings, even after a reload",
  async ({ box, visit }) => {
    const path = join(box.project, NAME);
    box.write(path, "\uFEFFa\r\nb\nc\r\n");
    const tau = await visit(thread(box), STILL);
    const editor = editorOn(tau);
    await editor.open();
    await editor.type("1");
    box.write(path, "theirs\n");
    await tau.page.reload();
    await editor.save("Overwrite");
    expect(readFileSync(path, "utf8")).toBe("\uFEFFa1\r\nb\nc\r\n");

    await editor.type("2");
    rmSync(path);
    await tau.page.reload();
    await editor.save("Save it again");
    expect(readFileSync(path, "utf8")).toBe("\uFEFFa12\r\nb\nc\r\n");
  },
);

journey("Undo never reverts the agent's changes, and a conflict can be compared and merged", async ({ box, visit }) => {
  const path = join(box.project, NAME);
  box.write(path, "a\nb\nc\n");
  const tau = await visit(thread(box), STILL);
  const editor = editorOn(tau);
  const undoChangesNothing = async (...lines: string[]) => {
    await editor.holds(...lines);
    await editor.text.press("ControlOrMeta+z");
    await editor.holds(...lines);
  };
  await editor.open();
  await editor.type("1");
  await editor.save();
  await tau.say(bash(`echo agent >> ${NAME}`));
  await undoChangesNothing("a1", "b", "c", "agent", "");

  await editor.type("2");
  box.write(path, "a1\nb\nc\nagent again\n");
  await tau.page.reload();
  await tau.button("Compare").click();
  await editor.text.locator(".cm-deletedChunk", { hasText: "agent again" }).waitFor();
  await audit(tau, "a comparison");
  await tau.button("Merge").click();
  await undoChangesNothing("a12", "b", "c", "agent again", "");
  await editor.save();
  expect(readFileSync(path, "utf8")).toBe("a12\nb\nc\nagent again\n");

  await editor.type("3");
  box.write(path, "theirs\nb\nc\nlast\n");
  await lookAgain(tau);
  await tau.button("Compare").click();
  await tau.button("Use the version on disk").last().click();
  await editor.save("Overwrite");
  await undoChangesNothing("a123", "b", "c", "last", "");

  await editor.type("4");
  box.write(path, "theirs\nb\nc\nlast\n");
  await lookAgain(tau);
  await tau.button("Merge").click();
  await tau.says("Some lines were changed on both sides");
  await editor.holds("<<<<<<< Your text", "a1234", "=======", "theirs", ">>>>>>> On disk", "b", "c", "last", "");
  box.write(path, "final\n");
  await lookAgain(tau);
  await tau.button("Load from disk").click();
  await undoChangesNothing("final", "");
});

journey(
  "unsaved text follows a draft into its worktree, and survives that worktree's removal",
  async ({ box, visit }) => {
    const path = join(box.project, NAME);
    box.write(path, "a\n");
    box.git("init", "-q", "-b", "main");
    box.git("add", ".");
    box.git("commit", "-qm", "Start");
    const tau = await visit(undefined, STILL);
    const editor = editorOn(tau);
    await tau.button("Work in: This checkout").click();
    await tau.choose("New worktree");
    await editor.open();
    await editor.type(" in the draft");
    await tau.say("Hello");
    await tau.says(`Your unsaved version of ${NAME} has moved`);
    await tau.settled();
    await editor.holds("a in the draft", "");
    await editor.save();
    const { cwd } = (await box.json<{ cwd: string }[]>("threads"))[0]!;
    expect([readFileSync(join(cwd, NAME), "utf8"), readFileSync(path, "utf8")]).toEqual(["a in the draft\n", "a\n"]);
    box.git("-C", cwd, "commit", "-qam", "Mine");

    await editor.type(", and more");
    await tau.page.getByRole("button", { name: "Side panel", exact: true }).click();
    await tau.page.reload();
    await tau.button(/^Branch: tau/).click();
    await tau.choose("Remove this worktree…");
    await tau.button("Remove").click();
    await tau.button("Branch: main").waitFor();
    expect(existsSync(cwd)).toBe(false);
    await tau.page.getByRole("button", { name: "Side panel", exact: true }).click();
    await editor.holds("a in the draft, and more", "");
    await editor.save("Overwrite");
    expect(readFileSync(path, "utf8")).toBe("a in the draft, and more\n");
  },
);

journey("unsaved text stored by release 0.1.0 opens, even if its worktree is gone", async ({ box, visit }) => {
  const path = join(box.project, NAME);
  box.write(path, "\uFEFFa\r\n");
  const worktrees = join(box.home, ".tau/worktrees/project-1");
  box.write(join(worktrees, ".repository"), box.project);
  const tau = await visit(thread(box), STILL);
  const base = hash("sha256", readFileSync(path));
  const stored = [
    [box.project, "mine\n"],
    [join(worktrees, "gone"), "stranded\n"],
  ].map(([cwd, text]) => [`tau.files.unsaved.${JSON.stringify([cwd, NAME])}`, JSON.stringify({ text, base })] as const);
  await tau.page.evaluate((entries) => entries.forEach(([key, value]) => localStorage.setItem(key, value)), stored);
  await tau.page.reload();
  const editor = editorOn(tau);
  await editor.open();
  await editor.holds("mine", "");
  await tau.says("also has an unsaved version from gone");
  await editor.text.press("ControlOrMeta+s");
  await editor.holds("stranded", "");
  await tau.says("This file has changed on disk");
  expect(readFileSync(path, "utf8")).toBe("\uFEFFmine\r\n");
});

journey("a file that is not UTF-8 is found, opened and saved in the chosen encoding", async ({ box, visit }) => {
  const path = join(box.project, NAME);
  box.write(path, Buffer.from("se\xF1or\r\n", "latin1"));
  const tau = await visit(thread(box), STILL);
  const editor = editorOn(tau);
  await tau.button("Files").waitFor();
  await tau.press("ControlOrMeta+Alt+f");
  await tau.pick("señor");
  await tau.button("Open with an encoding…").click();
  await tau.choose("Cyrillic (Windows-1251)");
  await editor.holds("seсor", "");
  await tau.button("Encoding: Windows-1251").click();
  await tau.choose("Reopen with encoding", "Western, Latin-1 (Windows-1252)");
  await editor.holds("señor", "");
  await editor.type(" é");
  await tau.page.reload();
  await editor.save();
  expect(readFileSync(path, "latin1")).toBe("señor é\r\n");

  await tau.button("Encoding: Windows-1252").click();
  await tau.choose("Save with encoding", "Cyrillic (KOI8-R)");
  await tau.says("cannot encode “ñ”");
  await editor.type(" →");
  await tau.button("Save").click();
  await tau.says("(Windows-1252) cannot encode “→” (U+2192) on line 1.");
  await audit(tau, "a refused save");
  await tau.button("Encoding: Windows-1252").click();
  await tau.choose("Save with encoding", "UTF-8");
  await editor.is("Saved");
  await tau.button("Encoding: UTF-8").waitFor();
  expect(readFileSync(path, "utf8")).toBe("señor é →\r\n");
});

journey("the next host removes the temporary file of a save that was killed", async ({ box, visit }) => {
  box.write(join(box.project, NAME), "a\n");
  const preload = join(box.root, "die-at-rename.cjs");
  box.write(
    preload,
    `const fs = require("node:fs");
    const { renameSync } = fs;
    fs.renameSync = (from, to) => to.endsWith("${NAME}") ? process.kill(process.pid, "SIGKILL") : renameSync(from, to);
    require("node:module").syncBuiltinESMExports();`,
  );
  box.env.NODE_OPTIONS = `--require ${preload}`;
  const { ended } = await box.host();
  delete box.env.NODE_OPTIONS;
  const tau = await visit(thread(box), STILL);
  const editor = editorOn(tau);
  await editor.open();
  await editor.type("1");
  await tau.button("Save").click();
  await ended;
  await tau.page.goto("about:blank");
  expect(readdirSync(box.project).toSorted()).toEqual([expect.stringMatching(/^\.tau-/), NAME]);
  await box.host();
  await expect.poll(() => readdirSync(box.project)).toEqual([NAME]);
  expect(readFileSync(join(box.project, NAME), "utf8")).toBe("a\n");
});
