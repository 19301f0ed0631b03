import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { makeWorktreesFolder } from "../../../actors/system/worktree-folders.ts";
import { isSecret, requestApproval, secretsFor, withoutShell } from "../../../kits/access/api.ts";
import { RULES_FILE, RuleStore } from "../../../kits/access/rule-store.ts";
import { lowerOf } from "../../../kits/agents/access.ts";
import type { ApprovalSubject } from "../../../machines/protocol/approval.ts";
import { defaultAccess, withinSandbox } from "../../../machines/protocol/default-access.ts";
import { wasDenied } from "../../../machines/protocol/denials.ts";
import { AccessLevel, stricter } from "../../../machines/protocol/prompt.ts";
import type { Answer } from "../../../machines/protocol/question.ts";

let root: string, home: string, project: string, state: string;
let globs: string[], environments: object[];
const peer = {
  ask: async (_: unknown, type: string) =>
    type === "environment"
      ? { PATH: process.env.PATH, HOME: home }
      : { home, state, piAgent: join(home, ".pi/agent"), environments, globs },
} as never;

function write(path: string, text = "x") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

beforeEach(() => {
  root = realpathSync(mkdtempSync(join(tmpdir(), "tau-rules-")));
  [home, project, state] = [join(root, "home"), join(root, "home/my [app]"), join(root, "home/.tau/state")];
  [globs, environments] = [[], []];
  vi.stubEnv("HOME", home);
  write(join(home, ".ssh/id_test"));
  write(join(project, "src/a.ts"));
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

/** Returns "covered", or else the rule that the card offered, or "no rule". */
async function request(subject: ApprovalSubject, answer: Answer = true, { thread = "one", cwd = project } = {}) {
  let shown = "covered";
  const ask = async ({ rule = "no rule" }) => ((shown = rule), answer);
  await requestApproval(peer, { thread, folders: [cwd], subject, card: { kind: "confirm", title: "" }, ask });
  return shown;
}
const run = (command: string) => ({ kind: "command", command }) as const;
const edit = (...paths: string[]) => ({ kind: "edits", paths }) as const;
const ALWAYS = { allowFor: "project" } as const;

describe("a rule for commands", () => {
  test.each([
    "git status --short",
    `"git" 'status'`,
    "git status 2>&1",
    "git status \\\n  \"a$\" '$(b)'",
    "git status 2>/dev/null && git status -s | cat\ngit status # done",
  ])("covers %j", async (command) => {
    await request(run("git status | cat"), ALWAYS);
    expect(await request(run(command))).toBe("covered");
  });

  test.each([
    "git status $(rm x)",
    "git status `rm x`",
    'git status "$(rm x)"',
    "git status <(rm x)",
    "git status > x",
    "git status >& x",
    "cat < x",
    "cat <<E\n$(rm x)\nE",
    "PATH=. git status",
    "git $WHAT",
    "git status $HOME",
    "git stat*",
    "git {status,push}",
    "git status &",
    "(git status)",
    "git() { rm x; }; git status",
    "git status 'open",
    "git status &&",
    "git status\rrm x",
    "",
    "cat ~/.ssh/id_test",
    "cat ../.ssh/id_test",
    "cd .. && cat .ssh/id_test",
    "cat ~root/x",
    "cat .env.prod*",
    "cat /proc/self/environ",
    "git show HEAD:.env.production",
    "grep -r key ~",
    'git status "$\\\n(rm x)"',
    "git status $\\\nHOME",
    "cat (x",
    "> x git status",
    "git status 2>>x",
    "git status &>x",
    "git status <<< x",
    "export PATH=.; git status",
    "git status ${x:=y} $((1))",
    "git status $'a'",
    "git status [a]",
    "git status ?",
    "rm -r '~'",
    "cd .. && git status",
    "cd src && cd ../.. && git status",
    "cd && git status",
    "cd - && git status",
    "command cd / && git status",
    "cd elsewhere && git status",
    "grep -nf../.ssh/id_test src/a.ts",
    "git diff --no-index .. src",
    "grep -R key .",
    "rg -L key",
    "diff -r . src",
  ])("is neither used nor offered for %j", async (command) => {
    symlinkSync(root, join(project, "elsewhere"));
    await request(run("git status | cat | grep x"), ALWAYS);
    expect(await request(run(command))).toBe("no rule");
  });

  test.each([
    ["git status; rm x", "the command `rm x`"],
    ["git statusx", "the command `git statusx`"],
    ["git -c alias.x=y status", "the command `git -c alias.x=y status`"],
    ["git status --output=x", "the command `git status --output=x`"],
    ["git", "the command `git`"],
    ["bash -c 'echo hi'", "the command `bash -c 'echo hi'`"],
    ["node --version", "the command `node --version`"],
    ["sudo ls | xargs rm", "the command `sudo ls` and the command `xargs rm`"],
    ["npm run build -- --watch", "commands that start with `npm run build`"],
    ["npm exec x", "the command `npm exec x`"],
  ])("is offered for what %j lacks", async (command, offered) => {
    await request(run("git status"), ALWAYS);
    expect(await request(run(command))).toBe(offered);
  });

  test.each([
    ["npm test", ["-- -t 'a name' src/a.test.ts", "--silent"], ["--script-sh=./x", "-C/tmp", "-- --import=data:,1"]],
    ["npm ci", [], ["--git=./x", "--globalconfig x", "--registry http://127.0.0.1"]],
    ["pnpm test", ["--filter app"], ["--config.script-shell=./x", "--filter=../other"]],
    ["go test", ["./... -run Parse -count=1"], ["-exec ./x", "-coverprofile=x", "-overlay x", "../other", "/other"]],
    ["cargo test", ["-p app parse::empty -- --nocapture"], ["--config x", "--target-dir x", "-Zx"]],
    ["dotnet build", ["--no-restore"], ["-p:PreBuildEvent=x", "/p:PreBuildEvent=x", "-p PreBuildEvent=x", "@options"]],
    ["docker ps", ["-a"], ["-H ssh://x"]],
    ["git branch", ["-a --format=x", "fix"], ["-D fix", "-qf main", "--del fix"]],
    ["git switch", ["-c fix"], ["-f main", "--discard-changes main", "-C main"]],
    ["git diff", ["--stat -C HEAD~2 -- src"], ["--output x", "--ext-diff"]],
    ["rg", ["-o -C 3 key"], ["--pre ./x key", "--hostname-bin=./x key"]],
  ])("that start with `%s` covers only arguments that do nothing else", async (prefix, safe, unsafe) => {
    expect(await request(run(prefix), ALWAYS)).toBe(`commands that start with \`${prefix}\``);
    for (const rest of safe) expect(await request(run(`${prefix} ${rest}`)), rest).toBe("covered");
    for (const rest of unsafe) expect(await request(run(`${prefix} ${rest}`)), rest).toMatch(/^the command `/);
  });

  test.each(["env", "command", "time -p nice", "xargs", "timeout 5"])(
    "does not cover `%s` before it",
    async (wrapper) => {
      await request(run("git status"), ALWAYS);
      expect(await request(run(`${wrapper} git status`))).toMatch(/^the command `/);
    },
  );

  test("is not remembered unless the card offered it", async () => {
    expect(await request(run("a; b; c; d; e; f"), ALWAYS)).toBe("no rule");
    expect(new RuleStore(state).list()).toEqual([]);
  });

  test("that is exact covers no further argument", async () => {
    await request(run("node --version"), ALWAYS);
    expect(await request(run("node --version"))).toBe("covered");
    expect(await request(run("node --version x.js"))).not.toBe("covered");
  });

  test("does not let a command out of the sandbox, or run in another folder", async () => {
    await request(run("ls"), ALWAYS);
    expect(await request({ kind: "outside-sandbox", command: "ls" })).toContain("outside the sandbox");
    expect(await request({ ...run("ls"), cwd: root })).toBe("no rule");
  });

  test("covers a search only if it reaches no secret", async () => {
    execFileSync("git", ["init", "-q"], { cwd: project });
    write(join(project, ".gitignore"), ".env*");
    write(join(project, ".env.production"));
    await request(run("grep x src/a.ts | rg x"), ALWAYS);
    const commands = ["rg key", "grep -r key src", "grep -r key", "grep -r src", "rg -uu key ."];
    // These name a folder, but search the whole project.
    commands.push("grep -r key --exclude-dir=src", "grep -r key --exclude-dir src", "grep -r -A 3 src");
    expect(await Promise.all(commands.map((command) => request(run(command))))).toEqual([
      "covered",
      "covered",
      ...Array(6).fill("no rule"),
    ]);
  });
});

describe("a rule for edits", () => {
  test("covers its folder alone", async () => {
    expect(await request(edit("src/a.ts"), ALWAYS)).toBe("edits under `src`");
    expect(await request(edit("src/deep/b.ts", join(project, "src/c.ts")))).toBe("covered");
    expect(await request(edit("src/a.ts", "src-old/a.ts"))).toBe("edits under `src-old`");
    expect(await request(edit("src/../a.ts"))).toBe("edits anywhere in the project");
  });

  test.each([
    ".git/hooks/pre-commit",
    "sub/.GIT/config",
    ".tau/config.json",
    ".claude/settings.json",
    ".env.production",
    "~/.bash_aliases",
    "dangling",
    "keys/authorized_keys",
    "settings/settings.json",
  ])("never covers %s", async (path) => {
    symlinkSync(".git/hooks/new", join(project, "dangling"));
    symlinkSync(join(home, ".ssh"), join(project, "keys"));
    symlinkSync("settings", join(project, ".pi"));
    await request(edit("a.ts"), ALWAYS);
    expect(await request(edit(path))).toBe("no rule");
  });
});

test("a thread's rule is its own, and a project's rule also applies in its worktrees but in no other project", async () => {
  const host = { kind: "host", name: "Example.test" } as const;
  await request(host, { allowFor: "thread" });
  expect(await request({ ...host, name: "example.test" })).toBe("covered");
  expect(await request(host, true, { thread: "two" })).toBe("connections to `example.test`");

  await request(edit("src/a.ts"), ALWAYS);
  const worktree = join(makeWorktreesFolder(project), "fix");
  mkdirSync(worktree);
  expect(await request(edit("src/b.ts"), true, { thread: "two", cwd: worktree })).toBe("covered");
  expect(await request(edit(join(project, "src/b.ts")), true, { thread: "two", cwd: worktree })).not.toBe("covered");
  expect(await request(edit("src/b.ts"), true, { thread: "two", cwd: join(root, "other") })).not.toBe("covered");

  new RuleStore(state).remove(({ thread }) => thread === undefined);
  expect(await request(edit("src/a.ts"))).not.toBe("covered");
  expect(await request(host)).toBe("covered");
});

test("a damaged file of rules allows nothing, and is not overwritten", async () => {
  write(join(state, RULES_FILE), '{ "rules": [');
  await expect(request(run("ls"), ALWAYS)).rejects.toThrow(/approval-rules.json could not be saved: line 1/);
  expect(readFileSync(join(state, RULES_FILE), "utf8")).toBe('{ "rules": [');
});

test("a denial carries the user's reason, and still shows as denied", async () => {
  const ask = async () => ({ denyWith: "Use pnpm.\nNot npm." });
  const card = { kind: "confirm", title: "" } as const;
  const text = (await requestApproval(peer, { thread: "one", folders: [project], card, ask })) ?? "";
  expect(text).toContain("Use pnpm. Not npm.");
  expect(wasDenied({ status: "failed", text })).toBe(true);
});

test("the secret list follows links, variables and the user's globs", async () => {
  globs = ["*.pem", "config/private/", "~/notes/*.txt"];
  environments = [{ CODEX_HOME: join(root, "work") }];
  symlinkSync(join(home, ".ssh"), join(project, "keys"));
  const secrets = await secretsFor(peer, [project]);
  const secret = [
    "keys/id_test",
    "keys/../.netrc",
    "~/.tau/state/host.json",
    "~/.codex/auth.json",
    "~/.claude.json",
    join(root, "work/auth.json"),
    ".hidden/deep/.env.production",
    "a/.b.pem",
    "config/private/a/b",
    "~/notes/a.txt",
  ];
  const open = ["src/a.ts", ".env.example", "~/.sshx", "~/.tau/state/attachments/a.png", "a/config/private/b"];
  expect([...secret, ...open].filter((path) => isSecret(secrets, path, project))).toEqual(secret);
});

test("the stricter of two levels allows nothing that either lacks, and a sandbox's child is sandboxed or only reads", () => {
  expect([stricter("edits", "sandbox"), stricter("default", "edits"), stricter("full", "sandbox")]).toEqual([
    "ask",
    "ask",
    "sandbox",
  ]);
  expect(new Set(AccessLevel.options.map((wanted) => lowerOf(wanted, "sandbox")))).toEqual(
    new Set(["read-only", "sandbox"]),
  );
  expect(new Set(AccessLevel.options.map((wanted) => lowerOf(wanted, "edits")))).toEqual(
    new Set(["read-only", "ask", "edits"]),
  );
});

test.each([
  ["default", "full", undefined, "pi", "default"],
  ["default", "sandbox", undefined, "pi", "sandbox"],
  ["default", "edits", undefined, "claude-code", "ask"],
  ["ask", "full", undefined, "pi", "ask"],
  ["ask", "default", undefined, "pi", "ask"],
  ["sandbox", "ask", undefined, "pi", "sandbox"],
  ["full", "read-only", undefined, "codex", "read-only"],
  ["ask", "read-only", "full", "codex", "full"],
] as const)(
  "with the host's default %s, the project file's %s and the user's %s for it, a new thread on %s has %s",
  (host, withProjectFile, chosen, runtime, access) =>
    expect(defaultAccess({ host, withProjectFile, chosen }, runtime)).toBe(access),
);

test.each([
  ["default", "default", undefined, "sandbox"],
  ["full", "full", undefined, "sandbox"],
  ["read-only", "read-only", undefined, "read-only"],
  ["ask", "ask", undefined, "ask"],
  ["edits", "edits", undefined, "edits"],
  ["full", "full", "edits", "edits"],
  ["ask", "ask", "full", "sandbox"],
  ["default", "read-only", undefined, "read-only"],
  ["default", "edits", undefined, "sandbox"],
] as const)(
  "with the host's default %s, the project file's %s and the user's %s for it, a thread that Tau starts has %s",
  (host, withProjectFile, chosen, access) => {
    for (const runtime of ["pi", "codex"])
      expect(defaultAccess(withinSandbox({ host, withProjectFile, chosen }), runtime)).toBe(access);
  },
);

test("an agent's own shell is looked through, and a program that only has its name is not", () => {
  expect(withoutShell(`/bin/bash -lc "git log --format='%h'"`)).toBe("git log --format='%h'");
  for (const text of ["./bash -c ls", "/bin/bash -c ls; rm x", '/bin/bash -c "ls $(rm x)"'])
    expect(withoutShell(text)).toBe(text);
});
