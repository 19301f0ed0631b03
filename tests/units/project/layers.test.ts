import { spawnSync } from "node:child_process";
import { copyFileSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { scratchFolder } from "../../support/scratch.ts";

test.each([
  ["machines/host/a.ts", "node:fs"],
  ["machines/host/a.ts", "../../../transports/link.ts"],
  ["transports/a.ts", "../machines/host/thread.ts"],
  ["ui/shell/a.ts", "node:path"],
  ["ui/shell/a.ts", "../../../actors/host/core.ts"],
  ["ui/primitives/a.ts", "../composer/field.ts"],
  ["actors/host/a.ts", "../../../ui/hooks.ts"],
  ["actors/host/a.ts", "@earendil-works/pi-coding-agent"],
  ["actors/main/a.ts", "../../../kits/thread-rail/view.tsx"],
  ["kits/one/a.ts", "../../../ui/hooks.ts"],
  ["kits/one/a.ts", "../other/view.tsx"],
])("the linter keeps %s from importing %s", (file, imported) => {
  const folder = scratchFolder();
  copyFileSync(inRoot(".oxlintrc.json"), join(folder, ".oxlintrc.json"));
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), `export { thing } from "${imported}";\n`);
  expect(
    spawnSync(process.execPath, [inRoot("node_modules/.bin/oxlint"), "-f", "unix"], { cwd: folder, encoding: "utf8" })
      .stdout,
  ).toContain("no-restricted-imports");
});

test("no file of core contains the id of a bundled kit", () => {
  const read = (path: string) => readFileSync(inRoot(path), "utf8");
  const find = (pattern: string) => globSync(pattern, { cwd: inRoot(".") });
  const ids: string[] = find("kits/*/tau-extension.json").map((path) => JSON.parse(read(path)).id);
  const core = find("{actors,machines,transports,ui}/**/*.{ts,tsx,css,html}");
  const anyId = new RegExp(`(${ids.map((id) => id.replace(".", "\\.")).join("|")})(?![\\w-])`, "g");

  expect(read("kits/race/protocol.ts").match(anyId)).toEqual(["tau.race"]);
  expect(core.length).toBeGreaterThan(100);
  expect(core.flatMap((path) => (read(path).match(anyId) ?? []).map((id) => `${path}: ${id}`))).toEqual([]);
});
