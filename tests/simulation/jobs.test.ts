// Every kind of job is crashed at each of its steps and store writes in turn, and again while it recovers.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { raceAt } from "../../kits/race/protocol.ts";
import { recovery } from "../../kits/recovery/protocol.ts";
import { review } from "../../kits/review/protocol.ts";
import { rewinding } from "../../kits/rewind/protocol.ts";
import { workspace } from "../../kits/workspace/protocol.ts";
import { readPatch } from "../../machines/kit/patch.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { JobHost } from "./job-host.ts";

const FILES =
  "seq 30 | tee a b gone; mkdir sub; echo in > sub/in; echo .env > .gitignore; git add -A; git commit -qm First";
const WORK = "sed -i s/^1$/agent/ a b; rm -r gone sub; mkdir new; echo new > new/file";
const COMMAND = "the command's id";

interface Scenario {
  readonly act: () => Promise<unknown>;
  /** What the job changes besides the project's files, index and branches. */
  readonly also?: () => unknown;
  /** The thread that is told how a job ended after a crash. */
  readonly told?: string;
}

async function rewound(host: JobHost, library?: string) {
  const thread = host.addThread(host.root, "thread");
  host.table.setAddedFolders(thread, library ? [library] : []);
  const inLibrary = library ? `cd ${library}; git mv b moved` : "";
  await host.turn(thread, host.bash(`git mv a moved; ${WORK.replace(" a ", " ")}; ${inLibrary}`));
  const { entry, stamp } = await host.ask(rewinding, "preview", { thread });
  const rewind = (id?: string) => host.ask(rewinding, "rewind", { thread, entry, stamp, include: [], keep: [] }, id);
  return { thread, rewind, also: () => host.transcript(thread).filter((line) => line.startsWith("user")) };
}

async function reverting(host: JobHost) {
  host.sh("sed -i 's/^1$/one/; s/^30$/thirty/' a");
  const [file] = readPatch((await host.ask(review, "working", { cwd: host.root })).unstaged);
  const shown = { path: "a", version: file!.version, hunk: 1 };
  return (id?: string) => host.ask(review, "revert", { cwd: host.root, shown }, id);
}

const trashState = (host: JobHost) => () => [
  host.table.get("thread")?.trashedAt === null,
  host.table.get("thread") !== undefined,
  host.sh("find sessions .tau/state/trash -type f 2>/dev/null | cut -d/ -f1 || true", host.home),
];

const SCENARIOS: Record<string, (host: JobHost) => Promise<Scenario>> = {
  async Keep(host) {
    const { id, threads: entrants } = await host.race(WORK, "echo other > other");
    host.sh("echo mine >> b");
    const kept = () => host.machine.database.all("SELECT 1 FROM kit_values WHERE value LIKE '%\"kept\":true%'").length;
    return { act: () => host.ask(raceAt(id), "keep", { entrant: 1 }, COMMAND), also: kept, told: entrants[0] };
  },
  async "Merge back"(host) {
    const cwd = await host.worktree();
    host.sh(`${WORK}; git add -A; git commit -qm Work`, cwd);
    host.sh("echo more > more; git add more; git commit -qm More; echo mine > untracked");
    const { head, onto, into } = await host.ask(workspace, "plan-merge", { cwd });
    return { act: () => host.ask(workspace, "merge", { cwd, head, onto, into }, COMMAND), told: host.addThread(cwd) };
  },
  async "Merge back into a branch that is not checked out"(host) {
    host.sh("git branch release");
    const cwd = await host.worktree("t", { base: "release" });
    host.sh(`${WORK}; git add -A; git commit -qm Work`, cwd);
    const { head, onto, into } = await host.ask(workspace, "plan-merge", { cwd });
    return { act: () => host.ask(workspace, "merge", { cwd, head, onto, into }, COMMAND), told: host.addThread(cwd) };
  },
  async "a pull that rebases"(host) {
    host.sh(`git switch -qc other; ${WORK}; git add -A; git commit -qm Work; git switch -q main; git branch -qu other`);
    host.sh("echo more > more; git add more; git commit -qm More; echo mine >> more");
    const act = () => host.ask(workspace, "update", { cwd: host.root, from: "upstream", method: "rebase" }, COMMAND);
    return { act, told: host.addThread() };
  },
  async "a switch of branch"(host) {
    host.sh(`git switch -qc other; ${WORK}; git add -A; git commit -qm Work; git switch -q main`);
    const act = () => host.ask(workspace, "switch", { cwd: host.root, branch: "other", kind: "local" }, COMMAND);
    return { act, told: host.addThread() };
  },
  async "a commit"(host) {
    host.sh(WORK);
    const plan = await host.ask(review, "commit-plan", { cwd: host.root });
    return { act: () => host.ask(review, "commit", { cwd: host.root, message: "Work", plan }, COMMAND) };
  },
  async "a rewind of two repositories"(host) {
    const library = host.repository("library", FILES);
    const { thread, rewind, also } = await rewound(host, library);
    const inLibrary = () => host.sh("ls; git --no-optional-locks status --porcelain", library);
    return { act: () => rewind(COMMAND), also: () => [also(), inLibrary()], told: thread };
  },
  async "the undo of a rewind"(host) {
    const { thread, rewind, also } = await rewound(host);
    await rewind();
    return { act: () => host.ask(rewinding, "undo", { thread, keep: [] }, COMMAND), also, told: thread };
  },
  async "the revert of a hunk"(host) {
    const revert = await reverting(host);
    return { act: () => revert(COMMAND), told: host.addThread() };
  },
  async "restoring a saved copy"(host) {
    await (
      await reverting(host)
    )();
    const [{ id }] = (await host.ask(recovery, "list", {})) as [any];
    return { act: () => host.ask(recovery, "restore", { id }, COMMAND) };
  },
  "making a worktree": async (host) => ({ act: () => host.emptyWorktree() }),
  async "removing a worktree"(host) {
    const cwd = await host.worktree();
    host.write({ ".env": "secret" }, cwd);
    const thread = host.addThread(cwd);
    const also = () => [
      host.table.get(thread)!.cwd === cwd,
      existsSync(join(cwd, ".env")),
      host.sh("cat .tau/state/recovery/*/before/.env 2>/dev/null || true", host.home),
    ];
    return { act: () => host.ask(workspace, "remove", { cwd }, COMMAND), also, told: thread };
  },
  async "moving a thread to the trash"(host) {
    host.addThread(host.root, "thread");
    const served = await host.core.directory("thread/thread");
    let core = host.core;
    // A thread in the trash has no actor, so there a repeat is refused before it could act.
    const act = async () =>
      core === host.core
        ? ((core = undefined as never), served.handlers.trash!({}, { id: COMMAND }))
        : host.table.get("thread")!.trashedAt === null && host.ask(threadAt("thread"), "trash", {}, COMMAND);
    return { act, also: trashState(host) };
  },
  async "restoring a thread"(host) {
    await host.ask(threadAt(host.addThread(host.root, "thread")), "trash", {});
    return {
      act: () => host.ask(threads, "restore", { id: "thread" }, COMMAND),
      also: trashState(host),
      told: "thread",
    };
  },
  async "deleting a thread for good"(host) {
    await host.ask(threadAt(host.addThread(host.root, "thread")), "trash", {});
    return { act: () => host.ask(threads, "purge", { id: "thread" }, COMMAND), also: trashState(host) };
  },
  async "a fork"(host) {
    const thread = host.addThread();
    const also = () => [host.table.get("fork")?.access, host.sh("find sessions -type f | wc -l", host.home)];
    return { act: () => host.ask(threadAt(thread), "fork", { into: "fork" }, COMMAND), also, told: "fork" };
  },
};

async function setUp(make: (host: JobHost) => Promise<Scenario>) {
  const host = new JobHost();
  host.sh(FILES);
  const scenario = await make(host);
  const refs = "git branch --format='%(HEAD) %(refname) %(tree)'; git worktree list | wc -l; find .git -name '*.lock'";
  const state = () =>
    [
      host.listing(),
      host.sh(`git --no-optional-locks status --porcelain; ${refs}; ls ../.tau/worktrees/*/ 2>/dev/null || true`),
      JSON.stringify(scenario.also?.()),
    ].join("\n");
  return { host, state, ...scenario };
}

describe("a crash at any point leaves the state from before or after the job, and a repeated job acts once", () => {
  test.each(Object.entries(SCENARIOS))("%s", async (_, make) => {
    const calm = await setUp(make);
    const before = calm.state();
    await calm.act();
    const after = calm.state();
    expect(after).not.toBe(before);
    await calm.host.crashCompletely();

    let resumed = 0;
    for (let fuse = 0; ; fuse++) {
      const { host, state, act, told } = await setUp(make);
      host.life.fuse = fuse;
      await host.untilCrash(act());
      if (!host.life.dead) break;
      await host.crashCompletely();
      const wasStored = host.storedJobs > 0;
      // Each later host gets one step further than the one before.
      for (let lasts = 0; host.storedJobs > 0; lasts++) {
        expect(lasts, "the job never ends").toBeLessThan(30);
        host.start(lasts);
        await host.settled();
        await host.crashCompletely();
      }
      host.start();
      const found = state();
      const details = [
        `After a crash at step ${fuse}:`,
        found,
        "Before:",
        before,
        "After:",
        after,
        "Log:",
        ...host.logged,
      ];
      expect([before, after].includes(found), details.join("\n")).toBe(true);
      const said = found === after ? "That work is now complete." : "The partial changes were undone";
      const notices = told ? host.transcript(told).filter((line) => line.includes("interrupted")) : [];
      expect(notices.map((line) => line.includes(said))).toEqual(wasStored && told ? [true] : []);
      if (wasStored) resumed++;
      await act();
      expect(state(), `after a crash at step ${fuse} and a repeat`).toBe(after);
      expect(host.logged).toEqual([]);
      await host.crashCompletely();
    }
    expect(resumed).toBeGreaterThan(1);
  });
});
