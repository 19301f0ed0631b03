// The job simulation for a landing, which is several jobs: a commit, a scratch worktree, its removal, and the advance.
// Unlike the jobs in simulation/jobs.test.ts, it goes on by itself after a crash.
import { expect, test } from "vitest";
import { landings } from "../../../kits/landing/protocol.ts";
import { JobHost } from "../../simulation/job-host.ts";
import { landingsOver } from "../../simulation/landings.ts";

const STATE = `git log --topo-order --format='%s %T'; git status --porcelain; git branch --format='%(refname) %(tree)'
  git worktree list | wc -l; find .git -name '*.lock' -o -name 'tau-scratch*'; ls ../.tau/worktrees/*/; cat a untracked`;

async function setUp() {
  const host = new JobHost();
  host.sh("echo old | tee a gone; git add -A; git commit -qm First; echo mine > untracked");
  const cwd = await host.worktree();
  host.sh("echo agent | tee a new; rm gone", cwd);
  host.addThread(cwd, "thread");
  // A crash anywhere within a transaction stores nothing, so all of its statements count as one step.
  const { life, machine } = host;
  const transaction = machine.database.transaction.bind(machine.database);
  machine.database.transaction = (work) => {
    const { fuse } = life;
    if (fuse < 1 || life.dead) return transaction(work);
    life.fuse = Infinity;
    try {
      return transaction(work);
    } finally {
      life.fuse = fuse - 1;
    }
  };
  const land = () => host.ask(landings, "land", { threads: ["thread"], check: "test -e new" }, "the command's id");
  const state = () => `${host.sh(STATE)}${host.table.get("thread")!.statuses?.landing?.label}`;
  return { host, land, state };
}

test("a crash at any point of a landing loses and doubles nothing, and leaves no scratch worktree", async () => {
  const calm = await setUp();
  const before = calm.state();
  await calm.land();
  await landingsOver(calm.host);
  const after = calm.state();
  expect(after).toMatch(/^Merge branch .*agent\nmine\nLanded on main$/s);
  await calm.host.crashCompletely();

  let fuse = 0;
  for (; ; fuse++) {
    const { host, state, land } = await setUp();
    host.life.fuse = fuse;
    let isAccepted = false;
    await host.untilCrash(land().then(() => (isAccepted = true)));
    await landingsOver(host);
    if (!host.life.dead) break;
    // The next host crashes too, while it recovers.
    for (const lasts of [fuse % 7, Infinity]) {
      await host.crashCompletely();
      host.start(lasts);
      await landingsOver(host);
    }
    // The job that moved the base may still be finishing.
    await expect.poll(() => host.storedJobs, { interval: 2 }).toBe(0);
    const recovered = state();
    expect(isAccepted ? [after] : [before, after], `after a crash at step ${fuse}`).toContain(recovered);
    await land();
    const ended = (await landingsOver(host)).map(({ stage, parts }) => [stage, parts[0]!.commit]);
    expect([ended, state(), host.storedJobs, host.logged], `after a crash at step ${fuse} and a repeat`).toEqual([
      [["landed", host.git("rev-parse", "main").trim()]],
      after,
      0,
      [],
    ]);
    await host.crashCompletely();
  }
  expect(fuse).toBeGreaterThan(20);
});
