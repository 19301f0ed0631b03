import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentJourney } from "../../support/agent-journey.ts";
import { codex } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const NINE = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

function repository(box: Sandbox) {
  box.git("init", "-q");
  const file = (name: string) => join(box.project, name);
  box.write(file("notes"), NINE);
  return {
    write: (name: string, text: string) => box.write(file(name), text),
    read: (name: string) => (existsSync(file(name)) ? readFileSync(file(name), "utf8") : undefined),
  };
}

/** All that the model was last shown. */
const seen = (box: Sandbox): string =>
  JSON.stringify(box.model.requests.findLast(({ hasTools }) => hasTools)!.messages);

/** A `git` that lists files only once the test lets it, so that a baseline stays unfinished. */
function holdBaselines(box: Sandbox): { begun: () => boolean; release: () => void } {
  const [hold, waiting] = [join(box.home, "hold"), join(box.home, "waiting")];
  box.write(hold, "");
  const profile = join(box.home, ".profile");
  box.write(
    join(box.home, "bin/git"),
    `#!/bin/sh\ncase "$*" in *--others*) touch ${waiting}; while [ -e ${hold} ]; do sleep 0.02; done;; esac\nPATH=\${PATH#*${box.home}/bin:} exec git "$@"\n`,
  );
  box.write(profile, `${readFileSync(profile, "utf8")}chmod +x ${box.home}/bin/git; PATH="${box.home}/bin:$PATH"\n`);
  return { begun: () => existsSync(waiting), release: () => rmSync(hold) };
}

journey(
  "the model answers while the baseline checkpoint is taken, tools wait for it, and a crash does not lose it",
  async ({ box }) => {
    const { read, write } = repository(box);
    const { begun, release } = holdBaselines(box);
    const id = await box.send(bash("echo agent > made; sed -i s/1/one/ notes"));
    await expect.poll(async () => (await box.transcript(id)).join()).toContain("tool: bash");
    await expect.poll(begun).toBe(true);
    await box.tau("status");
    expect(read("made")).toBeUndefined();
    release();
    await expect.poll(() => box.status(id)).toBe("idle");

    await box.send(bash("echo cut > cut; sleep 600"), id);
    await expect.poll(() => read("cut")).toBe("cut\n");
    const beat = join(box.state, "checkpoints/threads/alive");
    const written = Date.now();
    await expect.poll(() => existsSync(beat) && statSync(beat).mtimeMs > written).toBe(true);
    expect(await box.attempt("rewind", id, "--yes")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Stop it first"),
    });
    await box.killAll();
    const crashed = Date.now();
    await expect.poll(() => Date.now() - crashed).toBeGreaterThan(300);
    write("mine", "after the crash\n");
    write("made", "mine now\n");
    await expect.poll(() => box.status(id)).toBe("interrupted");

    const shown = await box.tau("rewind", id, "--turns", "2");
    expect(shown).toMatch(
      /Delete: cut \(The agent probably.*\n.*Leave: made.*\n.*Leave: mine \(It changed after.*\n.*Revert: notes/,
    );
    expect(read("cut")).toBe("cut\n");
    for (const wrong of [["--turns", "3"], ["--turns", "x"], ["--yes", "--keep", "typo"], ["--undo"]])
      expect((await box.attempt("rewind", id, ...wrong)).code).toBe(2);
    write("notes", NINE.replace("1", "uno"));
    const refused = await box.attempt("rewind", id, "--turns", "2", "--yes");
    expect(refused.stderr).toContain('conflict in "notes"');
    expect([read("cut"), (await box.transcript(id))[0]]).toEqual(["cut\n", expect.stringContaining("echo agent")]);

    await box.tau("rewind", id, "--turns", "2", "--yes", "--keep", "notes");
    expect([read("cut"), read("mine"), read("made")]).toEqual([undefined, "after the crash\n", "mine now\n"]);
    await box.tau("run", "--thread", id, "Afresh");
    expect(seen(box)).not.toContain("echo");
    await box.tau("rewind", id, "--undo");
    expect([read("cut"), await box.transcript(id)]).toEqual(["cut\n", ["user: Afresh", "assistant: You said: Afresh"]]);
  },
);

journey(
  "the page previews a rewind, stops at a conflict, includes `!` commands and can undo the rewind",
  async ({ box, visit }) => {
    const { read, write } = repository(box);
    const tau = await visit(undefined, STILL);
    await tau.say(bash("echo agent | tee 'new file' clash; sed -i s/1/one/ notes"));
    await tau.shows("The tool gave");
    await tau.settled();
    await tau.say("!echo shell > by-hand");
    await expect.poll(() => read("by-hand")).toBe("shell\n");
    await tau.settled();
    write("notes", read("notes")!.replace("9", "nine"));
    write("clash", "mine\n");

    const dialog = tau.page.getByRole("dialog", { name: "Rewind" });
    await tau.threadMenu("Rewind the last turn");
    await dialog.getByText("to before “!echo shell > by-hand”").waitFor();
    expect(await dialog.getByRole("switch").count()).toBe(1);
    await tau.press("Escape");
    await dialog.waitFor({ state: "detached" });

    await tau.log.locator(".prompt").first().hover();
    await tau.button("Rewind to here").first().click();
    await tau.says("1 file cannot be reverted");
    expect(await tau.button("Rewind").isDisabled()).toBe(true);
    await audit(tau, "a rewind's preview");
    await tau.tabTo(dialog.getByRole("switch", { name: "Revert clash" }));
    await tau.press("Space");
    await tau.says("Keep as it is");
    await tau.tabTo(tau.button("Rewind"));
    await tau.press("Enter");
    await tau.says("Rewound 2 turns and 3 files.");
    expect(["new file", "by-hand", "clash", "notes"].map(read)).toEqual([
      undefined,
      undefined,
      "mine\n",
      NINE.replace("9", "nine"),
    ]);
    await expect.poll(() => tau.composer.inputValue()).toContain("echo agent");
    await tau.log.locator(".prompt").first().waitFor({ state: "detached" });

    await tau.button("Undo").click();
    await tau.says("The rewind was undone.");
    await tau.shows("The tool gave");
    expect([read("by-hand"), read("notes")]).toEqual(["shell\n", NINE.replace("9", "nine").replace("1", "one")]);
    expect(await tau.composer.inputValue()).toBe("");
  },
);

agentJourney(codex)(
  "Codex waits for the baseline, and after a rewind continues in a fork of its conversation",
  async ({ tau, box }) => {
    const { read } = repository(box);
    const { begun, release } = holdBaselines(box);
    await tau.start("Remember the walrus", { access: "full" });
    await expect.poll(begun).toBe(true);
    await box.tau("status");
    expect([tau.view.info.phase, box.model.requests.filter(({ hasTools }) => hasTools)]).toEqual(["starting", []]);
    release();
    await tau.ended();
    await tau.send(codex.run("echo zebra > made"));
    await tau.ended();

    await box.tau("rewind", tau.id, "--yes");
    expect(read("made")).toBeUndefined();
    await box.tau("rewind", tau.id, "--undo");
    expect(read("made")).toBe("zebra\n");
    await tau.send("Its own conversation");
    await tau.ended();
    expect(seen(box)).toContain("zebra");
    expect(seen(box)).not.toContain("<record>");

    await box.tau("rewind", tau.id, "--turns", "2", "--yes");
    await tau.send("And now?");
    await tau.ended();
    expect(read("made")).toBeUndefined();
    expect(seen(box)).toContain("You said: Remember the walrus");
    expect(seen(box)).not.toMatch(/zebra|<record>/);
  },
);
