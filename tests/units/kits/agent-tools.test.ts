import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { switchOf, updateOf } from "../../../kits/agent-tools/commands.ts";
import { installsOf } from "../../../kits/agent-tools/installs.ts";
import { canUpdate } from "../../../kits/agent-tools/protocol.ts";
import { releasesOf } from "../../../kits/agent-tools/releases.ts";
import { run, versionIn } from "../../../kits/agent-tools/run.ts";
import { isPackageName, sourceOf } from "../../../kits/agent-tools/source.ts";
import { dueAt, forbiddenBy } from "../../../kits/agent-tools/survey.ts";
import { quoteArguments } from "../../../kits/agent-tools/words.ts";

const installer = { folder: "~/.local/share/tiny", args: ["update"] };
const releases = { npm: "@maker/tiny", formula: "tiny-cli", cask: "tiny", installer };
const program = { id: "tiny", label: "Tiny", command: "tiny", releases };
const MAIN = "node_modules/@maker/tiny/cli.js";

let root = "";
beforeEach(() => void (root = realpathSync(mkdtempSync(join(tmpdir(), "tau tools-")))));
afterEach(() => rmSync(root, { recursive: true }));

function file(path: string, text = ""): string {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text, { mode: 0o755 });
  return join(root, path);
}

function link(path: string, target: string): string {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(file(target), join(root, path));
  return join(root, path);
}

function commandFor(executable: string): string | undefined {
  const source = sourceOf(executable, program, root);
  return source && updateOf(source, "/bin").argv.join(" ").replaceAll(root, "~");
}

describe("detecting how a program was installed", () => {
  const npmInto = (prefix: string) => `npm install --global --prefix ~/${prefix} @maker/tiny@latest`;
  test.each([
    ["a cask", "brew/bin/tiny", "brew/Caskroom/tiny/1.0/tiny", "~/brew/bin/brew upgrade --cask tiny"],
    [
      "a formula that holds the npm package",
      "brew/Cellar/tiny-cli/1.0/libexec/bin/tiny",
      `brew/Cellar/tiny-cli/1.0/libexec/lib/${MAIN}`,
      "~/brew/bin/brew upgrade --formula tiny-cli",
    ],
    ["npm under Homebrew's prefix", "brew/bin/tiny", `brew/lib/${MAIN}`, npmInto("brew")],
    [
      "npm in Homebrew's Node",
      "brew/Cellar/node@22/22.1/bin/tiny",
      `brew/Cellar/node@22/22.1/lib/${MAIN}`,
      npmInto("brew/Cellar/node@22/22.1"),
    ],
    ["Bun", ".bun/bin/tiny", `.bun/install/global/${MAIN}`, "bun add --global --no-cache @maker/tiny@latest"],
    ["its installer", ".local/bin/tiny", ".local/share/tiny/versions/1.0", "~/.local/bin/tiny update"],
    ["a cask of another name", "brew/bin/tiny", "brew/Caskroom/tiny@beta/1.0/tiny", undefined],
    ["another formula's copy", "brew/Cellar/x/1/libexec/bin/tiny", `brew/Cellar/x/1/libexec/lib/${MAIN}`, undefined],
    ["a cask whose prefix has no brew", "other/bin/tiny", "other/Caskroom/tiny/1.0/tiny", undefined],
    ["a project's dependency", "project/node_modules/.bin/tiny", `project/${MAIN}`, undefined],
    ["that of a project named lib", "code/lib/node_modules/.bin/tiny", `code/lib/${MAIN}`, undefined],
    ["another package's dependency", "npm/bin/tiny", `npm/lib/node_modules/other/${MAIN}`, undefined],
    ["a package with a longer name", "npm/bin/tiny", "npm/lib/node_modules/@maker/tiny-fork/cli.js", undefined],
    ["mise's copy", "mise/installs/npm-tiny/1/bin/tiny", `mise/installs/npm-tiny/1/lib/${MAIN}`, undefined],
    ["a folder beside the installer's", ".local/bin/tiny", ".local/share/tiny-old/tiny", undefined],
  ])("%s", (_, path, target, expected) => {
    file("brew/bin/brew");
    file(".local/share/tiny/readme");
    expect(commandFor(link(path, target))).toBe(expected);
  });

  test("a prefix that has its own npm is updated with that npm and its Node", () => {
    const npm = file("nvm/v22/bin/npm");
    const source = sourceOf(link("nvm/v22/bin/tiny", `nvm/v22/lib/${MAIN}`), program, root)!;
    expect(updateOf(source, "/bin")).toMatchObject({ argv: { 0: npm }, env: { PATH: `${dirname(npm)}:/bin` } });
  });

  test.each([
    ["pnpm", `"$basedir/global/5/.pnpm/tiny@1.0.0/${MAIN}"`],
    ["pnpm/bin", `"$basedir_abs"/'../global/v11/1a2b/${MAIN}'`],
  ])("a pnpm shim in %s identifies a global install, and a shim in a project does not", (bin, target) => {
    expect(commandFor(file(`${bin}/tiny`, `#!/bin/sh\nexec "$basedir/node" ${target} "$@"`))).toBe(
      `pnpm add --global --config.global-dir=~/pnpm/global --config.global-bin-dir=~/${bin} @maker/tiny@latest`,
    );
    expect(commandFor(file("global/5/app/node_modules/.bin/tiny", `"$basedir/../@maker/tiny/cli.js"`))).toBeUndefined();
  });

  test("runtimes that start the same file count as one tool, and a program that a kit downloaded is left out", () => {
    const executable = link("npm/bin/tiny", `npm/lib/${MAIN}`);
    const found = installsOf([
      { id: "plain", label: "Plain", program: { id: "acp", label: "" }, executable: realpathSync(executable) },
      { id: "tiny", label: "Tiny", program, executable },
      { id: "absent", label: "Absent", program },
      { id: "managed", label: "Managed", program: { ...program, managed: "x" }, executable: file("x") },
    ]);
    expect(found).toMatchObject([{ id: "tiny", runtimes: ["plain", "tiny"], source: { kind: "npm" } }]);
  });

  test.each(["--force", "../x", "https://x/y", "a b", "github:a/b", ""])("%j is not a valid package name", (name) => {
    expect(isPackageName(name)).toBe(false);
  });
});

test("a roll-back removes npm's copy only if the switch installed it", () => {
  const verbs = () =>
    switchOf({ kind: "cask", name: "tiny", prefix: root }, { name: "@maker/tiny", prefix: root }, "").restore.map(
      ({ argv }) => argv[1],
    );
  expect(verbs()).toEqual(["uninstall", "reinstall"]);
  file(`lib/${MAIN}`);
  expect(verbs()).toEqual(["reinstall"]);
});

test("a cask's release is read from brew, even without npm, and brew's error message is kept", async () => {
  const ask = () => releasesOf({ kind: "cask", name: "tiny", prefix: root }, "@maker/tiny", { PATH: root });
  file("bin/brew", `#!/bin/sh\necho '{"formulae":[],"casks":[{"version":"1.2.3,456"}]}'`);
  expect(await ask()).toEqual({ newest: "1.2.3" });
  file("bin/brew", "#!/bin/sh\necho 'Warning: old' >&2; echo 'Error: No such cask' >&2; exit 1");
  expect(await ask()).toEqual({ problem: "brew ended with code 1. Error: No such cask" });
});

test("a command gets its arguments unchanged, and the displayed command line means the same in a shell", async () => {
  const argv = [file("say it", '#!/bin/sh\nprintf "%s|" "$@"'), "a b", "$(id)", "it's;"];
  expect((await run({ argv }, {})).stdout).toBe("a b|$(id)|it's;|");
  expect(String(execFileSync("/bin/sh", ["-c", quoteArguments(argv, root).join(" ")], { env: { HOME: root } }))).toBe(
    "a b|$(id)|it's;|",
  );
  expect((await run({ argv: [join(root, "gone")] }, {})).failure).toBe("gone could not be run (ENOENT).");
});

test.each([
  ["codex-cli 0.170.0\n", "0.170.0"],
  ["2.1.350 (Claude Code)", "2.1.350"],
  ["2026.09.28-64d2043", "2026.09.28-64d2043"],
  ["It is v1.0.0-beta.2.", "1.0.0-beta.2"],
  ["unknown", undefined],
])("the version is read from %j", (text, version) => {
  expect(versionIn(text)).toBe(version);
});

test("an install that is newer than its source's release is never downgraded", () => {
  expect(canUpdate({ source: "npm", version: "1.10.0", newest: "1.9.0" })).toBe(false);
  expect(canUpdate({ source: "npm", version: "1.9.0", newest: "1.10.0" })).toBe(true);
  expect(canUpdate({ source: "installer", version: "1.9.0" })).toBe(true);
});

test("an update check is due after six hours, or at once if the clock was set back", () => {
  expect([{}, { checkedAt: 5 }, { checkedAt: 20 }].map((known) => dueAt(known, 10))).toEqual([10, 5 + 21_600_000, 10]);
});

test.each(["TAU_OFFLINE", "TAU_NO_RUNTIME_UPDATES", "TAU_RUNTIME_UPDATE_COMMAND"])("%s forbids updates", (name) => {
  expect([forbiddenBy({ [name]: "1" }), forbiddenBy({ [name]: "" })]).toEqual([name, undefined]);
});
