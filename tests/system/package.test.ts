import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { version } from "../../package.json" with { type: "json" };
import { TauPage } from "../support/browser.ts";
import { bash, journey } from "../support/journey.ts";
import { use } from "../support/kits.ts";
import { copySources, NPM_ENVIRONMENT } from "../support/npm.ts";
import type { Sandbox } from "../support/sandbox.ts";

async function npm(box: Sandbox, cwd: string, ...args: string[]): Promise<string> {
  const env = { ...NPM_ENVIRONMENT, PATH: `${dirname(process.execPath)}:${NPM_ENVIRONMENT.PATH}` };
  const flags = ["--no-audit", "--no-fund", "--loglevel=error"];
  const { code, stdout, stderr } = await box.spawn("npm", [...args, ...flags], { cwd, env }).ended;
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

const INSTALLS = {
  async "`npm pack`, globally"(box: Sandbox) {
    // It is built already, and other tests are using that build.
    const tarball = await npm(box, inRoot("."), "pack", "--ignore-scripts", "--pack-destination", box.root);
    const prefix = join(box.root, "my prefix");
    await npm(box, box.root, "install", "--global", "--prefix", prefix, join(box.root, tarball));
    return { modules: join(prefix, "lib/node_modules"), bin: join(prefix, "bin/tau") };
  },
  async "a Git address, into a project"(box: Sandbox) {
    const [source, project] = [join(box.root, "source"), join(box.root, "tools")];
    copySources(source);
    for (const step of [["init"], ["add", "."], ["commit", "-m", "Tau"]])
      box.git("-C", source, ...step, ...(step[0] === "add" ? [] : ["-q"]));
    box.write(join(project, "package.json"), { private: true });
    await npm(box, project, "install", `git+${pathToFileURL(source).href}`);
    return { modules: join(project, "node_modules"), bin: join(project, "node_modules/.bin/tau") };
  },
};

journey.concurrent.for(Object.entries(INSTALLS))(
  "installed from %s, Tau consists of built files without Electron, and runs a turn and kits in the CLI and the page",
  async ([, install], { box, browser, expect }) => {
    const { modules, bin } = await install(box);
    const installed = join(modules, "tau-workbench");
    expect(readdirSync(installed).filter((name) => name !== "node_modules")).toEqual([
      "LICENSE",
      "README.md",
      "dist",
      "package.json",
    ]);
    expect(globSync("dist/**/*.{ts,tsx,map}", { cwd: installed }).filter((name) => !name.endsWith(".d.ts"))).toEqual(
      [],
    );
    const packages = [modules, join(installed, "node_modules")]
      .filter(existsSync)
      .flatMap((folder) => readdirSync(folder));
    expect(packages).toContain("zod");
    expect(packages.filter((name) => /^(electron|vite)/.test(name))).toEqual([]);
    expect(readFileSync(join(installed, "dist/cli.cjs"), "utf8").slice(0, 13)).toBe('"use strict";');
    for (const file of globSync("dist/**/*.{js,cjs}", { cwd: installed }))
      expect(readFileSync(join(installed, file), "utf8").includes(inRoot(".")), file).toBe(false);

    const tau = async (...args: string[]) => {
      const { code, stdout, stderr } = await box.spawn(bin, args).ended;
      expect(code, stderr).toBe(0);
      return stdout.trim();
    };
    expect(await tau("--version")).toBe(version);
    expect(await tau("run", bash("echo from-the-package"))).toBe("The tool gave: from-the-package");
    // Access is a bundled kit.
    expect(await tau("run", "--access", "read-only", bash("true"))).toContain("This thread is read-only");
    const kit = join(box.root, "Word Counter");
    await tau("kit", "new", kit);
    const typeCheck = box.spawn(process.execPath, [inRoot("node_modules/typescript/bin/tsc"), "-p", kit]);
    expect(await typeCheck.ended).toMatchObject({ code: 0, stdout: "" });
    await tau("kit", "install", "--yes", kit);
    const page = await TauPage.open(browser, /http:\S+/.exec(await tau("web"))![0]);
    await page.composer.waitFor();
    await page.palette("Show Word counter");
    await page.says("Words counted: 0");
    await page.say(use("count_words", { text: "one two three" }));
    await page.says("Words counted: 3");
    expect(page.faults).toEqual([]);
    expect(await box.spawn(bin, ["app"], { env: { DISPLAY: ":none", BROWSER: "/bin/true" } }).ended).toMatchObject({
      stderr: expect.stringContaining("nor Electron is installed"),
      stdout: expect.stringMatching(/^Opening Tau in your browser.*http:\S+#/),
    });
  },
);
