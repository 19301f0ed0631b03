import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { userEnvironment } from "../../.scripts/user-environment.ts";
import { TauPage } from "../support/browser.ts";
import { journey } from "../support/journey.ts";

function edit(path: string, from: string, to: string): void {
  writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
}

journey(
  "in a fresh clone, on the machine's own Node, `npm start`, `npm run demo` and `npm run dev` each run Tau, with a kit added",
  async ({ box, browser }) => {
    const clone = join(box.root, "clone");
    for (const file of execFileSync("git", ["ls-files", "-z"], { cwd: inRoot("."), encoding: "utf8" }).split("\0")) {
      if (file && existsSync(inRoot(file))) cpSync(inRoot(file), join(clone, file));
    }
    const kit = join(clone, "kits/sample");
    cpSync(inRoot("tests/system/sample-kit"), kit, { recursive: true });
    edit(join(kit, "view.tsx"), "PROJECT_PATH", box.project);
    // npm alone keeps its own set-up, so that it finds its registry and its cache.
    const { PATH, NODE_EXTRA_CA_CERTS } = userEnvironment();
    const { npm_config_cache, npm_config_userconfig } = process.env;
    const npm = async (script: string) => {
      const started = box.spawn("npm", ["run", script], {
        cwd: clone,
        env: { PATH, NODE_EXTRA_CA_CERTS, npm_config_cache, npm_config_userconfig },
      });
      await expect
        .poll(() => started.output.stdout + started.output.stderr, { timeout: 500_000 })
        .toMatch(/http:\S+#\S+\n|npm error/);
      const link = /http:\S+#\S+/.exec(started.output.stdout)?.[0];
      expect(link, started.output.stderr).toBeDefined();
      return { ...started, tau: await TauPage.open(browser, link!) };
    };
    box.session((session) => session.turns(1));

    const started = await npm("start");
    await started.tau.says("What should project do next?");
    await started.tau.says("Pill from the kit");
    await started.tau.says("Inline from the kit");
    const mark = started.tau.button("Project: project").locator("img");
    await expect.poll(() => mark.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(16);
    await started.tau.say('use bash {"command":"env | grep -c ^npm_; true"}');
    await started.tau.shows("The tool gave: 0");
    await started.tau.settled();
    await started.tau.shows("Card for 1 command");
    await started.tau.say("Look at @notes.md first");
    await started.tau.log.getByText("@notes.md", { exact: true }).first().click();
    await started.tau.says("The kit opens notes.md");

    const demo = await npm("demo");
    await demo.tau.button(/Scripted demo \(not a real model\)/).waitFor();
    await demo.tau.say("Why is the total wrong?");
    await demo.tau.shows("The test passes.");
    for (const { pid } of box.processes(".scripts/demo.ts")) process.kill(pid, "SIGINT");
    await demo.tau.says("The host is away");

    const dev = await npm("dev");
    await dev.tau.says("What should project do next?");
    await dev.tau.page.evaluate(() => Reflect.set(window, "notReloaded", true));
    edit(join(clone, "ui/shell/sidebar.tsx"), ">Tau<", ">Hot<");
    await dev.tau.says("Hot");
    expect(await dev.tau.page.evaluate(() => Reflect.get(window, "notReloaded"))).toBe(true);
  },
);
