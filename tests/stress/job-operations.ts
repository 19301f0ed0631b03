// The operations that `jobs.ts` kills the host in. Each has a project of its own, and can be set up again and again.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { raceAt } from "../../kits/race/protocol.ts";
import { recovery } from "../../kits/recovery/protocol.ts";
import { review } from "../../kits/review/protocol.ts";
import { rewinding } from "../../kits/rewind/protocol.ts";
import { workspace } from "../../kits/workspace/protocol.ts";
import { readWholeThread } from "../../machines/client/link/watching.ts";
import { readPatch } from "../../machines/kit/patch.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import type { Sandbox } from "../support/sandbox.ts";

export interface Operation {
  /** Brings about the same state each time, and gives the function that starts the operation. */
  prepare: (peer: Peer) => Promise<() => Promise<unknown>>;
  state: (peer: Peer) => Promise<unknown>;
}

const FILES =
  "mkdir src old; for n in $(seq 120); do seq 30 > src/$n; done; seq 9 | tee old/in mine; echo .env > .gitignore";
const WORK = "sed -i s/^1$/agent/ src/*; rm -r old; mkdir new; seq 20000 > new/file";
const STATE = `find . -name .git -prune -o -printf '%y %m %p\\n' | sort; find . -name .git -prune -o -type f -exec cat {} + | wc -c
  git --no-optional-locks status --porcelain; git --no-optional-locks diff | sha1sum; git branch --format='%(HEAD) %(refname) %(tree)'
  git worktree list | wc -l; find .git -name '*.lock' -o -name MERGE_HEAD`;
const bash = (command: string): string => `use bash ${JSON.stringify({ command })}`;

export async function operationsIn(box: Sandbox): Promise<Record<string, Operation>> {
  box.write(join(box.home, ".gitconfig"), "[user]\nname=Test\nemail=test@example.invalid\n[gc]\nauto=0\n");
  const shellIn = (cwd: string) => (script: string) =>
    execFileSync("bash", ["-ec", script], { cwd, env: box.env, encoding: "utf8", stdio: "pipe" });
  const project = (name: string) => {
    const cwd = join(box.home, name);
    mkdirSync(cwd);
    const sh = shellIn(cwd);
    sh(`git init -qb main; ${FILES}; git add -A; git commit -qm First; git tag start`);
    const reset = (more = "") =>
      sh(`git switch -qf main; git reset -q --hard start; git clean -qfd; echo edit >> mine; ${more}`);
    return { cwd, sh, reset, state: async () => sh(STATE) };
  };
  const run = async (cwd: string, ...args: string[]) => {
    await box.tau("run", "--cwd", cwd, ...args);
    return (await box.json<{ id: string; cwd: string }[]>("threads"))[0]!;
  };

  const keep = project("keep");
  await box.tau("race", "--cwd", keep.cwd, "--model", "scripted/first", "--model", "scripted/second", bash(WORK));
  const race = raceAt((await box.json<{ id: string }[]>("race", "list"))[0]!.id);
  const keepIt = async (peer: Peer) => (keep.reset("echo edit >> src/7"), () => peer.ask(race, "keep", { entrant: 1 }));

  const merge = project("merge");
  const branch = await run(merge.cwd, "--worktree", bash(`${WORK}; git add -A; git commit -qm Work`));
  const merging = (before: string): Operation => ({
    state: merge.state,
    async prepare(peer) {
      merge.reset(before);
      const { head, onto, into } = await peer.ask(workspace, "plan-merge", { cwd: branch.cwd });
      return () => peer.ask(workspace, "merge", { cwd: branch.cwd, head, onto, into });
    },
  });

  const rewind = project("rewind");
  const { id: thread } = await run(rewind.cwd, bash(`git mv mine moved; ${WORK}`));
  const isRewound = async (peer: Peer) =>
    !(await readWholeThread(peer, thread)).items.some(({ kind }) => kind === "user");
  const rewindState = async (peer: Peer) => [rewind.sh(STATE), await isRewound(peer)];
  const undo = (peer: Peer) => peer.ask(rewinding, "undo", { thread, keep: [] });
  const rewindIt = async (peer: Peer) => {
    if (await isRewound(peer)) await undo(peer);
    const { entry, stamp } = await peer.ask(rewinding, "preview", { thread });
    return () => peer.ask(rewinding, "rewind", { thread, entry, stamp, include: [], keep: [] });
  };

  const edit = project("edit");
  edit.sh(`git switch -qc other; ${WORK}; git add -A; git commit -qm Work`);

  const trees = project("trees");
  const resident = await run(trees.cwd, "Hello");
  const worktrees = () => shellIn(box.home)("ls -d .tau/worktrees/trees-*/* 2>/dev/null || true");
  const folderOf = async (peer: Peer) => (await peer.ask(threads, "rows", { ids: [resident.id] }))[0]!.cwd;
  const clearWorktrees = async (peer: Peer) => {
    const from = await folderOf(peer);
    if (from !== trees.cwd) await peer.ask(threads, "relocate", { from, to: trees.cwd });
    trees.sh("rm -rf ../.tau/worktrees/trees-*/*; git worktree prune; git branch -qD tau/fix 2>/dev/null || true");
  };
  const makeWorktree = (peer: Peer) =>
    peer.ask(workspace, "make-folder", { thread: crypto.randomUUID(), cwd: trees.cwd, text: "Fix", choice: {} });
  let secret = "";
  const isSaved = async (peer: Peer) => {
    const [latest] = await peer.ask(recovery, "list", {});
    return latest?.wasWorktree === true && shellIn(box.state)(`cat recovery/${latest.id}/before/.env`) === secret;
  };

  const original = box.session((session) => session.turns(400, "filler ".repeat(300))).id;
  let copy = "";
  const fork = (peer: Peer) => peer.ask(threadAt(original), "fork", { into: copy });
  const trash = (peer: Peer) => peer.ask(threadAt(copy), "trash", {});
  const threadState = async (peer: Peer) => {
    const isListed = (await peer.ask(threads, "rows", { ids: [copy] })).length > 0;
    const view = isListed ? await readWholeThread(peer, copy) : undefined;
    return [
      view && [view.info.access, view.items.filter(({ kind }) => kind === "user").length],
      (await peer.ask(threads, "trashed", {})).some(({ id }) => id === copy),
      shellIn(box.home)(`find .pi .tau -name '*${copy}*' | cut -d/ -f1`),
    ];
  };
  const onCopy = (setUp: (peer: Peer) => Promise<unknown>, act: (peer: Peer) => Promise<unknown>): Operation => ({
    state: threadState,
    async prepare(peer) {
      // The last copy goes, so that the index does not grow with each round.
      if (copy && (await threadState(peer))[0]) await trash(peer);
      await peer.ask(threadAt(original), "set-access", { access: "read-only" });
      copy = crypto.randomUUID();
      await setUp(peer);
      return () => act(peer);
    },
  });
  const inTrash = (peer: Peer) => fork(peer).then(() => trash(peer));

  return {
    Keep: { prepare: keepIt, state: keep.state },
    "Merge back, fast-forward": merging(""),
    "Merge back, with a commit": merging("touch more; git add more; git commit -qm More"),
    Rewind: { prepare: rewindIt, state: rewindState },
    "Undo a rewind": {
      state: rewindState,
      async prepare(peer) {
        if (!(await isRewound(peer))) await (await rewindIt(peer))();
        return () => undo(peer);
      },
    },
    "Revert a hunk": {
      state: edit.state,
      async prepare(peer) {
        edit.reset("sed -i 's/^1$/one/; s/^30$/thirty/' src/1");
        const { unstaged } = await peer.ask(review, "working", { cwd: edit.cwd });
        const { path, version } = readPatch(unstaged).find((file) => file.path === "src/1")!;
        return () => peer.ask(review, "revert", { cwd: edit.cwd, shown: { path, version, hunk: 1 } });
      },
    },
    "Switch branch": {
      state: edit.state,
      prepare: async (peer) => (
        edit.reset(),
        () => peer.ask(workspace, "switch", { cwd: edit.cwd, branch: "other", kind: "local" })
      ),
    },
    Commit: {
      state: edit.state,
      async prepare(peer) {
        edit.reset(WORK);
        const plan = await peer.ask(review, "commit-plan", { cwd: edit.cwd });
        return () => peer.ask(review, "commit", { cwd: edit.cwd, message: "Work", plan });
      },
    },
    "Restore a saved copy": {
      state: keep.state,
      async prepare(peer) {
        await (
          await keepIt(peer)
        )();
        const { id } = (await peer.ask(recovery, "list", {}))[0]!;
        return () => peer.ask(recovery, "restore", { id });
      },
    },
    "Make a worktree": {
      prepare: async (peer) => (await clearWorktrees(peer), () => makeWorktree(peer)),
      state: async () => [
        trees.sh(STATE),
        worktrees(),
        worktrees() && shellIn(join(box.home, worktrees().trim()))("git status --porcelain; ls -A"),
      ],
    },
    "Remove a worktree": {
      async prepare(peer) {
        await clearWorktrees(peer);
        const { cwd } = await makeWorktree(peer);
        await peer.ask(workspace, "prepare-folder", { cwd });
        box.write(join(cwd, ".env"), (secret = crypto.randomUUID()));
        await peer.ask(threads, "relocate", { from: trees.cwd, to: cwd });
        return () => peer.ask(workspace, "remove", { cwd });
      },
      async state(peer) {
        const cwd = await folderOf(peer);
        return [
          trees.sh(STATE),
          worktrees(),
          cwd,
          existsSync(join(cwd, ".env")),
          shellIn(cwd)("git status --porcelain"),
          await isSaved(peer),
        ];
      },
    },
    Fork: onCopy(async () => {}, fork),
    Trash: onCopy(fork, trash),
    "Restore a thread": onCopy(inTrash, (peer) => peer.ask(threads, "restore", { id: copy })),
    "Delete permanently": onCopy(inTrash, (peer) => peer.ask(threads, "purge", { id: copy })),
  };
}
