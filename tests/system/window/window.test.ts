// The built main bundle, preload and page with a real host. Electron itself is the stand-in.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit } from "../../support/audit.ts";
import { desktopJourney as journey } from "../../support/desktop.ts";
import { bash } from "../../support/journey.ts";
import { hostPart, installKit, resultOf, use } from "../../support/kits.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const hostPid = async (box: Sandbox) => (await box.json<{ pid: number | null }>("status")).pid;
const threadOf = (url: string) => new URL(url).searchParams.get("thread")!;
const chord = { type: "keyDown", key: "Q", control: true, shift: true, meta: false, alt: false, isAutoRepeat: false };

journey(
  "a turn in the window survives a reload, a crash and closing the window, and the app asks before it quits",
  async ({ box, desk }) => {
    const asar = join(box.root, "no-asar");
    box.extension(
      "asar",
      `import fs from "node:fs"; export default () => fs.writeFileSync("${asar}", String(process.noAsar));`,
    );
    let tau = await desk.open();
    expect(desk.made("BrowserWindow")[0].webPreferences).toMatchObject({
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
    });
    expect(await desk.act("permission", "media")).toBe(false);
    expect(await tau.page.locator("body").getAttribute("data-profile")).toBe("desktop");
    await tau.button("Project: project").waitFor();

    // The host and Pi run as Electron in Node mode, and the agent's shell knows nothing of that.
    await tau.say(bash('echo "[$ELECTRON_RUN_AS_NODE] in $PWD"'));
    await tau.shows(`The tool gave: [] in ${box.project}`);
    await tau.settled();
    expect(readFileSync(asar, "utf8")).toBe("true");
    const { token } = JSON.parse(readFileSync(join(box.state, "host.json"), "utf8"));
    expect(await tau.page.evaluate(() => JSON.stringify(localStorage))).not.toContain(token);

    const finish = box.model.hold("Take long");
    await tau.say("Take long");
    await tau.shows("Under way.");
    const thread = threadOf(tau.page.url());
    for (const reload of [
      () => desk.act("appMenu", "View > Reload Page"),
      () => desk.act("contents", "render-process-gone", {}, { reason: "crashed" }),
    ]) {
      await Promise.all([tau.page.waitForEvent("load"), reload()]);
      await tau.shows("Under way.");
    }

    await desk.act("moved", { x: 5000, y: 0, width: 1000, height: 700 });
    await desk.act("appMenu", "View > Zoom In");
    await desk.act("close");
    await desk.gone();
    expect(await box.status(thread)).toBe("running");

    // As from the Dock, with no project: it adopts the host, and is where it was, on a screen that is there.
    const pid = await hostPid(box);
    box.spawn(desk.binary, [join(import.meta.dirname, "../../../dist/window.js")]);
    tau = await desk.shown();
    await tau.shows("Under way.");
    expect(await hostPid(box)).toBe(pid);
    expect(desk.made("BrowserWindow")[1]).toMatchObject({ x: 220, width: 1000, webPreferences: { zoomFactor: 1.1 } });

    await desk.act("appMenu", "File > Quit Tau");
    const question = tau.page.getByRole("dialog", { name: "A thread is still working" });
    await tau.focusIn(question);
    await audit(tau, "the quit question");
    await tau.press("Escape");
    await question.waitFor({ state: "detached" });

    // One press only says how. Should the hint run out before the next press arrives, that one brings it back.
    const pressQuit = () => desk.act("contents", "before-input-event", {}, chord);
    const hint = tau.page.getByText("press it again to quit");
    await Promise.all([hint.waitFor(), expect(pressQuit()).resolves.toBe(true)]);
    await hint.waitFor({ state: "detached" });
    await Promise.all([pressQuit(), pressQuit()]);
    await tau.button("Stop and quit").click({ noWaitAfter: true });
    await desk.gone();
    await expect.poll(() => box.processes()).toEqual([]);
    finish();
    expect(await box.status(thread)).toBe("interrupted");
  },
);

journey(
  "the page can use the system's menus, dialogs and notifications, and nothing else of the system",
  async ({ box, desk }) => {
    const other = join(box.home, "other");
    mkdirSync(other);
    box.write(join(box.project, "notes.txt"), "Notes\n");
    box.write(join(box.project, "dot.svg"), '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>');
    box.write(join(box.state, "window/remembered.json"), { seen: "0.0.1", bounds: "damaged" });
    await installKit(
      box,
      "native",
      {
        "host.ts": hostPart(
          `tool("pin", ({ input }) => host.peer.ask({ path: "window/board", protocol }, "pin", input)),
         tool("share", ({ input }) => host.peer.ask(api.services, "share-file", input))`,
          "const protocol = { messages: { pin: kit.repeatable('write', { text: z.string() }, z.string()) } };",
        ),
        "window.ts": hostPart(
          `api.actors.of(() => api.serve(protocol, { pin: async ({ text }) => (await clipboard.writeText(text), "Pinned") }))`,
          `import { clipboard } from "electron";
         const protocol = { messages: { pin: kit.repeatable('write', { text: z.string() }, z.string()) } };`,
        ),
        "view.tsx": `import { sidebarSections } from "tau/kit/view";
        export default [sidebarSections.of({ id: "native", View: () => <p className="native">From a kit</p> })];`,
        "styles.css": ".native { font-style: italic }",
      },
      { permissions: ["tools", "files"] },
    );
    expect(await resultOf(box, use("pin", { text: "early" }))).toContain("desktop window");

    const tau = await desk.open();
    const notes = tau.page.getByRole("dialog", { name: /^What is new in Tau/ });
    await notes.locator(".release-notes :is(p, li)").first().waitFor();
    await audit(tau, "the release notes");
    await tau.button("Done").click();
    await notes.waitFor({ state: "detached" });

    // Kits: the view comes over its own scheme, and the window part runs in the window's process.
    await expect
      .poll(() => tau.page.getByText("From a kit").evaluate((p) => getComputedStyle(p).fontStyle))
      .toBe("italic");
    expect(await resultOf(box, use("pin", { text: "From the window part" }))).toBe("Pinned");
    expect(desk.made("writeText")).toEqual(["From the window part"]);
    const styles = (await tau.page.locator("link[href*='test.native']").getAttribute("href"))!;
    const statusOf = async (url: string, headers = {}) => (await desk.act<any>("request", url, "GET", headers)).status;
    expect(await statusOf(`tau-ext://kits${new URL(styles).pathname}`)).toBe(200);
    expect(await statusOf(`tau-app://page${new URL(styles).pathname}`)).toBe(404);
    expect(await statusOf("tau-ext://kits/index.html")).toBe(404);
    const shared = await resultOf(box, use("share", { path: join(box.project, "dot.svg"), mime: "image/svg+xml" }));
    expect(await statusOf(`tau-app://page${shared}`, { range: "bytes=0-3" })).toBe(206);
    const widthOf = async (src: string) => {
      const image = Object.assign(new Image(), { src });
      await image.decode();
      return image.width;
    };
    expect(await tau.page.evaluate(widthOf, shared)).toBe(7);

    // The badge counts the inbox, so also the turn that ended before the window opened. That one sent no notification.
    await expect.poll(() => desk.made("setBadgeCount").at(-1)).toBe(3);
    await expect.poll(() => desk.made("Notification").length).toBe(2);
    await desk.act("clickNotification");
    await tau.shows(`The tool gave: ${shared}`);

    await tau.say("See [the site](https://example.invalid/a)");
    await tau.log.getByRole("link", { name: "the site" }).last().click();
    await expect.poll(() => desk.made("openExternal")).toEqual(["https://example.invalid/a"]);
    expect(await desk.act("windowOpen", "file:///notes.txt")).toBe("deny");
    expect(await desk.act("contents", "will-navigate", { url: "https://example.invalid/" })).toBe(true);
    expect(desk.made("openExternal")).toHaveLength(1);

    desk.answers.popup = () => "Pin";
    await tau.list.getByText(/^use share/).click({ button: "right" });
    await tau.list.getByText("Pinned").waitFor();
    expect(await tau.page.getByRole("menu").count()).toBe(0);

    desk.answers.showOpenDialog = () => ({ canceled: false, filePaths: [other] });
    await desk.act("appMenu", "File > Open Folder…");
    await tau.button("Project: other").waitFor();
    expect(desk.made("showOpenDialog")[0].defaultPath).toBe(box.home);

    // A notification that the system refuses is reported, and the next one is still tried.
    desk.answers.Notification = () => "Notifications are not allowed for this application";
    await box.tau("run", "Refused");
    await tau.says("The system did not show Tau's last notification.");
    expect(desk.made("flashFrame")).toEqual([true]);
    delete desk.answers.Notification;
    await box.tau("run", "Allowed");
    await expect.poll(() => desk.made("Notification").at(-1).title).toBe("Allowed");

    // A second `tau app` opens a draft in the same window.
    await desk.open([box.project]);
    await tau.button("Project: project").waitFor();
    expect(desk.made("BrowserWindow")).toHaveLength(1);

    await desk.act("appMenu", "Edit > Paste as Text");
    await expect.poll(() => desk.made("pasteAndMatchStyle")).toHaveLength(1);

    await desk.act("appMenu", "File > Settings…");
    await tau.says("This copy of Tau has no update feed.");
    await audit(tau, "Settings → Desktop");
    await tau.page.getByRole("switch", { name: "Keep running in the background" }).click();
    await expect.poll(() => existsSync(join(box.home, ".tau/config.json"))).toBe(true);
    await tau.page.getByRole("group", { name: "Keep running in the background" }).getByRole("button").waitFor();
    await tau.press("Escape");
    await tau.page.locator(".settings").waitFor({ state: "detached" });

    // Unsaved work holds a quit back until the user lets go of it.
    await tau.press("ControlOrMeta+p");
    await tau.pick("notes.txt");
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Text of notes.txt" }));
    await tau.page.keyboard.type("Mine");
    await tau.says("Not saved");
    await desk.act("quit");
    await expect.poll(() => desk.made("showMessageBoxSync")).toHaveLength(1);
    await desk.act("appMenu", "Help > Release Notes");
    await notes.waitFor();
    await desk.act("willChoose", 1);
    await desk.act("quit");
    await desk.gone();
    expect(await hostPid(box)).not.toBeNull();
    expect(JSON.parse(readFileSync(join(box.state, "window/remembered.json"), "utf8")).seen).not.toBe("0.0.1");
  },
);

journey(
  "a crashed host is restarted, one that was quit is not, and one that cannot start points to its log",
  async ({ box, desk }) => {
    const tau = await desk.open([], { STAND_IN_PLATFORM: "darwin", TAU_NO_FOCUS: "1" });
    expect(desk.made("BrowserWindow")[0].titleBarStyle).toBe("hidden");
    expect(desk.made("setActivationPolicy")).toEqual(["accessory"]);
    expect([...desk.made("show"), ...desk.made("app.focus")]).toEqual([]);
    await expect
      .poll(() => tau.page.locator(".sidebar-head").evaluate((head) => getComputedStyle(head).paddingLeft))
      .toBe("84px");

    process.kill((await hostPid(box))!, "SIGKILL");
    await tau.say("After the crash");
    await tau.shows("You said: After the crash");
    await tau.settled();

    await box.tau("quit");
    await tau.says("Tau has stopped");
    expect(await hostPid(box)).toBeNull();

    box.write(join(box.state, "host.lock"), "This is not a database, and long enough to be read as one.".repeat(9));
    await tau.button("Start Tau").click();
    await tau.says(join(box.state, "host.log"));
    await audit(tau, "a host that does not start");
    await tau.button("Show the log").click();
    await expect.poll(() => desk.made("showItemInFolder")).toEqual([join(box.state, "host.log")]);

    // A host that something else starts is followed.
    box.write(join(box.state, "host.lock"), "");
    await box.tau("threads");
    await tau.button("Start Tau").waitFor({ state: "detached" });
    await tau.say("Back again");
    await tau.shows("You said: Back again");

    // On macOS the app outlives its window, and the question is then the system's.
    box.model.hold("Take long");
    await tau.settled();
    await tau.say("Take long");
    await tau.shows("Under way.");
    await desk.act("close");
    await expect.poll(() => tau.page.isClosed()).toBe(true);
    desk.answers.showMessageBox = ({ buttons }) => ({ response: buttons.indexOf("Quit and leave it working") });
    await desk.act("quit");
    await desk.gone();
    expect((await box.json<{ status: string }[]>("threads")).map(({ status }) => status)).toEqual(["running"]);
  },
);
