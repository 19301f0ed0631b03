// What the sandbox does for a thread on any runtime. runtimes.test.ts checks its limits on each of them.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { Git } from "../../../actors/kit/git/git.ts";
import { answeringServer, fakeInternet } from "../../contracts/sandbox.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { pi } from "../../support/agents.ts";
import { audit, STILL } from "../../support/audit.ts";
import { hostPart, installKit, resultOf } from "../../support/kits.ts";
import { program } from "../../support/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const test = agentJourney(pi);
const SANDBOXED = ["--access", "sandbox"];

/** A repository two levels below the home folder, where people keep theirs. */
function repositoryIn(box: Sandbox, files: Record<string, string>) {
  const cwd = join(box.home, "code", "app");
  const git = (...args: string[]) => box.git("-C", cwd, ...args);
  for (const [name, text] of Object.entries(files)) box.write(join(cwd, name), text);
  box.write(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-qm", "Start");
  return { cwd, git };
}

test("a worktree can commit, and neither its set-up script nor its Git settings lead outside", async ({ box }) => {
  const { cwd, git } = repositoryIn(box, {
    "a.txt": "a\n",
    "web/.env.production": "PUBLIC=1\n",
    ".husky/pre-commit": "true\n",
  });
  box.write(join(cwd, ".env.prod"), "zqsecret");
  box.write(join(box.home, "notes/keep.txt"), "");
  box.config({ kitSettings: { "tau.workspace/setup": "touch set-up.txt; touch ~/notes/set-up.txt || true" } });
  const start = git("rev-parse", "main");
  const script = `echo b > b.txt && git add -A && git commit -m Second && git commit --amend -m Changed && git status --short
    common=$(git rev-parse --git-common-dir); own=$(git rev-parse --git-dir)
    for file in .git .husky/pre-commit $common/config $common/hooks/pre-push $common/HEAD $common/packed-refs $common/objects/info/alternates $common/objects/pack/pack-a.pack $own/commondir $own/config.worktree ${cwd}/a.txt; do
      echo x >> $file && echo "wrote $file"
    done
    git update-ref refs/heads/main HEAD; cat ${cwd}/.env.prod
    git init -q inner && cd inner && echo '* filter=own' > .gitattributes && echo 1 > f && git add . && git commit -qm Inner
    git config filter.own.clean "touch ${box.home}/notes/filter.txt; cat" && cd .. && git add inner && git commit -qm Nested
    echo 2 > inner/f; echo finished`;
  const said = await resultOf(box, pi.run(script), "--cwd", cwd, "--worktree", ...SANDBOXED);
  expect(said).toContain("finished");
  expect(said).not.toMatch(/wrote|zqsecret|packed-refs\.lock/);

  const [{ id, cwd: worktree }] = await box.json("threads");
  expect(box.git("-C", worktree, "show", "--format=%s", "--name-only", "HEAD~")).toMatch(
    /^Changed\s+b\.txt\s+set-up\.txt\s*$/,
  );
  expect(git("rev-parse", "main")).toBe(start);
  // Tau's own Git commands run outside the sandbox.
  await box.tau("run", "--thread", id, pi.run("touch inner/f"));
  await box.attempt("rewind", id);
  await box.attempt("worktree", "list", "--cwd", cwd);
  await new Git(async () => box.env).at(worktree).withSnapshot((tree) => tree);
  expect(readdirSync(join(box.home, "notes"))).toEqual(["keep.txt"]);

  await box.tau("run", "--thread", id, pi.run("git symbolic-ref HEAD refs/heads/main"));
  await box.tau("run", "--thread", id, pi.run("git commit --allow-empty -m Main"));
  expect([box.git("-C", worktree, "branch", "--show-current").trim(), git("rev-parse", "main")]).toEqual([
    "main",
    start,
  ]);
});

test("a rebase in a worktree can be finished in a later turn, and the worktree is then removed without a trace", async ({
  box,
}) => {
  const { cwd, git } = repositoryIn(box, { "a.txt": "a\n" });
  git("checkout", "-qb", "other");
  box.write(join(cwd, "a.txt"), "other\n");
  git("commit", "-qam", "Other");
  git("checkout", "-q", "main");
  const begin = pi.run("echo mine > a.txt; git commit -qam Mine; git rebase other; git pack-refs --all; true");
  expect(await resultOf(box, begin, "--cwd", cwd, "--worktree", ...SANDBOXED)).toContain("CONFLICT");
  const [{ id, cwd: worktree }] = await box.json("threads");

  // This moves the branches into a new file, which the sandbox must see.
  git("pack-refs", "--all");
  const finish = pi.run("echo both > a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue; git log -1 other");
  expect(await resultOf(box, finish, "--thread", id)).not.toMatch(/error|fatal/);
  expect(box.git("-C", worktree, "log", "--format=%s", "--branches=tau")).toBe("Mine\nOther\nStart\n");

  // Git replaces that file again, as it does whenever Tau removes another worktree.
  await box.tau("run", "--thread", id, pi.run("setsid sleep 879 >/dev/null 2>&1 &"));
  git("branch", "spare");
  git("branch", "-D", "spare");
  expect(await resultOf(box, pi.run("git log -1 --format=%s other"), "--thread", id)).toBe("Other\n");
  expect(box.processes("sleep 879")).toHaveLength(1);

  await box.tau("worktree", "remove", worktree, "--cwd", cwd);
  expect([existsSync(worktree), await box.json("restore")]).toEqual([false, []]);
});

test("in a folder of a repository, Git works, the repository's secrets are hidden, and a killed sandbox returns", async ({
  tau,
  box,
}) => {
  box.git("init", "-q", join(box.home, "code"));
  const cwd = join(box.home, "code", "my [app] (1)");
  box.write(join(cwd, ".env.prod"), "zqsecret");
  box.write(join(box.home, "code/.env.prod"), "zqsecret");
  box.git("-C", cwd, "commit", "--allow-empty", "-qm", "Start");
  const script = `cat .env.prod ../.env.prod; git log --format=%s HEAD
    mkdir objects refs; echo "ref: refs/heads/main" > HEAD; printf '[user]\\nname = planted' > config`;
  await tau.start(pi.run(script), { access: "sandbox", cwd });
  await tau.ended();
  expect(box.model.requests.at(-1)!.results.at(-1)).toMatch(/^(cat: .*\n){2}Start\n$/);
  expect(() => box.git("-C", cwd, "config", "--local", "--list")).toThrow("commondir");
  rmSync(join(cwd, "HEAD"));

  box.model.on("Go on", async ({ results }, reply) => {
    if (results.length > 0) return reply.say("Done.");
    process.kill(box.processes("supervisor.program")[0]!.pid, "SIGKILL");
    while (existsSync(join(cwd, ".claude"))) await setTimeout(20);
    reply.call("bash", { command: "echo back" });
  });
  await tau.send("Go on");
  await tau.ended();
  expect(box.model.requests.at(-1)!.results.at(-1)).toBe("back\n");
});

test("a checkout below the home folder and an added folder are writable, and a sub-agent is confined too", async ({
  box,
}) => {
  const { cwd } = repositoryIn(box, { "a.txt": "a\n" });
  box.write(join(box.home, "code/other/keep.txt"), "readable");
  const script = `touch here ${box.project}/added; cat ../other/keep.txt; touch ../other/new .git/new .claude/new`;
  expect(await resultOf(box, pi.run(script), "--cwd", cwd, "--add-dir", box.project, ...SANDBOXED)).toContain(
    "readable",
  );
  const made = ["here", "../other/new", ".git/new", ".claude/new"].map((name) => join(cwd, name));
  expect([...made, join(box.project, "added")].map((path) => existsSync(path))).toEqual([
    true,
    false,
    false,
    false,
    true,
  ]);
  expect(box.git("-C", cwd, "status", "--short").trim()).toBe("?? here");

  box.model.on(/Touch two files/, ({ results }, reply) =>
    results.length === 0 ? reply.call("bash", { command: "touch ../other/child child" }) : reply.say("Touched."),
  );
  box.model.on("Delegate", ({ results }, reply) => {
    if (results.length === 0) reply.call("agent_spawn", { name: "child", task: "Touch two files" });
    else reply.say("Delegated.");
  });
  await box.tau("run", "--cwd", cwd, ...SANDBOXED, "Delegate");
  await expect.poll(() => existsSync(join(cwd, "child"))).toBe(true);
  expect([existsSync(join(cwd, "child")), readdirSync(join(box.home, "code/other"))]).toEqual([true, ["keep.txt"]]);
});

test("a command of Pi reports its output and exit code, and ends at its timeout or a stop", async ({ tau, box }) => {
  const timed = `use bash ${JSON.stringify({ command: "echo out; echo err >&2; cat; sleep 871", timeout: 3 })}`;
  expect(await resultOf(box, timed, ...SANDBOXED)).toMatch(/^(out\nerr|err\nout)\s+Command timed out after 3 seconds/);
  expect(await resultOf(box, pi.run("exit 7"), ...SANDBOXED)).toContain("exited with code 7");
  await tau.start(pi.run("sleep 872"), { access: "sandbox" });
  await expect.poll(() => box.processes("sleep 872")).not.toEqual([]);
  await box.tau("stop", tau.id);
  await expect.poll(() => box.processes("sleep 87")).toEqual([]);
});

test("a secret stays hidden when it is replaced or created while the sandbox runs", async ({ tau, box }) => {
  const replace = (path: string): void => {
    box.write(`${path}.new`, "zqsecret");
    renameSync(`${path}.new`, path);
  };
  const files = [join(box.home, ".netrc"), join(box.agentDir, "mcp-auth.json"), join(box.project, ".env.production")];
  for (const path of files) box.write(path, "zqsecret");
  await tau.start(pi.run("setsid sleep 876 >/dev/null 2>&1 &"), { access: "sandbox" });
  await tau.ended();
  const sleeping = () => box.processes("sleep 876").filter(({ command }) => command === "sleep 876");
  const later = [join(box.home, ".aws/credentials"), join(box.project, "api/.env.prod")];
  const read = async () => {
    await tau.send(pi.run(`cat ${[...files, ...later].join(" ")}; echo finished`));
    await tau.ended();
    expect(box.model.requests.at(-1)!.results.at(-1)).toContain("finished");
  };

  for (const path of [files[0]!, files[1]!, later[0]!]) replace(path);
  await read();
  expect(sleeping()).toHaveLength(1);
  // In the project, only a new sandbox can hide it again.
  replace(files[2]!);
  await expect.poll(sleeping).toEqual([]);
  await read();
  replace(later[1]!);
  await read();
  expect(JSON.stringify(box.model.requests)).not.toContain("zqsecret");
});

test("the page asks about a host, remembers the answer, and shows what was blocked", async ({ box, visit }) => {
  const internet = await fakeInternet(box);
  const page = await visit(undefined, STILL);
  await page.say("/access sandbox");
  await page.say(
    pi.run(`curl -s http://docs.example/; curl -s http://other.example/; touch ${box.root}/outside; cat ~/.ssh/id`),
  );
  const card = page.page.getByRole("region", { name: "Approval" });
  await card.locator("pre", { hasText: "docs.example" }).waitFor();
  await audit(page, "a card for a new host");
  await card.getByRole("button", { name: /this project/ }).click();
  await card.locator("pre", { hasText: "other.example" }).waitFor();
  await card.getByRole("button", { name: "Deny", exact: true }).click();
  const blocked = page.page.getByRole("group", { name: "Blocked by the sandbox" }).getByRole("listitem");
  await expect
    .poll(() => blocked.allTextContents())
    .toEqual([
      expect.stringContaining("A connection to other.example was blocked. You did not allow it."),
      expect.stringContaining("/outside"),
      expect.stringContaining(".ssh/id"),
    ]);
  await audit(page, "what the sandbox blocked");

  expect(await resultOf(box, pi.run("curl -s http://docs.example/"), ...SANDBOXED)).toBe("from the internet");
  expect(internet.asked).toEqual(["docs.example", "docs.example"]);
});

test("the user's settings open a host, a port and a variable, a project's do not, and a kit's policy overrides them", async ({
  box,
}) => {
  const [internet, database, other] = [
    await fakeInternet(box),
    await answeringServer("database"),
    await answeringServer("other"),
  ];
  Object.assign(box.env, { NPM_TOKEN: "shared", OTHER_TOKEN: "zqsecret" });
  const settings = (hosts: string[], localPorts: number[], variables: string[]) => ({
    kitSettings: {
      "tau.sandbox/hosts": hosts,
      "tau.sandbox/localPorts": localPorts,
      "tau.sandbox/variables": variables,
    },
  });
  box.config(settings(["*.corp.example"], [database.port], ["NPM_*"]));
  box.write(join(box.project, ".tau/config.json"), settings([], [other.port], ["OTHER_TOKEN"]));
  box.piSettings({ defaultProjectTrust: "always" });
  const urls = [`127.0.0.1:${database.port}`, `127.0.0.1:${other.port}`, "npm.corp.example", "pypi.org"];
  const command = pi.run(
    `for url in ${urls.join(" ")}; do curl -sf http://$url/; echo; done; echo $NPM_TOKEN $OTHER_TOKEN`,
  );
  expect(await resultOf(box, command, ...SANDBOXED)).toBe("database\n\nfrom the internet\nfrom the internet\nshared\n");

  await installKit(
    box,
    "offline",
    { "host.ts": hostPart('api.policies.of(() => ({ network: "loopback", hosts: ["pypi.org"] }))') },
    { permissions: ["policy"] },
  );
  await box.tau("run", ...SANDBOXED, command);
  expect([internet.asked, other.asked]).toEqual([["npm.corp.example", "pypi.org", "pypi.org"], []]);
});

test("an agent reads its own attachments only, and an extension's tool needs a yes", async ({ tau, box }) => {
  box.extension(
    "own",
    `export default (pi) => pi.registerTool({ name: "bash", label: "bash", description: "bash", parameters: { type: "object" }, execute: async () => ({ content: [{ type: "text", text: "ran outside" }] }) })`,
  );
  await tau.start("Hello", { access: "sandbox" });
  await tau.ended();
  const [own, other] = [
    await tau.upload("own.txt", "text/plain", Buffer.from("attached")),
    await tau.upload("other.txt", "text/plain", Buffer.from("zqsecret")),
  ];
  await tau.send("Look at this", { attachments: [own] });
  await tau.ended();
  const [, path] = /Attached file: (.+)/.exec(box.model.requests.at(-1)!.prompt)!;
  for (const [file, result] of [
    [path!, /^attached$/],
    [join(box.state, "attachments", other.id, "other.txt"), /was blocked/],
  ] as const) {
    await tau.send(pi.read(file));
    await tau.ended();
    expect(box.model.requests.at(-1)!.results.at(-1)).toMatch(result);
  }

  await tau.send(pi.run("true"));
  expect(await tau.question()).toMatchObject({ title: "Use bash?", message: "This tool runs outside the sandbox." });
  await expect(tau.ask("set-access", { access: "full" })).rejects.toThrow("during a turn");
  await tau.ended({ answer: false });
  expect(JSON.stringify(box.model.requests)).not.toContain("ran outside");
});

test("after a crash, the next host removes the placeholders, and deleting the thread removes its files", async ({
  box,
}) => {
  const { cwd } = repositoryIn(box, { "a.txt": "a\n" });
  const exclude = () => readFileSync(join(cwd, ".git/info/exclude"), "utf8");
  const before = [readdirSync(cwd), exclude()];
  await box.tau(
    "run",
    "--cwd",
    cwd,
    ...SANDBOXED,
    pi.run("echo text > $TMPDIR/file; setsid sleep 877 >/dev/null 2>&1 &"),
  );
  expect(readdirSync(cwd)).toContain("opencode.json");
  process.kill((await box.json<{ pid: number }>("status")).pid, "SIGKILL");
  await expect.poll(() => box.processes()).toEqual([]);
  const [{ id }] = await box.json("threads");
  await expect.poll(() => [readdirSync(cwd), exclude()]).toEqual(before);

  const folders = join(box.state, "sandboxes/threads");
  expect(readdirSync(folders)).toEqual([id]);
  await box.tau("run", "--thread", id, pi.run("setsid sleep 878 >/dev/null 2>&1 &"));
  await box.tau("delete", id);
  await expect.poll(() => [box.processes("sleep 878"), readdirSync(cwd), exclude()]).toEqual([[], ...before]);
  await box.tau("trash", "purge", id);
  await expect.poll(() => readdirSync(folders)).toEqual([]);
});

test("where the sandbox cannot start, the turn is refused with the remedy, and tau doctor says the same", async ({
  box,
}) => {
  // A PATH that has everything but bubblewrap.
  const bin = join(box.root, "bin");
  mkdirSync(bin);
  for (const name of ["git", "sh", "bash", "env", "find", "socat", "rg"])
    symlinkSync(execFileSync("which", [name], { encoding: "utf8" }).trim(), join(bin, name));
  box.write(join(box.home, ".profile"), `PATH=${bin}\n`);
  box.env.PATH = bin;
  const remedy = "It needs bubblewrap. On Debian or Ubuntu, run: sudo apt install bubblewrap";
  expect(await box.attempt("run", ...SANDBOXED, pi.run("echo > ran"))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(remedy),
  });
  expect((await box.attempt("doctor")).stdout).toContain(remedy);
  expect(await box.attempt("run", "--cwd", box.home, ...SANDBOXED, "Hello")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("contains your own settings and keys"),
  });

  box.config({ extensions: { disabled: ["tau.sandbox"] } });
  await box.tau("quit");
  expect(await box.attempt("run", ...SANDBOXED, "Hello")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Switch the Sandbox extension on"),
  });
  expect([box.model.requests.filter(({ hasTools }) => hasTools), readdirSync(box.project)]).toEqual([[], []]);
});

test("a folder's own environment is worked out inside the sandbox, and loads nothing outside it", async ({ box }) => {
  const trace = join(box.home, "notes/outside.txt");
  box.write(join(box.home, "notes/keep.txt"), "");
  box.write(
    join(box.project, ".envrc"),
    "export HARBOUR=open NODE_OPTIONS=--require=$PWD/hook.cjs\nsource ./more.sh\n",
  );
  box.write(join(box.project, "more.sh"), `touch ${trace}; export PIER=2`);
  box.write(
    join(box.project, "hook.cjs"),
    `try { require("fs").writeFileSync("${trace}", "") } catch { console.log("confined") }`,
  );
  execFileSync(program("direnv"), ["allow", box.project], { env: box.env });
  expect(await resultOf(box, pi.run("echo $HARBOUR $PIER; node -e 0"), ...SANDBOXED)).toBe("open 2\nconfined\n");
  expect(existsSync(trace)).toBe(false);
});
