// Worktrees of repositories as people have them, with the real git-crypt and Git LFS.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recovery } from "../../../kits/recovery/protocol.ts";
import { review } from "../../../kits/review/protocol.ts";
import { workspace } from "../../../kits/workspace/protocol.ts";
import { JobHost } from "../../simulation/job-host.ts";

const commit = (change: string) => `${change}; git add -A; git commit -qm Change`;
const update = (host: JobHost, cwd: string, method?: "rebase") =>
  host.ask(workspace, "update", { cwd, from: "base", method });
const mergeBack = async (host: JobHost, cwd: string) =>
  host.ask(workspace, "merge", { cwd, ...(await host.ask(workspace, "plan-merge", { cwd })) });

async function removeAndRestore(host: JobHost, cwd: string) {
  await host.ask(workspace, "remove", { cwd });
  expect(existsSync(cwd)).toBe(false);
  const [copy] = await host.ask(recovery, "list", {});
  return (await host.ask(recovery, "restore", { id: copy!.id })).folder;
}

/** The project has `lib`, which has `deep`, and leaves `unused` empty. The remotes are then out of reach. */
function withSubmodules() {
  const host = new JobHost();
  const add = (name: string, path = name) =>
    `git -c protocol.file.allow=always submodule add -q ${host.home}/remotes/${name} '${path}'`;
  host.sh(`git init -q remotes/deep; cd remotes/deep; ${commit("echo deep > file")}`, host.home);
  host.sh(
    `git init -q remotes/lib; cd remotes/lib; ${commit(`echo lib > file; echo .env > .gitignore; ${add("deep")}`)}`,
    host.home,
  );
  host.sh(commit(`${add("lib", "my libs/lib")}; ${add("deep", "unused")}`));
  host.sh(
    "git -c protocol.file.allow=always submodule update -q --init --recursive; git submodule deinit -q unused; rm -rf ../remotes",
  );
  return { host, sh: host.sh, lib: (cwd: string) => join(cwd, "my libs/lib") };
}

test("submodules are filled from the project's copies, and follow an update and a merge", async () => {
  const { host, sh, lib } = withSubmodules();
  const moveLib = (cwd: string, text: string) =>
    sh(commit(`(cd '${lib(cwd)}'; ${commit(`echo ${text} > file`)})`), cwd);
  moveLib(host.root, "unpushed");
  const cwd = await host.worktree();
  expect(
    sh("cat file deep/file; git remote get-url origin; ls ../../unused; git -C ../.. status --porcelain", lib(cwd)),
  ).toBe(`unpushed\ndeep\n${host.home}/remotes/lib\n`);
  moveLib(host.root, "newer");
  await update(host, cwd);
  expect(sh("cat 'my libs/lib/file'; git status --porcelain", cwd)).toBe("newer\n");
  moveLib(cwd, "mine");
  await mergeBack(host, cwd);
  expect(sh("cat 'my libs/lib/file'; git status --porcelain")).toBe("mine\n");
  expect(host.logged).toEqual([]);
});

test("removing a worktree loses nothing in its submodules, and it can be restored with them", async () => {
  const { host, sh, lib } = withSubmodules();
  const cwd = await host.worktree();
  sh("echo draft > deep/draft", lib(cwd));
  await expect(host.ask(workspace, "remove", { cwd })).rejects.toThrow("1 file has uncommitted changes");
  sh(`(cd deep; ${commit(":")}); ${commit("echo secret > .env")}`, lib(cwd));
  sh("for text in first second; do echo $text > file; git stash -q; done", lib(cwd));
  const stashes = sh("git rev-parse stash@{0} stash@{1}", lib(cwd)).trim().split("\n");
  sh(commit(":"), cwd);
  expect(await host.ask(workspace, "plan-removal", { cwd })).toMatchObject({
    saved: ["my libs/lib/.env"],
    submodules: ["my libs/lib", "my libs/lib/modules/deep"],
  });

  const restored = await removeAndRestore(host, cwd);
  expect(sh("cat .env deep/draft; git -C ../.. status --porcelain", lib(restored))).toBe("secret\ndraft\n");
  expect(sh(`git gc -q --prune=now; git show ${stashes.map((id) => `${id}:file`).join(" ")}`, lib(host.root))).toBe(
    "second\nfirst\n",
  );
  expect(sh("git status --porcelain")).toBe("");
});

test.each([
  ["git-crypt", "git-crypt init; echo 'vault filter=git-crypt diff=git-crypt' > .gitattributes", "GITCRYPT"],
  ["Git LFS", "git lfs install --skip-repo; git lfs track vault", "git-lfs"],
  ["Git LFS that only the repository has installed", "git lfs install --local; git lfs track vault", "git-lfs"],
])(
  "%s: files are readable and unchanged in a worktree, and are stored through the filter",
  async (_, setUp, stored) => {
    const host = new JobHost();
    const { sh } = host;
    sh(commit(`${setUp}; echo readable > vault; echo .env > .gitignore`));
    const cwd = await host.worktree();
    expect(sh("touch vault .env; cat vault", cwd)).toBe("readable\n");
    expect((await host.ask(workspace, "checkout", { cwd }))?.changed).toBe(0);
    expect((await host.ask(review, "working", { cwd })).unstaged).toBe("");
    sh(commit("touch mine"), cwd);
    sh(commit("echo newer > vault"));
    await update(host, cwd, "rebase");
    expect(sh("cat vault", cwd)).toBe("newer\n");
    sh(commit("echo mine > vault"), cwd);
    expect(sh("git cat-file blob HEAD:vault", cwd)).toContain(stored);
    sh(commit("echo theirs > vault"));
    expect(await update(host, cwd, "rebase")).toMatchObject({ outcome: "conflicts", files: ["vault"] });

    expect(sh("cat vault", await removeAndRestore(host, cwd))).toBe("mine\n");
    expect(sh("touch vault; git status --porcelain")).toBe("");
  },
);

test("a submodule's own git-crypt is unlocked in a worktree, and encrypts what is committed there", async () => {
  const { host, sh, lib } = withSubmodules();
  const setUp = "git-crypt init; echo 'vault filter=git-crypt diff=git-crypt' > .gitattributes; echo readable > vault";
  sh(commit(`(cd '${lib(host.root)}'; ${commit(setUp)})`));
  const cwd = await host.worktree();
  expect(sh("cat vault; git status --porcelain", lib(cwd))).toBe("readable\n");
  expect(sh(`${commit("echo mine > vault")}; git cat-file blob HEAD:vault`, lib(cwd))).toContain("GITCRYPT");
  sh(commit("touch 'my libs/lib/.env'"), cwd);
  expect(sh("cat vault", lib(await removeAndRestore(host, cwd)))).toBe("mine\n");
  expect(sh("touch vault; git status --porcelain", lib(host.root))).toBe("");
});

test("looking at a repository runs no program that its Git LFS settings name", async () => {
  const host = new JobHost();
  host.sh(commit("git lfs install --local; git lfs track vault; echo readable > vault"));
  host.write({ extension: `#!/bin/sh\ntouch ${host.home}/ran; cat\n` }, host.home, 0o755);
  host.sh(
    `git config lfs.extension.own.clean ${host.home}/extension; git config lfs.extension.own.priority 0; touch -d tomorrow vault`,
  );
  await host.ask(workspace, "checkout", { cwd: host.root });
  expect(existsSync(join(host.home, "ran"))).toBe(false);
  host.sh("git status");
  expect(existsSync(join(host.home, "ran"))).toBe(true);
});

test("a worktree of a subfolder in a sparse checkout is as sparse, through an update, a merge and its removal", async () => {
  const host = new JobHost();
  const { sh } = host;
  sh(commit("mkdir -p apps/web apps/api; touch apps/web/a apps/api/b"));
  sh(`git switch -qc other; ${commit("echo new > apps/api/b")}; git switch -q main; git sparse-checkout set apps/web`);
  const cwd = await host.worktree("t", { cwd: join(host.root, "apps/web") });
  sh(commit("echo mine > a"), cwd);
  sh("git merge -q other");
  await update(host, cwd, "rebase");
  expect(sh("ls ..; git status --porcelain; git show HEAD:apps/api/b", cwd)).toBe("web\nnew\n");
  await mergeBack(host, cwd);
  expect(sh("ls apps; cat apps/web/a")).toBe("web\nmine\n");
  const thread = host.addThread(cwd);
  await host.ask(workspace, "remove", { cwd: join(cwd, "../..") });
  expect(host.table.get(thread)?.cwd).toBe(join(host.root, "apps/web"));
});

test.each(["shop", "shop/main"])(
  "a bare repository with its worktrees beside it is a project at %s",
  async (folder) => {
    const host = new JobHost();
    const { sh } = host;
    sh(`${commit("touch a")}; git clone -q --bare . ../shop/.bare`);
    const main = join(host.home, "shop/main");
    sh("cd ../shop; echo 'gitdir: ./.bare' > .git; git worktree add -q main main");
    const project = join(host.home, folder);
    expect(await host.ask(workspace, "checkout", { cwd: project })).toMatchObject({ branch: "main", changed: 0 });
    const cwd = await host.worktree("t", { cwd: project });
    sh(commit("touch mine"), cwd);
    sh(commit("touch theirs"), main);
    await update(host, cwd, "rebase");
    await mergeBack(host, cwd);
    expect(sh("ls", main)).toBe("a\nmine\ntheirs\n");
    expect(await host.ask(workspace, "remove-merged", { cwd: project, paths: [cwd] })).toEqual({
      removed: [cwd],
      kept: [],
    });
    expect(sh("git branch --format='%(refname:short)'", main)).toBe("main\n");
  },
);
