import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { TauPage } from "../support/browser.ts";
import { journey } from "../support/journey.ts";
import { copySources, NPM_ENVIRONMENT } from "../support/npm.ts";

function edit(path: string, from: string, to: string): void {
  writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
}

journey(
  "in a fresh clone, with the system's Node, `npm start`, `npm run demo` and `npm run dev` each run Tau, and /reload applies an edit",
  async ({ box, browser }) => {
    const clone = join(box.root, "clone");
    copySources(clone);
    const npm = async (script: string, env = {}) => {
      const started = box.spawn("npm", ["run", script], { cwd: clone, env: { ...NPM_ENVIRONMENT, ...env } });
      await expect
        .poll(() => started.output.stdout + started.output.stderr, { timeout: 500_000 })
        .toMatch(/http:\S+#\S+\n|npm error/);
      const link = /http:\S+#\S+/.exec(started.output.stdout)?.[0];
      expect(link, started.output.stderr).toBeDefined();
      return { ...started, tau: await TauPage.open(browser, link!) };
    };
    box.session((session) => session.turns(1));

    const started = await npm("start");
    await expect.poll(() => started.output.stderr).toContain("Press Ctrl+C to stop Tau.");
    expect(started.output.stderr).not.toContain("EBADENGINE");
    await started.tau.says("What should project do next?");
    await started.tau.say('use bash {"command":"env | grep -c ^npm_; true"}');
    await started.tau.shows("The tool gave: 0");
    await started.tau.settled();

    // With a display too, since a fresh clone has no Electron binary.
    const onDesktop = await npm("start", { DISPLAY: ":none", BROWSER: "/bin/true" });
    await expect.poll(() => onDesktop.output.stderr).toContain("`npx install-electron` fetches it");
    await onDesktop.tau.composer.waitFor();
    await expect.poll(() => onDesktop.output.stderr).toContain("To stop it, run `npm run tau -- quit`.");
    await onDesktop.tau.page.close();

    // /reload builds the checkout. A change to the page reloads that, and one to the host waits for the running turn.
    const hostToken = async () => JSON.parse(readFileSync(join(box.state, "host.json"), "utf8")).token;
    const [release, before] = [box.model.hold("Keep going"), await hostToken()];
    await started.tau.say("Keep going");
    await started.tau.shows("Under way.");
    edit(join(clone, "ui/composer/composer.tsx"), "Queue a follow-up, or steer", "Queue a follow-up, or nudge");
    edit(join(clone, "kits/access/host.ts"), "This thread is read-only", "This thread may only look");
    await started.tau.say("/reload");
    await started.tau.page.getByPlaceholder("Queue a follow-up, or nudge").waitFor({ timeout: 120_000 });
    expect(await hostToken()).toBe(before);
    release();
    await started.tau.shows("All done.");
    await expect.poll(hostToken).not.toBe(before);
    // A change of access is refused until the page has reconnected.
    const restrict = async () => {
      await started.tau.palette("Set access", "Read-only");
      await started.tau.button("Access: Read-only").waitFor({ timeout: 3000 });
    };
    await vi.waitFor(restrict, { timeout: 60_000 });
    await started.tau.say('use bash {"command":"true"}');
    await started.tau.shows("This thread may only look");
    edit(join(clone, "ui/format.ts"), "export const", "export const const");
    await started.tau.say("/reload");
    await started.tau.page.getByText("Tau's source did not build.").first().waitFor({ timeout: 120_000 });
    edit(join(clone, "ui/format.ts"), "export const const", "export const");

    const demo = await npm("demo");
    await demo.tau.button(/Scripted demo \(not a real model\)/).waitFor();
    await demo.tau.say("Why is the total wrong?");
    await demo.tau.shows("The test passes.");
    for (const { pid } of box.processes(".scripts/demo.ts")) process.kill(pid, "SIGINT");
    await demo.tau.says("Tau is not running");

    const dev = await npm("dev");
    await dev.tau.says("What should project do next?");
    await dev.tau.page.evaluate(() => Reflect.set(window, "notReloaded", true));
    edit(join(clone, "ui/shell/sidebar.tsx"), ">Tau<", ">Hot<");
    await dev.tau.says("Hot");
    expect(await dev.tau.page.evaluate(() => Reflect.get(window, "notReloaded"))).toBe(true);
  },
);
