import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import {
  changesIn,
  commentAndSend,
  commentOn,
  commit,
  openReview,
  push,
  sendComments,
} from "../../support/reviewing.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const FILLER = Array.from({ length: 12 }, (_, line) => `export const step${line} = "${line}";\n`).join("");
const source = (first: string, last: string) => `${first}\n${FILLER}${last}\n`;

function startRepository(box: Sandbox) {
  const git = (...args: string[]) => execFileSync("git", args, { cwd: box.project, env: box.env }).toString();
  box.write(join(box.home, ".gitconfig"), "[user]\nname=Test\nemail=test@example.invalid\n");
  box.write(join(box.project, "src/cart.ts"), source("const limit = 1;", "const tax = 0;"));
  git("init", "-q", "-b", "main");
  git("add", "-A");
  git("commit", "-qm", "Start");
  git("switch", "-qc", "topic");
  return git;
}

journey(
  "Review: the user comments on a changing diff, stages hunks, retries a refused commit and pushes",
  async ({ box, visit }) => {
    const git = startRepository(box);
    const cart = join(box.project, "src/cart.ts");
    box.write(cart, source("const limit = 20;", "const tax = 0.19;"));
    box.write(join(box.project, "<b>notes.md"), "<img src=x onerror=alert(1)>\n");
    const tau = await visit(await box.send("Hello"), STILL);
    const { page } = tau;
    const changes = changesIn(tau);
    const idle = () => page.locator(".review[aria-busy=false]").waitFor();
    await tau.shows("You said: Hello");
    await openReview(tau);
    await changes.getByText("<img src=x onerror=alert(1)>").waitFor();
    await changes.locator(".syntax-keyword").first().waitFor();

    // By keyboard: to the second file, past its hunk's head and the removed line, and into a comment.
    await changes.focus();
    for (const [key, name] of [
      ["n", "Viewed <b>notes.md"],
      ["n", "Viewed src/cart.ts"],
      ["ArrowDown", "Revert hunk 1 of src/cart.ts"],
      ["ArrowDown", "Comment on removed line 1 of src/cart.ts"],
      ["ArrowDown", "Comment on added line 1 of src/cart.ts"],
      ["Enter", "Comment on line 1 of src/cart.ts"],
    ] as const) {
      await tau.press(key);
      await tau.focusIn(changes.getByLabel(name, { exact: true }));
    }
    await page.keyboard.type("Why twenty?");
    await tau.press("Escape");
    await tau.focusIn(tau.button("Comment on added line 1 of src/cart.ts"));
    await commentOn(tau, "0.19", "Name this rate");
    await changes.getByLabel("Viewed <b>notes.md").click();
    await tau.says("1 of 2 viewed");
    await audit(tau, "Review");

    const edited = source("// Prices\nconst limit = 30;", "const tax = 0.19;");
    box.write(cart, edited);
    await page.reload();
    await tau.says("1 of 2 viewed");
    await tau.says("Comments on lines that this diff no longer shows");
    expect(await changes.getByLabel("Comment on line 15 of src/cart.ts").inputValue()).toBe("Name this rate");
    await tau.button("Split view").click();
    await changes.locator(".review-row", { hasText: /const tax = 0;.*const tax = 0\.19;/ }).waitFor();
    await sendComments(tau);
    await tau.shows(/You said: Please address/);
    await tau.settled();
    expect(box.model.prompts.filter((prompt) => prompt.startsWith("Please"))).toEqual([
      "Please address these review comments.\n\nsrc/cart.ts:1 (as it was when I commented)\n> const limit = 20;\n\nWhy twenty?\n\nsrc/cart.ts:15\n> const tax = 0.19;\n\nName this rate",
    ]);

    await tau.button("Revert hunk 2 of src/cart.ts").click();
    await changes.getByText("0.19").waitFor({ state: "detached" });
    expect(readFileSync(cart, "utf8")).toBe(source("// Prices\nconst limit = 30;", "const tax = 0;"));
    await page.reload();
    await tau.button("Undo a revert").click();
    await tau.choose("src/cart.ts");
    await changes.getByText("0.19").waitFor();
    expect(readFileSync(cart, "utf8")).toBe(edited);
    await tau.button("Stage hunk 1 of src/cart.ts").click();
    await tau.button("Unstage hunk 1 of src/cart.ts").waitFor();
    await idle();

    const hook = join(box.project, ".git/hooks/pre-commit");
    writeFileSync(hook, "#!/bin/sh\necho 'cart.ts: magic number'; exit 1", { mode: 0o755 });
    await tau.button("Commit…").click();
    const message = page.getByLabel("Commit message");
    await expect.poll(() => message.inputValue()).toBe("A scripted summary.");
    const told = box.model.requests.at(-1)?.prompt;
    expect(told).toMatch(/Start.*\+const limit = 30;/s);
    expect(told).not.toContain("0.19");
    await message.fill("Raise the limit");
    await message.press("ControlOrMeta+Enter");
    await tau.says("cart.ts: magic number");
    await audit(tau, "A refused commit");
    await page.reload();
    rmSync(hook);
    await tau.button("Commit…").click();
    expect(await message.inputValue()).toBe("Raise the limit");
    await tau.button("Commit").click();
    await tau.says(/^Committed [\da-f]+$/);
    expect(git("log", "-1", "--format=%s") + git("show", "HEAD:src/cart.ts")).toBe(
      `Raise the limit\n${source("// Prices\nconst limit = 30;", "const tax = 0;")}`,
    );

    await tau.button("Branch").click();
    await tau.says("against main");
    await changes.getByText("// Prices").waitFor();
    await tau.button("Push").press("Enter");
    await tau.says("This repository has no remote.");
    git("init", "-q", "--bare", "../remote");
    git("remote", "add", "origin", "../remote");
    await idle();
    await push(tau);
    expect(git("-C", "../remote", "log", "--format=%s", "topic")).toBe("Raise the limit\nStart\n");

    await tau.button("Side panel").click();
    // Under an agent's hands, one click only opens the dialog.
    const release = box.model.hold("Go on");
    await tau.say("Go on");
    await tau.shows("Under way.");
    await tau.button("Commit now").click();
    await tau.button("Cancel").click();
    await message.waitFor({ state: "detached" });
    release();
    await tau.settled();
    await tau.list.locator("[data-status=running]").waitFor({ state: "detached" });
    await tau.button("Commit now").click();
    await tau.says(/^Committed 2 files as [\da-f]+: A scripted summary\.$/);
    await tau.button("Push now").click();
    await tau.button("Push now").waitFor({ state: "detached" });
    expect(git("-C", "../remote", "log", "-1", "--format=%s", "topic")).toBe("A scripted summary.\n");
  },
);

journey(
  "Review: a comment in a draft starts its thread, each turn has a diff, and a failed suggestion does not block a commit",
  async ({ box, visit }) => {
    const tau = await visit(undefined, STILL);
    await openReview(tau);
    await tau.says("This project is not in a Git repository.");
    const git = startRepository(box);
    await tau.button("Refresh the changes").click();
    await tau.says("Nothing to commit");
    box.write(join(box.project, "new.txt"), "fresh line\n");
    await tau.button("Refresh the changes").click();
    await commentAndSend(tau, "fresh line", "Say more");
    await tau.shows(/You said: Please address this review comment/);
    await tau.settled();

    for (const word of ["first", "second"]) {
      await tau.say(bash(`echo ${word} turn > ${word}.txt; echo wrote-${word}`));
      await tau.shows(`The tool gave: wrote-${word}`);
      await tau.settled();
    }
    await tau.say("/diff turn");
    const changes = changesIn(tau);
    // The working tree, which is shown until then, has this file too.
    await expect.poll(() => changes.locator(".review-path").allTextContents()).toEqual(["second.txt"]);
    await changes.getByText("second turn").waitFor();
    await tau.button(/^Turn: /).click();
    await tau.choose("first turn");
    await changes.getByText("first turn").waitFor();
    expect(await changes.locator(".review-path").allTextContents()).toEqual(["first.txt"]);

    box.config({ kitSettings: { "tau.review/model": "scripted/absent" } });
    await tau.page.reload();
    await tau.button("Commit…").click();
    await tau.says(/No message was suggested\..*absent/);
    await tau.button("Cancel").click();
    await tau.page.getByLabel("Commit message").waitFor({ state: "detached" });
    await commit(tau, "Add a file");
    expect(git("show", "--format=%s", "--name-only")).toBe("Add a file\n\nfirst.txt\nnew.txt\nsecond.txt\n");
  },
);
