import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../support/journey.ts";

journey(
  "after a crash the unfinished tool call is closed, the transcript says so, and Resume continues",
  async ({ box, visit }) => {
    const id = await box.send(bash("sleep 804"));
    await box.send("Kept", id);
    await expect.poll(() => box.processes("sleep 804")).not.toEqual([]);
    await box.killAll();
    expect((await box.transcript(id)).slice(1)).toEqual([
      expect.stringContaining("Interrupted before it finished"),
      "notice: This turn was interrupted. Tau's host stopped.",
      "held: Kept",
    ]);

    const tau = await visit(id);
    await tau.list.getByText("Interrupted").waitFor();
    // One card says what happened, and the transcript's own notice takes its place once the thread continues.
    await tau.button("Resume").waitFor();
    expect(await tau.log.getByText("This turn was interrupted").count()).toBe(1);
    expect(await tau.log.locator(".notice").count()).toBe(0);
    await tau.button("Resume").click();
    await tau.shows("You said: Kept");
    await tau.log.locator(".notice", { hasText: "This turn was interrupted" }).waitFor();
    expect(box.model.prompts.slice(1)).toEqual([expect.stringMatching(/^Continue the interrupted work/), "Kept"]);
  },
);

journey("with continueAfterRestart the thread resumes by itself and then runs its queue", async ({ box }) => {
  box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
  box.write(join(box.project, ".tau/config.json"), { threads: { continueAfterRestart: true } });
  box.model.hold("Long");
  const id = await box.send("Long");
  await box.send("Follows", id);
  await expect.poll(() => box.model.prompts).toEqual(["Long"]);
  await box.killAll();
  await box.host();
  await expect.poll(() => box.model.prompts).toEqual(["Long", expect.stringMatching(/^Continue/), "Follows"]);
});

journey(
  "a prompt that had not reached the session goes back to the queue, and its question is withdrawn",
  async ({ box, visit }) => {
    box.extension(
      "asks",
      `export default (pi) => pi.on("input", async (event, ctx) => void (await ctx.ui.confirm("Really?", event.text)));`,
    );
    const id = await box.send("Not yet");
    const tau = await visit(id);
    await tau.says("Really?");
    await box.killAll();
    await box.host();
    await tau.shows("On hold");
    expect(await tau.button("Yes").count()).toBe(0);
    await tau.button("Resume").click();
    await tau.button("Yes").click();
    await tau.shows("You said: Not yet");
    expect(box.model.prompts).toEqual(["Not yet"]);
  },
);

journey(
  "a runtime that ignores a stop is killed with its processes, and its replacement has the history",
  async ({ box }) => {
    box.extension(
      "spins",
      `export default (pi) => pi.on("tool_result", (event) => { while (event.input.command.includes("805")); });`,
    );
    const { id } = box.session((session) => session.turns(1));
    await box.send(bash("setsid sleep 805 >/dev/null 2>&1 &"), id);
    await expect.poll(() => box.processes("sleep 805")).not.toEqual([]);
    await box.tau("stop", id);
    await expect.poll(() => box.processes("sleep 805")).toEqual([]);
    expect(await box.status(id)).toBe("idle");
    await box.tau("run", "--thread", id, "Again");
    expect(box.model.requests.at(-1)!.messages.map(({ text }) => text)).toContain("Answer 1.");
  },
);

journey("a killed host leaves no process behind, not even a worker that hangs", async ({ box }) => {
  box.extension(
    "spins",
    `import { writeFileSync } from "node:fs"; export default (pi) => pi.on("tool_result", () => { writeFileSync("spinning", ""); for (;;); });`,
  );
  const host = await box.host();
  await box.send(bash("setsid sleep 806 >/dev/null 2>&1 &"));
  await expect.poll(async () => (await box.spawn("ls", ["spinning"]).ended).code).toBe(0);
  host.child.kill("SIGKILL");
  await expect.poll(() => box.processes()).toEqual([]);
});

journey(
  "a thread whose runtime cannot start opens read-only with the reason, and Try again runs its prompt",
  async ({ box, visit }) => {
    box.extension("exits", "process.exit(7);");
    const { id } = box.session((session) => session.turns(1));
    expect(await box.attempt("run", "--thread", id, "Patient")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("with code 7"),
    });
    const tau = await visit(id);
    await tau.shows("Answer 1.");
    await tau.says("with code 7");
    expect(await tau.button("Send").isDisabled()).toBe(true);
    rmSync(join(box.agentDir, "extensions"), { recursive: true });
    await tau.button("Try again").click();
    await tau.shows("You said: Patient");
  },
);

journey(
  "a project folder that has moved is reported, and the user can give its new location",
  async ({ box, visit }) => {
    const moved = join(box.home, "moved");
    const { id } = box.session((session) => session.turns(1), { cwd: join(box.home, "old") });
    box.write(join(moved, "here.txt"), "");
    const tau = await visit(id);
    await tau.says(join(box.home, "old"));
    await tau.button("Locate folder…").click();
    await tau.page.getByRole("combobox").fill("~/mov");
    await tau.page.keyboard.press("Enter");
    await tau.page.getByText("The project folder was not found").waitFor({ state: "detached" });
    await tau.say(bash("ls"));
    await tau.shows("The tool gave: here.txt");

    renameSync(moved, `${moved}-again`);
    await box.tau("relocate", moved, `${moved}-again`);
    expect(await box.tau("run", "--thread", id, bash("pwd"))).toBe(`The tool gave: ${moved}-again`);
  },
);

journey(
  "a thread never continues silently without its history, and the user chooses whether to repair it",
  async ({ box }) => {
    const { id, path } = box.session((session) => session.turns(1));
    box.model.hold("Long");
    for (const text of ["Long", "Queued"]) await box.send(text, id);
    await expect.poll(() => box.model.prompts).toEqual(["Long"]);
    await box.tau("stop", id);
    rmSync(path);
    await box.tau("resume", id);
    await expect.poll(() => box.status(id)).toBe("failed");
    await box.tau("repair", id);
    await box.tau("resume", id);
    await expect.poll(() => box.transcript(id)).toEqual(["user: Queued", "assistant: You said: Queued"]);
  },
);
