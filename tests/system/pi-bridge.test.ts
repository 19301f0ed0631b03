import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { type Frame, PROTOCOL_VERSION } from "../../machines/protocol/frames.ts";
import { Link } from "../../transports/link.ts";
import { streamChannel } from "../../transports/stream.ts";
import { hand, option, png } from "../support/composing.ts";
import { bash } from "../support/journey.ts";
import { bridged } from "../support/pi-terminal.ts";
import type { Sandbox } from "../support/sandbox.ts";

const ATTACHED = "Shared with Tau";
const ESCAPE = "\u001B";
const SHIFT_TAB = "\u001B[Z";

const asked = (box: Sandbox): string[] =>
  box.model.requests
    .at(-1)!
    .messages.filter(({ role }) => role === "user")
    .map(({ text }) => text);
const statusBecomes = (box: Sandbox, id: string, status: string) => expect.poll(() => box.status(id)).toBe(status);
const said = (box: Sandbox, text: string) => box.session((session) => session.user(text).reply("Noted."));
/** A command that prints, and goes on once the project has a file `go`. */
const WAITS = bash("echo $((6 * 7)) so far; until test -e go; do sleep 0.05; done");

async function steer(box: Sandbox, id: string, text: string): Promise<void> {
  await box.send(text, id);
  const { queue } = await box.json<{ queue: { id: string }[] }>("show", id);
  await box.tau("queue", "send", id, queue[0]!.id);
}

bridged("what is typed in pi or in Tau shows in both", async ({ box, pi, visit }) => {
  box.piSettings({ compaction: { keepRecentTokens: 1 } });
  const { id, path } = said(box, "Before");
  const tau = await visit(id);
  const terminal = await pi("--session", path);
  await terminal.shows(ATTACHED);

  const finish = box.model.hold("Typed in pi");
  await terminal.enter("Typed in pi");
  await tau.shows("Under way.");
  expect(await box.status(id)).toBe("running");
  await tau.say("Queued in Tau");
  await expect.poll(() => box.transcript(id)).toContain("waiting: Queued in Tau");
  finish();
  await terminal.shows("You said: Queued in Tau");
  await tau.shows("You said: Queued in Tau");

  await tau.say(WAITS);
  await Promise.all([tau.shows("42 so far"), terminal.shows("42 so far")]);
  await steer(box, id, "Steered from Tau");
  await terminal.shows("Steering: Steered from Tau");
  box.write(join(box.project, "go"), "");
  await tau.shows("You said: Steered from Tau");
  await tau.settled();
  expect(await box.transcript(id)).toEqual([
    "user: Before",
    "assistant: Noted.",
    "user: Typed in pi",
    "assistant: Under way. All done.",
    "user: Queued in Tau",
    "assistant: You said: Queued in Tau",
    `user: ${WAITS}`,
    expect.stringMatching(/^tool: .*42 so far/s),
    "user: Steered from Tau",
    "assistant: You said: Steered from Tau",
  ]);

  box.model.hold("Stopped in Tau");
  await terminal.enter("Stopped in Tau");
  await expect.poll(() => box.model.prompts).toContain("Stopped in Tau");
  await tau.button("Stop").click();
  await terminal.shows("aborted");
  await tau.settled();
  box.model.hold("Stopped in pi");
  terminal.forget();
  const run = box.start(["run", "--thread", id, "Stopped in pi"]);
  await terminal.shows("Stopped in pi");
  await expect.poll(() => run.output.stdout).toContain("Under way.");
  terminal.press(ESCAPE);
  expect(await run.ended).toMatchObject({ code: 1 });
  expect(await box.status(id)).toBe("idle");

  await terminal.enter("/model scripted/second");
  await tau.button("Model: Second").waitFor();
  terminal.press(SHIFT_TAB);
  await tau.button("Thinking: high").waitFor();
  await tau.button("Thinking: high").click();
  await option(tau, /^Low/).click();
  terminal.forget();
  await tau.say("With less thought");
  await terminal.shows("second • low");
  await box.tau("run", "--thread", id, "--model", "scripted/first", "On the first");
  await terminal.shows("first • ");
  expect(box.model.requests.slice(-2)).toMatchObject([{ model: "second", effort: "low" }, { model: "first" }]);

  await terminal.enter("/name Named in pi");
  await tau.list.getByText("Named in pi").waitFor();
  await box.tau("rename", id, "Named in Tau");
  await terminal.shows("Named in Tau");

  const compactions = tau.log.getByText("The conversation was compacted");
  await box.tau("run", "--thread", id, "/compact");
  await terminal.shows("Compacted from");
  await box.tau("run", "--thread", id, "Between");
  await terminal.enter("/compact");
  await expect.poll(() => compactions.count()).toBe(2);
  expect((await box.transcript(id)).join()).not.toContain("branched");
});

bridged("Tau refuses what only pi can do, and keeps the prompt", async ({ box, pi, visit }) => {
  const { id, path } = said(box, "Before");
  const tau = await visit(id);
  const terminal = await pi("--session", path);
  await terminal.shows(ATTACHED);
  const before = readFileSync(path, "utf8");

  await tau.say("!touch ran");
  await tau.shows("commands are run there");
  await hand(tau, "paste", [png("picture.png", 4, 4)], true);
  await tau.shows("images are attached there");
  await tau.say("/plan Only plan");
  await tau.shows("cannot enforce the mode plan");
  await tau.say("/access read-only");
  await tau.says("Tau cannot restrict its tools");
  expect(await box.attempt("run", "--thread", id, "--access", "ask", "Carefully")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot enforce the access level ask"),
  });
  for (const call of [
    ["delete", id],
    ["goto", id, "e1"],
    ["repair", id],
  ])
    expect(await box.attempt(...call)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("only it can change the session"),
    });

  expect((await box.transcript(id)).slice(2)).toEqual([
    "held: !touch ran",
    expect.stringMatching(/^held: .*picture/),
    "held: Only plan",
    "held: Carefully",
  ]);
  expect(readFileSync(path, "utf8")).toBe(before);
  expect(box.model.requests).toEqual([]);

  const folder = join(box.agentDir, "tau-bridge");
  const modes = [".", ...readdirSync(folder)].map((name) => statSync(join(folder, name)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600]);
  const heard: Frame[] = [];
  await new Promise((closed) => {
    const channel = streamChannel(connect(join(folder, `${terminal.pid}.sock`)));
    const link = new Link(channel, { received: (frame) => heard.push(frame), closed });
    link.post({ is: "hello", version: PROTOCOL_VERSION, credential: { token: "wrong".repeat(8) } });
    link.post({ is: "watch", watch: 0, to: "session" });
  });
  expect(heard).toEqual([{ is: "rejected", reason: "signed-out" }]);
});

bridged(
  "Tau does not write while pi is suspended, reattaches after /reload, and takes over when pi exits",
  async ({ box, pi }) => {
    const { id, path } = said(box, "Before");
    await box.tau("run", "--thread", id, "By Tau's worker");
    const terminal = await pi("--session", path);
    await terminal.shows(ATTACHED);

    const before = readFileSync(path, "utf8");
    process.kill(terminal.pid, "SIGSTOP");
    const [run, doctor] = await Promise.all([box.attempt("run", "--thread", id, "Unheard"), box.attempt("doctor")]);
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("does not answer") });
    expect(doctor.stdout).toContain("does not answer");
    expect((await box.transcript(id)).at(-1)).toBe("held: Unheard");
    expect(readFileSync(path, "utf8")).toBe(before);
    process.kill(terminal.pid, "SIGCONT");
    await box.tau("resume", id);
    await terminal.shows("You said: Unheard");
    await statusBecomes(box, id, "idle");

    await terminal.enter("/reload");
    await terminal.shows("Reloaded");
    const finish = box.model.hold("After the reload");
    await terminal.enter("After the reload");
    await expect.poll(() => box.transcript(id)).toContain("assistant: Under way. ");
    finish();
    await statusBecomes(box, id, "idle");

    await terminal.enter("/new");
    await terminal.shows("New session started");
    await box.tau("run", "--thread", id, "By Tau again");
    expect(asked(box)).toEqual(["Before", "By Tau's worker", "Unheard", "After the reload", "By Tau again"]);

    await terminal.enter(WAITS);
    const running = async () =>
      (await box.json<{ id: string; status: string }[]>("threads")).find(({ status }) => status === "running")?.id;
    await expect.poll(running).toBeDefined();
    const fresh = (await running())!;
    await expect.poll(() => box.transcript(fresh)).toEqual([`user: ${WAITS}`, expect.stringContaining("42 so far")]);
    await terminal.kill();
    await statusBecomes(box, fresh, "interrupted");
    await box.tau("run", "--thread", fresh, "After the kill");
    expect((await box.transcript(fresh)).slice(2)).toEqual([
      "notice: This turn was interrupted. `pi` left the session.",
      "user: After the kill",
      "assistant: You said: After the kill",
    ]);
    expect(readdirSync(join(box.agentDir, "tau-bridge"))).toEqual([]);
  },
);

bridged("a crash of the host neither ends pi's turn nor duplicates a prompt", async ({ box, pi }) => {
  box.config({ threads: { continueAfterRestart: true } });
  const { id, path } = said(box, "Before");
  const host = await box.host();
  const terminal = await pi("--session", path);
  await box.send(WAITS, id);
  await terminal.shows("42 so far");
  await steer(box, id, "In Pi's queue");
  await terminal.shows("Steering: In Pi's queue");
  host.child.kill("SIGKILL");
  await host.ended;

  await statusBecomes(box, id, "running");
  expect((await box.transcript(id)).slice(2)).toEqual([
    `user: ${WAITS}`,
    expect.stringContaining("42 so far"),
    "held: In Pi's queue",
  ]);
  const finish = box.model.hold("In Pi's queue");
  box.write(join(box.project, "go"), "");
  await expect
    .poll(async () => (await box.transcript(id)).slice(4))
    .toEqual(["user: In Pi's queue", "assistant: Under way. "]);

  await box.tau("quit");
  finish();
  await terminal.shows("All done.");
  await expect.poll(() => readFileSync(path, "utf8")).toContain("All done.");
  await terminal.quit();
  await statusBecomes(box, id, "idle");
  expect((await box.transcript(id)).slice(4)).toEqual(["user: In Pi's queue", "assistant: Under way. All done."]);
  expect(box.model.prompts).toEqual([WAITS, "In Pi's queue"]);
});

bridged("opening a session in pi ends the turn that Tau's worker is running in it", async ({ box, pi }) => {
  const { id, path } = said(box, "Before");
  box.model.hold("Slow");
  await box.send("Slow", id);
  await expect.poll(() => box.transcript(id)).toContain("assistant: Under way. ");
  const terminal = await pi("--session", path);
  await statusBecomes(box, id, "interrupted");
  await box.tau("resume", id);
  await terminal.shows("You said: Continue the interrupted work");
  expect(asked(box)).toEqual(["Before", "Slow", expect.stringContaining("Continue")]);
});

bridged("a stop keeps a steering prompt queued, and a move in pi's tree shows in Tau", async ({ box, pi }) => {
  box.extension(
    "back",
    `export default (pi) => pi.registerCommand("back", { handler: (_, context) => context.navigateTree("e2") });`,
  );
  const { id, path } = said(box, "Before");
  const terminal = await pi("--session", path);
  await box.send(WAITS, id);
  await terminal.shows("42 so far");
  await steer(box, id, "Too late");
  await terminal.shows("Steering: Too late");
  await box.tau("stop", id);
  expect((await box.transcript(id)).filter((line) => line.includes("Too late"))).toEqual(["held: Too late"]);

  await box.tau("run", "--thread", id, "/back");
  expect(await box.transcript(id)).toEqual(["user: Before", "assistant: Noted.", "held: Too late"]);
  await box.tau("resume", id);
  await terminal.shows("You said: Too late");
  expect(asked(box)).toEqual(["Before", "Too late"]);
});

bridged("Tau's prompts do not run on a history that a second pi has extended", async ({ box, pi }) => {
  const { id, path } = said(box, "Before");
  const first = await pi("--session", path);
  const second = await pi("--session", path);
  await second.shows(`Another pi (process ${first.pid}) has this session open`);
  await second.enter("In the second");
  await expect.poll(() => box.transcript(id)).toContain("assistant: You said: In the second");
  expect(await box.attempt("run", "--thread", id, "Next")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is missing messages that another program has added"),
  });

  await first.quit();
  await box.tau("resume", id);
  await second.shows("You said: Next");
  expect(asked(box)).toEqual(["Before", "In the second", "Next"]);
});

bridged("safe mode neither attaches nor writes, until the bridge is uninstalled", async ({ box, pi }) => {
  const { id, path } = said(box, "Before");
  await box.host("--safe");
  const terminal = await pi("--session", path);
  const before = readFileSync(path, "utf8");
  expect(await box.attempt("run", "--thread", id, "Safely")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Safe mode does not attach"),
  });
  expect(await box.attempt("rename", id, "Renamed")).toMatchObject({ code: 1 });
  expect((await box.transcript(id)).at(-1)).toBe("held: Safely");
  expect(readFileSync(path, "utf8")).toBe(before);

  await box.tau("pi-bridge", "uninstall");
  await terminal.enter("/reload");
  await terminal.shows("Reloaded");
  await box.tau("resume", id);
  await expect.poll(() => box.transcript(id)).toContain("assistant: You said: Safely");
});

bridged("pi and `tau doctor` report that Tau has moved, and a foreign file is not changed", async ({ box, pi }) => {
  const file = join(box.agentDir, "extensions/tau-session-bridge.ts");
  expect((await box.attempt("doctor")).stdout).toContain(`installed as ${file}`);
  box.write(file, readFileSync(file, "utf8").replace(inRoot("dist"), join(box.root, "moved")));
  await (await pi()).shows('Run "tau pi-bridge install" again');
  expect((await box.attempt("doctor")).stdout).toContain("is not this copy of Tau's");

  box.write(file, "// Mine");
  for (const action of ["install", "uninstall"])
    expect(await box.attempt("pi-bridge", action)).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
  expect(readFileSync(file, "utf8")).toBe("// Mine");
  rmSync(file);
  expect(await box.tau("pi-bridge", "uninstall")).toBe("The bridge is not installed.");
});

bridged("a side question's cost is stored by the pi that has the session, which then goes on", async ({ box, pi }) => {
  const { id, path } = said(box, "Before");
  await statusBecomes(box, id, "idle");
  const terminal = await pi("--session", path);
  await terminal.shows(ATTACHED);
  box.model.on(/Why\?$/, (_, reply) => reply.say("Because."));
  expect(await box.tau("btw", id, "Why?")).toBe("Because.");
  expect(readFileSync(path, "utf8").match(/"kind":"side_question".*"totalTokens":1200/g)).toHaveLength(1);
  expect(await box.tau("run", "--thread", id, "After")).toContain("You said: After");
});
