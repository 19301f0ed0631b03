import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { draftIs } from "../../support/composing.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { BASHRC, enter, focused, openTerminal, prints } from "./shell.ts";

function withBash(box: Sandbox, rc = "") {
  box.env.SHELL = "/bin/bash";
  box.write(join(box.home, ".bashrc"), BASHRC + rc);
  box.write(join(box.home, ".profile"), `${readFileSync(join(box.home, ".profile"), "utf8")}export FROM_LOGIN=yes\n`);
}
const said = (box: Sandbox) => box.session((session) => session.user("Before").reply("Noted."));
const sleepers = (box: Sandbox, seconds: number) => expect.poll(() => box.processes(`sleep ${seconds}`).length);
const colorOf = (tau: TauPage, text: string) =>
  expect.poll(() =>
    focused(tau)
      .getByText(text, { exact: true })
      .evaluate((span) => getComputedStyle(span).color),
  );
const paste = (tau: TauPage, length: number) =>
  focused(tau)
    .locator("textarea")
    .evaluate((field, count) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "x".repeat(count));
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, length);

journey("a shell receives its keys, uses the theme, splits, and survives a reload", async ({ box, visit }) => {
  withBash(box);
  const tau = await visit(said(box).id, STILL);
  await openTerminal(tau);
  await enter(tau, String.raw`echo "$FROM_LOGIN $PWD"; printf '\e[31mred\e[0m \e[38;2;1;2;130mexact\e[0m é漢\n'`);
  await prints(tau, `yes ${box.project}`);
  await colorOf(tau, "red").toBe("rgb(178, 40, 31)");
  await colorOf(tau, "exact").toBe("rgb(1, 2, 130)");
  await tau.page.emulateMedia({ colorScheme: "dark" });
  await colorOf(tau, "red").toBe("rgb(255, 143, 134)");

  await enter(tau, "stty raw; echo reads$((1 + 1)); head -c 9 | od -An -tx1; stty sane");
  await prints(tau, "reads2");
  await tau.press("Escape", "Control+c", "Control+k", "Control+b", "Control+p", "Control+Backslash", "Tab", "Alt+j");
  await prints(tau, "1b 03 0b 02 10 1c 09 1b 6a");
  await tau.press("Control+Shift+L");
  await tau.focusIn(tau.composer);
  await tau.press("Control+`");
  await prints(tau, "1b 03");

  await tau.press("Control+Shift+H");
  await tau.page.locator(".terminal-column:nth-child(2) :focus").waitFor();
  await prints(tau, "ready>");
  await enter(tau, String.raw`seq 300; printf '\e[?1049hfull%s' screen; read; printf '\e[?1049l'`);
  await prints(tau, "fullscreen");
  await audit(tau, "two terminals");
  await tau.page.reload();
  await tau.says("fullscreen");
  await tau.press("Control+`");
  await prints(tau, "fullscreen");
  await tau.press("Enter");
  await prints(tau, /^300/);
  await expect
    .poll(async () => (await tau.press("Shift+PageUp"), focused(tau).innerText()), { interval: 10 })
    .toContain("seq 300");
  await enter(tau, "exit 3");
  await tau.says("The shell ended with code 3.");
  await tau.press("Control+Shift+X");
  await prints(tau, "1b 03");

  await tau.button("Move to the side panel").click();
  await tau.page.getByRole("tabpanel", { name: "Terminal" }).waitFor();
  await focused(tau).waitFor();
  await enter(tau, "clear; echo quoted$((6 * 7))");
  await prints(tau, "quoted42");
  await focused(tau)
    .locator(".xterm-screen")
    .dblclick({ position: { x: 12, y: 6 } });
  await tau.press("Control+Shift+A");
  await draftIs(tau, "[Terminal] ");
  await tau.focusIn(tau.composer);
  await tau.press("Alt+Enter");
  await expect
    .poll(() => tau.page.getByRole("dialog", { name: "Terminal" }).locator("pre").textContent())
    .toBe("quoted42");
  await tau.button("Remove").click();
  await draftIs(tau, " ");

  await tau.say("/terminal echo 'one!\tline'\nread answer; echo got-$answer; exit 4");
  await prints(tau, /^one!\s+line/);
  await enter(tau, "this");
  await prints(tau, "got-this");
  await prints(tau, "[Ended with code 4]");
  await prints(tau, "ready>");
});

journey(
  "two clients share one terminal size, and neither a flood of output nor a paste blocks anything",
  async ({ box, visit }) => {
    withBash(box);
    const { id } = said(box);
    const wide = await visit(id);
    await openTerminal(wide);
    const narrow = await visit(id, { viewport: { width: 900, height: 700 } });
    await openTerminal(narrow);
    const columnsFrom = async (tau: TauPage, name: string) => {
      await tau.press("Control+l");
      await enter(tau, `echo ${name}=$(stty size)=`);
      const printed = new RegExp(`${name}=\\d+ (\\d+)=`);
      for (const client of [wide, narrow]) await prints(client, printed);
      return Number(printed.exec(await focused(tau).innerText())![1]);
    };
    const few = await columnsFrom(narrow, "first");
    expect(await columnsFrom(wide, "second")).toBeGreaterThan(few + 30);
    expect(await columnsFrom(narrow, "third")).toBe(few);

    await enter(wide, String.raw`printf '\e[c'; read -sd c; read -st 0.3 -d c || echo answered-$((0 + 1))`);
    await prints(wide, "answered-1");

    // Neither an agent nor another terminal inherits the means to type here.
    const inherited = 'echo "inherited $(ls -l /proc/self/fd/ | grep -c ptmx)."';
    await narrow.say(`!${inherited}`);
    await narrow.shows("inherited 0.");
    await narrow.say(`/terminal ${inherited}`);
    await prints(narrow, "inherited 0.");
    await prints(narrow, "ready>");
    await narrow.press("Control+d");
    await prints(narrow, "answered-1");

    await enter(wide, "yes");
    await prints(narrow, /^y\s*$/);
    await narrow.composer.fill("The page still takes text");
    await wide.press("Control+c");
    await prints(wide, /^ready>\s*$/);

    await enter(
      wide,
      "stty raw -echo; echo deaf$((1 + 1)); until test -e go; do sleep 0.05; done; head -c 300000 | wc -c; stty sane",
    );
    await prints(wide, "deaf2");
    await paste(wide, 300_000);
    await paste(wide, 5_000_000);
    await wide.says("can buffer only 4 MB");
    expect(await box.status(id)).toBe("idle");
    box.write(join(box.project, "go"), "");
    await prints(wide, /^\s*300000/);
  },
);

journey("a terminal's processes end with its draft, its thread and its host", async ({ box, visit }) => {
  withBash(box);
  const host = await box.host();
  const tau = await visit();
  const leaveRunning = async (seconds: number) => {
    await openTerminal(tau);
    await enter(tau, `(setsid nohup sleep ${seconds} >/dev/null 2>&1 &); echo left-$((${seconds}))-running`);
    await prints(tau, `left-${seconds}-running`);
    await sleepers(box, seconds).toBe(1);
    await tau.press("Control+Shift+L");
    await tau.focusIn(tau.composer);
  };
  const newDraft = async () => {
    await tau.press("Control+Shift+O");
    await tau.page.locator(".terminals").waitFor({ state: "detached" });
    await tau.focusIn(tau.composer);
  };
  await leaveRunning(9001);
  await newDraft();
  await sleepers(box, 9001).toBe(0);

  await leaveRunning(9002);
  await tau.say("Hello");
  await tau.shows("You said: Hello");
  await tau.settled();
  const [thread] = await box.json<{ id: string }[]>("threads");
  await tau.press("Control+`");
  await prints(tau, "left-9002-running");
  await tau.press("Control+Shift+L");
  await tau.focusIn(tau.composer);
  await newDraft();
  await leaveRunning(9003);
  await sleepers(box, 9002).toBe(1);
  await box.tau("delete", thread!.id);
  await sleepers(box, 9002).toBe(0);

  await sleepers(box, 9003).toBe(1);
  host.child.kill("SIGKILL");
  await expect.poll(() => box.processes()).toEqual([]);
});

journey("a pi started in the terminal owns its session, with no bridge installed", async ({ box, visit }) => {
  // As version managers do, this puts its own folder first.
  withBash(box, `PATH="${inRoot("node_modules/.bin")}:$PATH"\n`);
  const { id, path } = said(box);
  const tau = await visit(id);
  await openTerminal(tau);
  await enter(tau, `pi --session '${path}'`);
  await prints(tau, "Shared with Tau");
  await enter(tau, "Typed in pi");
  await tau.shows("You said: Typed in pi");
  await tau.settled();
  await tau.say("Typed in Tau");
  await tau.shows("You said: Typed in Tau");
  await tau.press("Control+`");
  await prints(tau, "You said: Typed in Tau");
  expect(existsSync(join(box.agentDir, "extensions"))).toBe(false);

  await tau.press("Control+d");
  await prints(tau, /^ready>\s*$/);
  await box.tau("pi-bridge", "install");
  await enter(tau, `clear; pi --session '${path}'`);
  await expect.poll(() => readdirSync(join(box.agentDir, "tau-bridge")).length).toBe(2);
  await tau.say("With both bridges");
  await tau.shows("You said: With both bridges");
  await tau.press("Control+`");
  await prints(tau, "You said: With both bridges");

  await tau.press("Control+Shift+X");
  await tau.focusIn(tau.composer);
  await expect.poll(() => box.processes("pi").filter(({ command }) => command === "pi")).toEqual([]);
  await tau.say("Afterwards");
  await tau.shows("You said: Afterwards");
  expect((await box.transcript(id)).filter((line) => line.startsWith("user: "))).toHaveLength(5);
});
