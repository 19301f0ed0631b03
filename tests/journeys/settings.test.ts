import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import type { TauPage } from "../support/browser.ts";
import { bash, journey } from "../support/journey.ts";

const row = ({ page }: TauPage, name: string) => page.getByRole("group", { name, exact: true });
const originOf = (tau: TauPage, name: string) =>
  expect.poll(async () => (await row(tau, name).locator(".setting-origin").allTextContents()).join());
const jsonIn = (path: string) => expect.poll(() => JSON.parse(readFileSync(path, "utf8")));

/** From anywhere in Settings, by its search. */
async function goTo(tau: TauPage, label: string) {
  const search = tau.page.getByRole("combobox", { name: "Search settings" });
  await tau.tabTo(search, "Shift+Tab");
  await tau.press("ControlOrMeta+a");
  await tau.page.keyboard.type(label);
  await tau.page.getByRole("option", { selected: true }).filter({ hasText: label }).waitFor();
  await tau.press("Enter");
}

async function enter(tau: TauPage, label: string, text: string) {
  await goTo(tau, label);
  await tau.focusIn(row(tau, label));
  await tau.press("ControlOrMeta+a");
  await tau.page.keyboard.type(text);
  await tau.press("Enter");
}

async function select(tau: TauPage, button: RegExp, option: string, key = "Tab") {
  await tau.tabTo(tau.button(button), key);
  await tau.press("Enter");
  await tau.focusIn(tau.page.getByRole("menu"));
  await tau.tabTo(tau.page.getByRole("menuitemradio", { name: new RegExp(`^${option}`) }), "ArrowDown");
  await tau.press("Enter");
}

journey(
  "by keyboard: a setting is set on the host, overridden in a project and reset, and Pi's settings go to Pi's files",
  async ({ box, visit }) => {
    const [hosts, projects] = [box.home, box.project].map((folder) => join(folder, ".tau/config.json")) as [
      string,
      string,
    ];
    const idle = "Minutes before an idle agent stops";
    const tau = await visit(undefined, STILL);
    await tau.composer.fill("A draft");
    await tau.press("ControlOrMeta+,");
    await tau.page.getByRole("heading", { name: "Settings" }).waitFor();
    await row(tau, idle).waitFor();
    await originOf(tau, idle).toBe("");
    await enter(tau, idle, "soon");
    await tau.says("Not saved: threads.idleMinutes must be a number from 0 to 10000.");
    await enter(tau, idle, "25");
    await originOf(tau, idle).toBe("Modified");
    await jsonIn(hosts).toEqual({ threads: { idleMinutes: 25 } });

    await select(tau, /^Settings for:/, "project", "Shift+Tab");
    await originOf(tau, "Threads running at once").toBe("Same for all projects");
    await tau.tabTo(row(tau, idle).getByRole("button", { name: "Override" }));
    await tau.press("Enter");
    await originOf(tau, idle).toBe("This project");
    await jsonIn(projects).toEqual({ threads: { idleMinutes: 25 } });
    await audit(tau, "a project's level");
    await tau.tabTo(row(tau, idle).getByRole("button", { name: "Reset" }), "Shift+Tab");
    await tau.press("Enter");
    await originOf(tau, idle).toBe("");
    await jsonIn(projects).toEqual({});

    // A program that a project names waits for trust.
    await enter(tau, "Command prefix", "export GREETING=from-the-project");
    await originOf(tau, "Command prefix").toBe("Applies once you trust the project");
    await jsonIn(join(box.project, ".pi/settings.json")).toEqual({
      shellCommandPrefix: "export GREETING=from-the-project",
    });
    await select(tau, /^Project trust:/, "Trusted", "Shift+Tab");
    await originOf(tau, "Command prefix").toBe("This project");
    await select(tau, /^Settings for:/, "All projects", "Shift+Tab");
    await originOf(tau, "Command prefix").toBe("Overridden in project");
    await enter(tau, "Retries", "7");
    await jsonIn(join(box.agentDir, "settings.json")).toMatchObject({
      defaultModel: "first",
      retry: { enabled: false, maxRetries: 7 },
    });

    // The browser's Back saves a field that is being edited.
    await tau.press("ControlOrMeta+a", "9");
    await tau.page.goBack();
    await jsonIn(join(box.agentDir, "settings.json")).toMatchObject({ retry: { maxRetries: 9 } });
    await tau.focusIn(tau.composer);
    expect(await tau.composer.inputValue()).toBe("A draft");
    await tau.say(bash("echo $GREETING"));
    await expect.poll(() => JSON.stringify(box.model.requests.at(-1)?.messages.at(-1))).toContain("from-the-project");
  },
);

journey(
  "a config edit on disk applies at once, and a broken file is reported with its line and not written to",
  async ({ box, visit }) => {
    const tau = await visit();
    // Its going tells later that the host has read the file.
    await tau.button("Files").waitFor();
    // Neither the file nor its folder is there yet.
    box.write(join(box.project, ".tau/config.json"), { threads: { maxRunning: 1 } });
    await tau.says("threads.maxRunning applies to all projects");
    box.write(join(box.project, ".tau/config.json"), "{}");
    box.config('\uFEFF{\r\n  // Not today\r\n  "extensions": { "disabled": ["tau.files"], },\r\n}');
    await tau.button("Files").waitFor({ state: "detached" });

    const broken = '{\n  "extensions": {\n    "disabled" []\n}';
    box.config(broken);
    await tau.says("~/.tau/config.json cannot be read");
    await tau.says("line 3: colon expected");
    expect((await box.attempt("doctor")).stdout).toContain("config.json: line 3: colon expected");
    await tau.button("Settings").click();
    await tau.button("Extensions").click();
    const files = tau.page.getByRole("switch", { name: "Files" });
    await expect.poll(async () => [await files.isChecked(), await files.isDisabled()]).toEqual([false, true]);
    await tau.press("Escape");
    await tau.press("ControlOrMeta+Shift+M");
    await tau.page.getByRole("option", { name: /First/ }).waitFor();
    await tau.press("Alt+Enter");
    await tau.says(/Not saved, and .* is unchanged: line 3/);
    await tau.press("Escape");
    expect(readFileSync(join(box.home, ".tau/config.json"), "utf8")).toBe(broken);

    box.config({ extensions: { watch: false } });
    await tau.button("Files").waitFor();
    box.config({ extensions: { watch: false, disabled: ["tau.files"] } });
    await tau.say("Hello");
    await tau.shows("Hello");
    await tau.settled();
    expect(await tau.button("Files").count()).toBe(1);
    await tau.say("/reload");
    await tau.button("Files").waitFor({ state: "detached" });
  },
);

journey(
  "by keyboard: every Settings page opens and passes axe, and the Inspector says why a thread waits",
  async ({ box, visit }) => {
    box.config({ threads: { maxRunning: 1 } });
    const release = box.model.hold("Keep the slot");
    await box.send("Keep the slot");
    const waiting = await box.send("Waiting thread\nwith the password swordfish-42");
    const tau = await visit(waiting, STILL);
    await tau.button("Stop").waitFor();
    await tau.palette("Inspect this thread");
    const actor = tau.page.getByRole("region", { name: "Actor" });
    await actor.getByText("Waiting for another turn to end").waitFor();
    const current = () => actor.locator("[aria-current] > strong").allTextContents();
    expect(await current()).toEqual([
      "open",
      "work",
      "starting",
      "waitingForSlot",
      "slot",
      "wanted",
      "inLine",
      "hooks",
      "notBegun",
    ]);
    const tree = await tau.page.getByRole("treeitem").allTextContents();
    const thread = tree.findIndex((row) => row.startsWith("Waiting thread"));
    expect(tree.slice(thread + 1, thread + 4).map((row) => /^(backend|lifecycle|turn)/.exec(row)?.[0])).toEqual([
      "backend",
      "lifecycle",
      "turn",
    ]);
    await audit(tau, "Inspector");

    box.config({ threads: { maxRunning: 2 } });
    await expect.poll(current).toEqual(["resting", "idle"]);
    await actor
      .getByRole("listitem")
      .filter({ hasText: /^\d.*turn-ended/ })
      .waitFor();
    await tau.tabTo(tau.page.getByRole("treeitem", { selected: true }));
    await tau.press("ArrowDown");
    await actor
      .getByRole("listitem")
      .filter({ hasText: /^[\d:]+run / })
      .waitFor();
    expect(await actor.textContent()).not.toContain("swordfish");
    await tau.tabTo(tau.page.getByRole("treeitem", { name: /^connection/ }), "ArrowDown");
    await expect.poll(current).toContain("online");
    release();

    await tau.press("/");
    await tau.focusIn(tau.page.getByRole("combobox", { name: "Search settings" }));
    const titles = await tau.page.locator(".settings-list button").allTextContents();
    expect(titles).toEqual(expect.arrayContaining(["General", "Models", "Keybindings", "Extensions", "About"]));
    for (const title of [...titles.slice(1), "General"]) {
      await tau.press("ArrowDown");
      await tau.page.getByRole("heading", { name: title, level: 2 }).waitFor();
      await tau.page.locator(".settings-page h3").first().waitFor();
      await tau.page.locator(".settings .skeleton").first().waitFor({ state: "detached" });
      await audit(tau, title);
    }
    // The ids of pages that were merged into others still work as links.
    for (const [id, page, section] of [
      ["runtimes", "Providers", "Agents"],
      ["packages", "Extensions", "Install an extension"],
      ["model-catalog", "Models", "Model catalog"],
      ["appearance", "General", "Appearance"],
      ["agents", "General", "Sub-agents"],
      ["review", "Workspace", "Pull requests"],
      ["pi", "Providers", "Context"],
    ]) {
      await tau.page.goto(new URL(`/?settings=${id}`, tau.page.url()).href);
      await tau.page.getByRole("heading", { name: section, level: 3, exact: true }).waitFor();
      expect(await tau.page.locator(".settings-list [aria-current]").textContent()).toBe(page);
    }
    await tau.button("Back to Providers").click();
    await tau.button(/^Pi settings/).click();
    await tau.page.getByRole("heading", { name: "Pi settings", level: 2 }).waitFor();
    await goTo(tau, "Files");
    await tau.says("Features");
    await tau.page.reload();
    await tau.says("Features");
    await tau.tabTo(tau.page.getByRole("switch", { name: "Files" }));
    await tau.press("Space");
    await tau.says("Turn it on to see its features.");

    const served = async (name: string) => (await tau.page.request.get(new URL(name, tau.page.url()).href)).json();
    expect((await served("/config.schema.json")).properties.threads.properties.maxRunning).toMatchObject({
      type: "integer",
      minimum: 1,
    });
    const licensed = (await served("/third-party-licenses.json")).map(({ name }: { name: string }) => name);
    expect(licensed).toEqual(
      expect.arrayContaining([
        "react",
        "ws",
        "@shikijs/core",
        "@fontsource-variable/figtree",
        "@lobehub/icons-static-svg",
      ]),
    );
  },
);
