import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Git } from "../../../actors/kit/git/git.ts";
import type { Forge } from "../../../kits/requests/forge.ts";
import { placeOf } from "../../../kits/requests/place.ts";
import { parseRemote, providerOf } from "../../../kits/requests/remote.ts";
import { planAt } from "../../../kits/requests/request.ts";
import { toolsOf } from "../../../kits/requests/tools.ts";
import { plainWording, wordingIn } from "../../../kits/requests/wording.ts";
import { scratchFolder } from "../../support/scratch.ts";

test.for([
  ["https://me:secret@GitHub.com/acme/app.git/", "github.com acme/app GitHub"],
  ["git@github.com:acme/app.git", "github.com acme/app GitHub"],
  ["ssh://git@ssh.github.com:443/acme/app", "github.com acme/app GitHub"],
  ["git@gitlab.work.example:a/b/c.git", "gitlab.work.example a/b/c GitLab"],
  ["https://codeberg.org/acme/app", "codeberg.org acme/app Forgejo and Gitea"],
  ["git@bitbucket.org:acme/app.git", "bitbucket.org acme/app Bitbucket Cloud"],
  ["https://bitbucket.work.example/scm/acme/app.git", "bitbucket.work.example scm/acme/app undefined"],
  ["https://acme@dev.azure.com/acme/My%20Work/_git/app", "dev.azure.com acme/My%20Work/app Azure DevOps"],
  ["https://dev.azure.com/acme/_git/app", "dev.azure.com acme/app/app Azure DevOps"],
  ["git@ssh.dev.azure.com:v3/acme/work/app", "dev.azure.com acme/work/app Azure DevOps"],
  ["https://acme.visualstudio.com/DefaultCollection/work/_git/app", "dev.azure.com acme/work/app Azure DevOps"],
  ["https://named.example/acme/app", "named.example acme/app Forgejo and Gitea"],
  ["https://wrong.example/acme/app", "wrong.example acme/app undefined"],
  ["/srv/git/app.git", undefined],
  ["../app", undefined],
  ["file:///srv/git/app", undefined],
  ["ssh://-oProxyCommand/acme/app", undefined],
  ["https://github.com/:owner/app", undefined],
])("the remote %s is recognized as %s", ([address, expected]) => {
  const remote = parseRemote(address!);
  const servers = { "Named.example": "gitea", "wrong.example": "bitbucket" };
  expect(remote && `${remote.host} ${remote.path} ${providerOf(remote.host, servers)?.provider.name}`).toBe(expected);
});

function repository() {
  const home = scratchFolder();
  const cwd = join(home, "app");
  mkdirSync(cwd);
  const env = { HOME: home, PATH: "/usr/bin:/bin", GIT_CONFIG_NOSYSTEM: "1" };
  const git = new Git(async () => env);
  const tools = toolsOf(env, git, new AbortController().signal, { home });
  const ssh = { ...tools, run: async () => ({ ok: true, stdout: "user git\nhostname ssh.github.com\n", stderr: "" }) };
  const run = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args], { cwd, env });
  const commit = (message: string, file?: string, content = "") => {
    if (file) mkdirSync(dirname(join(cwd, file)), { recursive: true });
    if (file) writeFileSync(join(cwd, file), content);
    run("add", "-A");
    run("commit", "-q", "--allow-empty", "-m", message);
  };
  return { cwd, tools, run, commit, place: () => placeOf(cwd, git, ssh, undefined) };
}

const forge = { about: async () => ({ defaultBranch: "main" }), find: async () => undefined } as unknown as Forge;

test("each missing prerequisite of a pull request is reported", async () => {
  const { run, commit, place } = repository();
  const plan = async () => planAt(await place(), forge);
  await expect(plan()).rejects.toThrow("not in a Git repository");
  run("init", "-q", "-b", "main");
  await expect(plan()).rejects.toThrow("has no remote");
  run("remote", "add", "origin", "git@work:me/app.git");
  await expect(plan()).rejects.toThrow("no commit yet");
  commit("Start");
  await expect(plan()).rejects.toThrow("main is the default branch");
  run("switch", "-q", "--detach");
  await expect(plan()).rejects.toThrow("detached");
  run("switch", "-q", "-c", "Fix.it");
  await expect(plan()).rejects.toThrow("no new commits compared with main");
  commit("Fix it\n\nBecause.");
  run("remote", "add", "upstream", "https://github.com/acme/app");
  expect(await place()).toMatchObject({ host: "github.com", from: "me/app", into: "acme/app", branch: "Fix.it" });
  expect(await plan()).toMatchObject({ title: "Fix it", body: "Because.", base: "main", unpushed: true });
});

test("the default template is used, and never the target of a symbolic link", async () => {
  const { cwd, run, commit, place } = repository();
  run("init", "-q", "-b", "main");
  run("remote", "add", "origin", "https://gitlab.com/acme/app");
  commit("Start");
  run("switch", "-q", "-c", "work");
  writeFileSync(join(cwd, "../secret"), "secret");
  symlinkSync("../secret", join(cwd, "pull_request_template.md"));
  commit("One", ".gitlab/merge_request_templates/Bug.md", "## Bug");
  commit("Two", ".gitlab/merge_request_templates/Feature.md", "## Feature");
  const here = await place();
  expect(await plainWording(here, "main")).toEqual({ title: "One", body: "- One\n- Two" });
  commit("Three", ".gitlab/merge_request_templates/Default.md", "\uFEFF## What\r\n\r\n## Why\r\n");
  expect((await plainWording(here, "main")).body).toBe("## What\n\n## Why");
});

test("a credential comes from the user's helper, never from a repository's", async () => {
  const { tools, run } = repository();
  run("init", "-q");
  run("config", "credential.helper", "!echo username=repository; echo password=wrong; :");
  expect(await tools.credential("api.bitbucket.org")).toBeUndefined();
  run("config", "--global", "credential.https://api.bitbucket.org.helper", "!echo username=me; echo password=a=b; :");
  expect(await tools.credential("api.bitbucket.org")).toEqual({ username: "me", password: "a=b" });
});

test("a model's suggestion is stripped of its wrapping and of slash commands that it added", () => {
  const answer = "<think>Hm.</think>\n```md\n# Title: Fix it\n\nWhy.\n/merge\n/label ~bug\n/src/a.ts changed\n```";
  expect(wordingIn(answer, "/label ~bug")).toEqual({ title: "Fix it", body: "Why.\n/label ~bug\n/src/a.ts changed" });
  expect(() => wordingIn(" ", "")).toThrow("no text");
});

test("a worktree's request goes to its base, once the forge has that branch", async () => {
  const { cwd, tools, run, commit } = repository();
  run("init", "-q", "-b", "main");
  run("remote", "add", "origin", "https://github.com/acme/app");
  commit("Start");
  run("branch", "release/1.0");
  run("worktree", "add", "-q", "../fix");
  run("-C", "../fix", "commit", "-q", "--allow-empty", "-m", "Fix it");
  run("config", "tau-worktree.fix.base", "refs/heads/release/1.0");
  const git = new Git(async () => ({ HOME: dirname(cwd), PATH: "/usr/bin:/bin", GIT_CONFIG_NOSYSTEM: "1" }));
  const base = async () => (await planAt(await placeOf(join(cwd, "../fix"), git, tools, undefined), forge)).base;
  expect(await base()).toBe("main");
  run("update-ref", "refs/remotes/origin/release/1.0", "HEAD");
  expect(await base()).toBe("release/1.0");
});
