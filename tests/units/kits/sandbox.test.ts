import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { Git } from "../../../actors/kit/git/git.ts";
import { listSecrets } from "../../../kits/access/secrets.ts";
import { startCommand } from "../../../kits/sandbox/connection.ts";
import { hide } from "../../../kits/sandbox/hiding.ts";
import { isListed } from "../../../kits/sandbox/hosts.ts";
import { watchMounts } from "../../../kits/sandbox/mount-watch.ts";
import { Placeholders } from "../../../kits/sandbox/placeholders.ts";
import { projectPathsOf } from "../../../kits/sandbox/project-paths.ts";
import { DAY_MS, prune } from "../../../kits/sandbox/pruning.ts";
import { blockedLinesIn, BlockedReports } from "../../../kits/sandbox/reports.ts";
import { runCommand } from "../../../kits/sandbox/run-command.ts";
import { filesMatching } from "../../../kits/sandbox/secret-files.ts";
import { withoutSecretVariables } from "../../../kits/sandbox/secret-variables.ts";

const ON_LINUX = process.platform === "linux";
let home: string;
beforeEach(() => void (home = realpathSync(mkdtempSync(join(tmpdir(), "tau-")))));
afterEach(() => rmSync(home, { recursive: true, force: true }));

const at = (...names: string[]) => join(home, ...names);
const env = () => ({ PATH: process.env.PATH, HOME: home });
function write(name: string, text = "x") {
  mkdirSync(dirname(at(name)), { recursive: true });
  writeFileSync(at(name), text);
  return at(name);
}
function memoryStore() {
  const values = new Map();
  return { read: async (key) => values.get(key), write: async (key, value) => void values.set(key, value) } as never;
}

describe("secret variables", () => {
  test.each([
    ["OPENAI_API_KEY", "x"],
    ["PGPASSWORD", "x"],
    ["MYSQL_PWD", "x"],
    ["MINIO_SECRETKEY", "x"],
    ["SLACK_WEBHOOK_URL", "x"],
    ["npm_config_//registry.example/:_authToken", "x"],
    ["CACHE", "redis://:word@cache.example"],
    ["REMOTE", `https://${"t".repeat(40)}@forge.example/app`],
  ])("%s is hidden", (name, value) => expect(withoutSecretVariables({ [name]: value }, [])).toEqual({}));

  test("ordinary variables stay, and so do those that the user lists", () => {
    const given = { PWD: "/a", GIT_AUTHOR_NAME: "A", KEYMAP: "us", REMOTE: "ssh://git@forge.example", NPM_TOKEN: "x" };
    expect(withoutSecretVariables({ ...given, MY_NPM_TOKEN: "x" }, ["NPM_*"])).toEqual(given);
  });

  test("Git's numbered settings stay or go together", () => {
    const settings = (value: string) => ({
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "http.extraHeader",
      GIT_CONFIG_VALUE_0: value,
    });
    expect(withoutSecretVariables(settings("Accept: text"), [])).toEqual(settings("Accept: text"));
    expect(withoutSecretVariables(settings("Authorization: Bearer x"), [])).toEqual({});
  });
});

test("a listed host matches exactly, and a wildcard matches only subdomains", () => {
  const hosts = ["a.example", "x.a.example", "b.example", "x.y.b.example", "xb.example", "a.example.other"];
  expect(hosts.filter((host) => isListed(host, ["a.example", "*.b.example"]))).toEqual(["a.example", "x.y.b.example"]);
});

describe("what was blocked", () => {
  const isProtected = (path: string) => path.startsWith("/") && !path.startsWith("/my app/");
  test.each([
    ["touch: cannot touch 'x': Read-only file system", true],
    ["cat: /home/a/.ssh/id: No such file or directory", true],
    ["/bin/bash: line 1: /etc/hosts: Permission denied", true],
    ["Error: EPERM: operation not permitted, open '/etc/hosts'", true],
    ["/bin/bash: line 1: ./run.sh: Permission denied", false],
    ["/bin/bash: line 1: /my app/run.sh: Permission denied", false],
    ["/bin/ls: cannot access '/my app/a': No such file or directory", false],
    ["git@forge.example: Permission denied (publickey).", false],
    ["/etc/hosts", false],
  ])("%s: %s", (line, isBlocked) =>
    expect(blockedLinesIn(`before\n\u001B[31m${line}\u001B[0m\n`, isProtected)).toEqual(isBlocked ? [line] : []),
  );

  test("a turn keeps each line once, up to a limit, until its thread is erased", async () => {
    const reports = new BlockedReports(memoryStore());
    for (let count = 0; count < 100; count++) reports.add("t", `line ${count >> 1}`);
    await reports.endTurn("t", 5);
    expect(await reports.at("t", 5)).toEqual(Array.from({ length: 20 }, (_, count) => `line ${count}`));
    expect([await reports.at("t", 4), await reports.at("other", 5)]).toEqual([[], []]);
    await reports.erase("t");
    expect(await reports.at("t", 5)).toEqual([]);
  });
});

test.runIf(ON_LINUX)("a secret file's folder is hidden, and the rest of it is shown again", () => {
  const secrets = [write(".tool/token"), dirname(write(".config/forge/token")), write("app/key"), at(".later/key")];
  for (const name of [".tool/settings", ".gitconfig", "letter.txt"]) write(name);
  symlinkSync("app", at("link"));
  const { hidden, visible, links } = hide(secrets, home, [at("app")]);
  expect(hidden.toSorted()).toEqual([home, at(".config/forge"), at(".tool"), at("app/key")]);
  expect(visible.toSorted()).toEqual([".config", ".gitconfig", ".tool/settings", "app"].map((name) => at(name)));
  expect(links).toEqual([[at("link"), "app"]]);
});

test.runIf(ON_LINUX).each(["app", "my [app] (1)", "a{b,c} *", "a\\b"])(
  "the secret files of a project named %s are found",
  async (name) => {
    const secrets = [".env.prod", "web/.ENV.production", "web/deep/a.pem", "web/keys"].map((file) => at(name, file));
    for (const file of [".env.prod", "web/.ENV.production", "web/deep/a.pem", "web/keys/a", ".env", ".git/HEAD"])
      write(join(name, file));
    write(".git/HEAD");
    write("other/.env.prod");
    const sources = {
      home,
      state: at("state"),
      piAgent: at("pi"),
      environments: [],
      globs: ["*.{pem,key}", "./keys/"],
    };
    expect(await filesMatching(listSecrets(sources, [at(name, "web")]).globs, env())).toEqual(secrets);
  },
);

test("a replaced file counts as a lost mount, but packed refs only once they have gained one", () => {
  const replace = (name: string, text: string) => renameSync(write("new", text), at(name));
  const findReplaced = watchMounts([write("packed-refs", "a\nb\n"), write("settings")]);
  replace("packed-refs", "b\n");
  write("settings", "edited in place");
  expect(findReplaced()).toBeUndefined();
  replace("settings", "x");
  expect(findReplaced()).toBe(at("settings"));
  replace("packed-refs", "b\nc\n");
  expect(findReplaced()).toBe(at("packed-refs"));
});

describe("placeholders", () => {
  const placeholdersIn = (store = memoryStore()) =>
    new Placeholders({ store, logged: () => (error) => expect.unreachable(String(error)) });
  const wanted = () => [
    { path: at(".claude") },
    { path: at("a.json"), isFile: true, exclude: { file: at("exclude"), pattern: "/a.json" } },
  ];
  const state = () => [readdirSync(home), readFileSync(at("exclude"), "utf8")];
  beforeEach(() => void write("exclude", "own"));

  test("stay until the last sandbox that needs them has ended", async () => {
    const placeholders = placeholdersIn();
    const [first, second] = await Promise.all([placeholders.hold(wanted()), placeholders.hold(wanted())]);
    first();
    first();
    expect(state()).toEqual([[".claude", "a.json", "exclude"], expect.stringMatching(/^own\n#.*\n\/a\.json\n$/)]);
    second();
    expect(state()).toEqual([["exclude"], "own"]);
  });

  test("are removed after a crash, apart from what the user has filled", async () => {
    const store = memoryStore();
    await placeholdersIn(store).hold([...wanted(), { path: at(".pi") }]);
    write(".claude/settings.json");
    write("a.json", "{}");
    await placeholdersIn(store).recover();
    expect(state()).toEqual([[".claude", "a.json", "exclude"], "own"]);
  });
});

test("a worktree may move its branch during a rebase, and no name of a branch opens another folder", async () => {
  const run = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.invalid", ...args], {
      cwd: home,
      env: env(),
    });
  run("init", "-q", "app");
  run("-C", "app", "commit", "--allow-empty", "-qm", "Start");
  run("-C", "app", "worktree", "add", "-q", "--detach", "../tree");
  mkdirSync(at("app/.git/refs/heads/tau"));
  symlinkSync(at("app/.git/hooks"), at("app/.git/refs/heads/tau/link"));
  const writableFor = async (branch: string) => {
    write("app/.git/worktrees/tree/rebase-merge/head-name", `${branch}\n`);
    const { writable } = await projectPathsOf(new Git(async () => env()), at("tree"));
    return writable.filter((path) => !/\/(tree|objects|lfs)$|\/logs\//.test(path));
  };
  expect(await writableFor("refs/heads/tau/a")).toEqual([at("app/.git/refs/heads/tau")]);
  for (const branch of ["detached HEAD", "refs/heads/../../hooks/a", "refs/heads/tau/link/a"])
    expect(await writableFor(branch)).toEqual([]);
});

test("temporary folders are pruned after a week and caches after a month, unless they are in use", async () => {
  const ages = { "threads/new/tmp": 6, "threads/old/tmp": 8, "threads/old/attachments": 99, "threads/live/tmp": 99 };
  const folders = Object.entries({ ...ages, "caches/new": 29, "caches/old": 31 }).map(([name, days]) => {
    const folder = dirname(write(`sandboxes/${name}/file`));
    const time = new Date(Date.now() - days * DAY_MS);
    utimesSync(folder, time, time);
    return name;
  });
  await prune(home, () => [at("sandboxes/threads/live/tmp")]);
  expect(folders.filter((name) => !existsSync(at("sandboxes", name)))).toEqual(["threads/old/tmp", "caches/old"]);
});

test("a command that the system cannot start reports why, rather than that the sandbox stopped", async () => {
  // The supervisor would take the token, which is empty here.
  await using server = createServer((socket) => runCommand(socket, {}));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  let output = "";
  const { exitCode } = startCommand(
    { key: `${server.address().port}:`, kept: [], variables: {} },
    { argv: ["/bin/sh", "-c", `: ${"x".repeat(3_000_000)}`], cwd: "/", env: {} },
    (_, bytes) => (output += bytes),
  );
  expect([await exitCode, output]).toEqual([126, expect.stringMatching(/could not be started.*E2BIG/)]);
});
