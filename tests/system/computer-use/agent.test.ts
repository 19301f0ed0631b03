import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { screenOf } from "../../../kits/computer-use/protocol.ts";
import { readOnce } from "../../../machines/client/link/watching.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { claudeCode } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import { kitStatus, resultOf, use } from "../../support/kits.ts";
import { program } from "../../support/programs.ts";
import { pairedPeer, peerWith } from "../access/devices.ts";
import { Puppet } from "../preview/puppet.ts";
import { contentOf, desktopOf, edit, SAVE_BUTTON, switchOn, TEXT_AREA } from "./editor.ts";

const JPEG = /^(data:image\/jpeg;base64,)?\/9j\//;
const picturesFor = ({ request }: Puppet) => request.messages.flatMap(({ images }) => images);

journey(
  "Pi writes a file in a desktop editor, and the user takes over, hands back and stops",
  async ({ box, visit }) => {
    expect(await kitStatus(box, "tau.computer-use")).toBe("off");
    await box.tau("kit", "on", "tau.computer-use");
    await expect.poll(() => kitStatus(box, "tau.computer-use")).toBe("on");
    box.write(join(box.project, "notes.txt"), "");
    const agent = await new Puppet(box).start("Write the notes");
    const call = (tool: string, input = {}) => agent.call(`computer_${tool}`, input);
    const saves = (text: string) => expect.poll(() => contentOf(box, "notes.txt")).toBe(text);

    expect(await call("screenshot")).toContain("no display open");
    expect(desktopOf(box)).toEqual([]);
    expect(await call("launch", { command: "no-such-editor" })).toMatch(/ended with code 127.*not found/s);
    const [, window] = /opened the window (\d+)/.exec(await call("launch", { command: edit("notes.txt") }))!;
    expect(picturesFor(agent)).toEqual([expect.stringMatching(JPEG)]);
    expect(await call("windows")).toBe(`${window}: "xedit"`);
    expect(await call("focus", { window: 1 })).toContain("No window has the id 1");
    expect(await call("focus", { window: Number(window) })).toBe("Done.");
    expect(await call("click", { x: 1280, y: 5 })).toContain("outside the screenshot, which is 1280 × 800");
    expect(await call("press", { key: "exec" })).toContain("is not a key");
    await call("click", TEXT_AREA);
    await call("type", { text: "A draft" });
    // This selects all text, which the editor's Control+w then cuts.
    await call("drag", { ...TEXT_AREA, toX: 2, toY: SAVE_BUTTON.y });
    expect(await call("scroll", { ...TEXT_AREA, direction: "up" })).toBe("Done.");
    expect(await call("screenshot")).toContain("1280 × 800");
    await call("press", { key: "Control+w" });
    await call("type", { text: "--Milk & $HOME\r\nEggs.!" });
    await call("press", { key: "Backspace" });
    await call("click", SAVE_BUTTON);
    await saves("--Milk & $HOME\nEggs.");

    const screen = screenOf(agent.thread);
    const reader = await pairedPeer(box, "read-only");
    for (const type of ["take-over", "stop", "frame"] as const)
      await expect(reader.ask(screen, type, {})).rejects.toMatchObject({ code: "forbidden" });
    const owner = peerWith(box);
    const typed = { batch: "one", events: [{ type: "text" as const, text: "?" }] };
    await expect(owner.ask(screen, "input", typed)).rejects.toThrow("Take over before");

    const tau = await visit(agent.thread, STILL);
    await tau.button("Show the screen").click();
    const picture = tau.page.getByRole("img", { name: "Private display, live" });
    await picture.waitFor();
    await audit(tau, "Computer, watching");
    await tau.button("Take over").click();
    await tau.says("You have control");
    const waiting = call("type", { text: "Not typed" });
    const click = async ({ x, y }: { x: number; y: number }) => {
      const scale = (await picture.boundingBox())!.width / 1280;
      await picture.click({ position: { x: x * scale, y: y * scale } });
    };
    await click(TEXT_AREA);
    await tau.page.keyboard.type(" Tea");
    // The editor saves on these two chords.
    await tau.press("Control+x", "Control+s");
    await saves("--Milk & $HOME\nEggs. Tea");
    // A batch that is sent again after a reconnect is played once.
    await owner.ask(screen, "input", typed);
    await owner.ask(screen, "input", typed);
    await click(SAVE_BUTTON);
    await saves("--Milk & $HOME\nEggs. Tea?");
    await audit(tau, "Computer, taken over");

    const phone = await visit(agent.thread, {
      ...STILL,
      viewport: { width: 390, height: 844 },
      hasTouch: true,
      isMobile: true,
    });
    await phone.button("Show the screen").tap();
    await phone.page.getByRole("img", { name: "Private display, live" }).waitFor();
    await audit(phone, "Computer, taken over");
    await phone.button("Hand back").tap();
    expect(await waiting).toContain("the user has used the screen. Take a screenshot first.");
    await call("screenshot");

    // Taking over cuts a long text short.
    await call("click", TEXT_AREA);
    const typing = call("type", { text: "x".repeat(10_000) });
    await expect.poll(() => box.processes("xdotool type")).toHaveLength(1);
    await tau.button("Take over").click();
    expect(await typing).toBe("The user took over before this call had finished.");
    expect(box.processes("xdotool type")).toEqual([]);

    await tau.button("Stop and close the screen").click();
    await tau.says("No screen is open");
    await expect.poll(() => desktopOf(box)).toEqual([]);
    await expect.poll(() => box.status(agent.thread)).not.toBe("running");

    const config = () => JSON.parse(readFileSync(join(box.home, ".tau/config.json"), "utf8"));
    await tau.page.goto(new URL("/?settings=computer-use", tau.page.url()).href);
    await tau.button(/^Where agents work:/).click();
    await tau.choose("My screen");
    await expect.poll(() => config().kitSettings).toEqual({ "tau.computer-use/screen": "real" });
    await audit(tau, "Computer Use settings");
    await tau.page.goto(new URL("/?settings=extensions", tau.page.url()).href);
    await tau.page.getByRole("switch", { name: "Computer Use", checked: true }).click();
    await expect.poll(() => kitStatus(box, "tau.computer-use")).toBe("off");
  },
);

agentJourney(claudeCode)(
  "the real screen needs a yes for each thread, and Claude Code then works on it",
  async ({ box }) => {
    // This display stands for the user's screen. It is twice as large as a screenshot.
    const options = "-displayfd 1 -screen 0 2560x1600x24 -nolisten tcp -nolisten unix -noreset".split(" ");
    const users = box.spawn(program("Xvfb"), [`:${20_000 + (process.pid % 4000)}`, ...options]);
    await once(users.child.stdout!, "data");
    const DISPLAY = (box.env.DISPLAY = `:${users.output.stdout.trim()}`);
    switchOn(box, { screen: "real" });
    const look = use("computer_screenshot", {});
    expect(await resultOf(box, look, "--access", "read-only")).toContain("is read-only, so it cannot see or use");
    expect(await resultOf(box, look, "--access", "sandbox")).toContain("runs in the sandbox, so it cannot see or use");

    const agent = await new Puppet(box).start("Use my screen", "--runtime", "claude-code", "--access", "full");
    const call = (tool: string, input = {}) => agent.call(`mcp__tau__computer_${tool}`, input);
    const answer = async (given: string) => {
      await expect.poll(() => box.tau("inbox", "--json")).toContain("see and use your screen?");
      await box.tau("answer", agent.thread, given);
    };
    expect((await Promise.all([call("screenshot"), answer("deny")]))[0]).toContain("The user did not allow this call.");
    expect(picturesFor(agent)).toEqual([]);
    expect((await Promise.all([call("screenshot"), answer("allow")]))[0]).toContain("1280 × 800");
    expect(picturesFor(agent)).toEqual([expect.stringMatching(JPEG)]);
    box.model.on("Me too", ({ results }, reply) =>
      results.length > 0 ? reply.say("Refused.") : reply.call("computer_screenshot", {}),
    );
    expect(await resultOf(box, "Me too", "--runtime", "pi")).toContain("Another thread is using the user's screen");
    await call("launch", { command: edit("real.txt") });
    await call("click", { x: 100, y: 150 });
    expect(execFileSync("xdotool", ["getmouselocation"], { env: { ...box.env, DISPLAY } }).toString()).toContain(
      "x:200 y:300",
    );

    // Stopping ends the thread's access, and leaves the user's screen and its programs as they are.
    await box.tau("stop", agent.thread);
    const owner = peerWith(box);
    await expect.poll(async () => (await readOnce(owner, screenOf(agent.thread))).phase).toBe("closed");
    expect(box.processes("xedit -geometry")).toHaveLength(1);
  },
);
