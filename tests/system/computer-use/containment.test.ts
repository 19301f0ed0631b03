import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentJourney } from "../../support/agent-journey.ts";
import { codex } from "../../support/agents.ts";
import { journey } from "../../support/journey.ts";
import { resultOf, use } from "../../support/kits.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { Puppet } from "../preview/puppet.ts";
import { contentOf, desktopOf, edit, SAVE_BUTTON, switchOn, TEXT_AREA } from "./editor.ts";

const ONE_DESKTOP = ["Xvfb", "openbox", "xedit"];

/** Starts a thread that launches an editor, and gives its id and the environment that the editor got. */
async function launchIn(box: Sandbox, name: string) {
  const thread = await box.send(use("computer_launch", { command: `env >${name}.env; ${edit(name)}` }));
  await box.tau("wait", thread);
  const lines = contentOf(box, `${name}.env`).split("\n");
  return { thread, env: Object.fromEntries(lines.map((line) => line.split(/=(.*)/))) };
}

/** The TCP ports at which this box's processes listen, outside any sandbox. */
function listeningPortsOf(box: Sandbox): number[] {
  const listed = execFileSync("ss", ["-Hltnp"], { encoding: "utf8" }).split("\n");
  const processes = box.processes();
  const own = listed.filter((line) => processes.some(({ pid }) => line.includes(`pid=${pid},`)));
  // The host's own port shows that the list is read correctly.
  expect(own).not.toEqual([]);
  return own.map((line) => Number(/:(\d+) /.exec(line)![1]));
}

journey("each display admits only its own thread, and ends with it, when idle and with the host", async ({ box }) => {
  Object.assign(box.env, {
    WAYLAND_DISPLAY: "wayland-of-the-user",
    DBUS_SESSION_BUS_ADDRESS: "unix:path=/of/the/user",
  });
  switchOn(box);
  const launch = use("computer_launch", { command: edit("refused") });
  expect(await resultOf(box, launch, "--access", "read-only")).toContain("This thread is read-only");
  const asking = await box.tau("run", "--detach", "--access", "ask", launch);
  await expect.poll(() => box.tau("inbox", "--json")).toContain("Run this command?");
  await box.tau("answer", asking, "deny");
  expect(desktopOf(box)).toEqual([]);

  const [first, second] = await Promise.all([launchIn(box, "first"), launchIn(box, "second")]);
  const admits = ({ DISPLAY }: typeof first.env, XAUTHORITY: string) =>
    spawnSync("xdotool", ["getmouselocation"], { env: { ...box.env, DISPLAY, XAUTHORITY } }).status === 0;
  const cookies = [first.env.XAUTHORITY, second.env.XAUTHORITY, join(box.home, "no-cookie")];
  expect(cookies.map((cookie) => admits(first.env, cookie))).toEqual([true, false, false]);
  expect(listeningPortsOf(box)).not.toContain(6000 + Number(first.env.DISPLAY.slice(1)));
  expect(JSON.stringify(first.env)).not.toMatch(/of.the.user/);

  await box.tau("stop", first.thread);
  await expect.poll(() => desktopOf(box)).toEqual(ONE_DESKTOP);
  await expect.poll(() => existsSync(first.env.XAUTHORITY)).toBe(false);
  expect(admits(second.env, second.env.XAUTHORITY)).toBe(true);
  await box.tau("delete", second.thread);
  await expect.poll(() => desktopOf(box)).toEqual([]);

  const killed = await launchIn(box, "killed");
  expect(desktopOf(box)).toEqual(ONE_DESKTOP);
  process.kill(JSON.parse(readFileSync(join(box.state, "host.json"), "utf8")).pid, "SIGKILL");
  await expect.poll(() => desktopOf(box)).toEqual([]);

  switchOn(box, { idleMinutes: 0.001 });
  expect((await launchIn(box, "idle")).env.DISPLAY).toMatch(/^:\d+$/);
  await expect.poll(() => desktopOf(box)).toEqual([]);
  expect(existsSync(killed.env.XAUTHORITY)).toBe(false);

  switchOn(box, { screen: "real" });
  await expect.poll(async () => (await box.attempt("doctor")).stdout).toContain("this desktop uses Wayland");
});

journey("a sandboxed thread's display and programs run inside its sandbox, without questions", async ({ box }) => {
  switchOn(box);
  box.write(join(box.home, "notes/keep.txt"), "");
  box.write(join(box.project, "inside.txt"), "");
  const { thread } = await launchIn(box, "unconfined");
  const agent = await new Puppet(box).start("Go on in the sandbox", "--thread", thread, "--access", "sandbox");
  const call = (tool: string, input = {}) => agent.call(`computer_${tool}`, input);

  // The editor that is open could write anywhere.
  expect(await call("type", { text: "x" })).toContain("started under another access level");
  expect(await call("launch", { command: "touch ~/notes/outside.txt" })).toContain("Read-only file system");
  expect(desktopOf(box)).toEqual(["Xvfb", "openbox"]);
  expect(await call("launch", { command: edit("inside.txt") })).toContain("opened the window");
  await call("click", TEXT_AREA);
  await call("type", { text: "Confined" });
  await call("click", SAVE_BUTTON);
  await expect.poll(() => contentOf(box, "inside.txt")).toBe("Confined");
  const [{ command }] = box.processes("Xvfb :").filter((found) => found.command.startsWith("Xvfb"));
  expect(listeningPortsOf(box)).not.toContain(6000 + Number(/:(\d+)/.exec(command)![1]));

  await box.tau("quit");
  await expect.poll(() => desktopOf(box)).toEqual([]);
});

agentJourney(codex)("under its own rules, Codex must ask to use a program from full access", async ({ box, tau }) => {
  switchOn(box);
  await tau.start(codex.tauTool("computer_launch", { command: edit("notes.txt") }), { access: "full" });
  await tau.ended();
  const asked: string[] = [];
  const press = async (key: string, answer: boolean) => {
    const prompt = codex.tauTool("computer_press", { key });
    await box.tau("run", "--detach", "--thread", tau.id, "--access", "default", prompt);
    asked.push((await tau.question()).title);
    await box.tau("answer", tau.id, answer ? "allow" : "deny");
    await box.tau("wait", tau.id);
    return (await box.transcript(tau.id)).at(-1);
  };
  expect(await press("a", false)).toContain("The user did not allow this call.");
  expect(await press("b", true)).toMatch(/gave:.*Done\./s);
  expect(asked).toEqual(Array(2).fill("Let this thread use the programs on its display?"));
  // One yes is enough.
  expect(await box.tau("run", "--thread", tau.id, codex.tauTool("computer_press", { key: "c" }))).toMatch(
    /gave:.*Done\./s,
  );
});
