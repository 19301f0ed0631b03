// The real Race kit in the real host core, on a real repository. Each race begins where its agents' turns have ended.
import { existsSync } from "node:fs";
import { threads as threadList } from "tau/kit";
import { serve } from "tau/kit/host";
import { expect, test } from "vitest";
import { KitRecords } from "../../../actors/host/platform/records.ts";
import { isRunning, type Race, raceAt, races, winnerOf } from "../../../kits/race/protocol.ts";
import type { StoredRace } from "../../../kits/race/stored.ts";
import { triggers } from "../../../kits/triggers/protocol.ts";
import { JobHost } from "../../simulation/job-host.ts";

const CHECK = 'echo "The sum is $(head -1 sum)"; echo run > report; [ "$(head -1 sum)" = 4 ]';
const sum = (value: number) => `sed -i 1s/.*/${value}/ sum`;
const DAY_MS = 86_400_000;
const patience = { timeout: 30_000, interval: 10 };

function project() {
  const host = new JobHost();
  host.sh("seq 5 9 > sum; git add -A; git commit -qm First");
  return host;
}

/** An entrant whose command begins with `false` has a turn that failed. */
async function raceOf(check: string, ...commands: string[]) {
  const host = project();
  const { id, threads, folders } = await host.race(...commands.map((command) => command.replace("false", "true")));
  const records = new KitRecords(host.machine.database);
  const rewrite = (change: (stored: StoredRace) => void) => {
    const stored = JSON.parse(records.value("tau.race", `race/${id}`)!);
    change(stored);
    records.store("tau.race", `race/${id}`, JSON.stringify(stored));
  };
  rewrite((stored) => {
    stored.shown.check = check;
    for (const entrant of stored.shown.entrants) entrant.stage = "working";
    stored.works = folders.map((cwd) => ({ cwd, seen: [] }));
  });
  for (const [at, thread] of threads.entries()) {
    const outcome = commands[at]!.startsWith("false")
      ? { kind: "failed", reason: "No credit." }
      : { kind: "completed" };
    host.machine.database.run("UPDATE threads SET outcome = ? WHERE id = ?", JSON.stringify(outcome), thread);
  }
  const list = () => host.ask(races, "list", {});
  const shown = async () => (await list())[0]!;
  const ended = async () => {
    await expect.poll(async () => (await shown()).entrants.some(isRunning), patience).toBe(false);
    return shown();
  };
  const ask = (type: any, entrant?: number) => host.ask(raceAt(id), type, { entrant });
  const restart = async (change: (stored: StoredRace) => void = () => {}) => {
    await host.crash();
    rewrite(change);
    host.start();
  };
  return { host, threads, folders, list, shown, ended, ask, restart };
}

const kept = ({ entrants }: Race) => entrants.map((entrant) => entrant.kept === true);

test("the entrant whose check passes wins, a failure stays one entrant's, and Keep applies only the agent's work", async () => {
  const { host, threads, ended, ask } = await raceOf(CHECK, sum(3), sum(4), `false; ${sum(4)}`);
  const race = await ended();
  expect(race.entrants).toMatchObject([
    { stage: "judged", verdict: "failed", output: "The sum is 3\n" },
    { stage: "judged", verdict: "passed", changes: { files: 1, added: 1, removed: 1 } },
    { stage: "failed", verdict: undefined, problem: "No credit.", changes: { files: 1 } },
  ]);
  expect(winnerOf(race)).toBe(race.entrants[1]);
  const reasonOf = async (id: string) =>
    (await host.ask(threadList, "rows", { ids: [id] }))[0]!.statuses?.["race-check"]?.reason;
  await expect.poll(() => Promise.all(threads.map(reasonOf)), patience).toEqual(["check", undefined, undefined]);
  expect(await ask("diff", 2)).toContain("\n-5\n+4\n");

  host.sh("sed -i s/9/mine/ sum; git add sum");
  expect(await ask("keep", 2)).toEqual({ folder: host.root, files: 1 });
  expect(host.sh("cat sum; git status --porcelain")).toBe("4\n6\n7\n8\nmine\nMM sum\n");
  expect(host.logged).toEqual([]);
});

test("the winner is the quickest entrant that passed and changed something, once all have ended", () => {
  const entrant = (workMs: number, more = {}) => ({
    stage: "judged",
    verdict: "passed",
    workMs,
    changes: { files: 1 },
    ...more,
  });
  const winnerAmong = (...entrants: object[]) => winnerOf({ entrants } as Race)?.workMs;
  const losers = [entrant(1, { verdict: "failed" }), entrant(2, { changes: { files: 0 } })];
  expect(winnerAmong(entrant(4), ...losers, entrant(3))).toBe(3);
  expect(winnerAmong(...losers)).toBeUndefined();
  expect(winnerAmong(entrant(1), entrant(2, { stage: "checking" }))).toBeUndefined();
});

test("a round that was counted before a crash is sent after it, and is not counted again", async () => {
  const { host, ended, restart } = await raceOf(CHECK, sum(4), sum(4));
  await ended();
  const fired: unknown[] = [];
  host.standIns["tau.triggers"] = serve(triggers.protocol, { fire: ({ cause }) => String(fired.push(cause)) });
  await restart(({ shown, works }) => {
    shown.rounds = 3;
    Object.assign(shown.entrants[0]!, { stage: "checking", verdict: undefined, round: 2 });
    Object.assign(works[0]!, { isSending: true, lastFailure: { output: "The sum is 3", changed: 1 } });
  });
  expect((await ended()).entrants[0]).toMatchObject({ round: 2, verdict: "passed" });
  expect(fired).toEqual(["The check failed (round 2 of 3)"]);
});

test("checks run one at a time", async () => {
  const { ended } = await raceOf("mkdir ~/busy && sleep 0.2 && rmdir ~/busy", sum(3), sum(4));
  expect((await ended()).entrants.map(({ verdict }) => verdict)).toEqual(["passed", "passed"]);
});

test("Keep refuses work that has changed since it was judged, until it is checked again", async () => {
  const { host, folders, ended, ask } = await raceOf(CHECK, sum(3));
  await ended();
  host.sh(sum(4), folders[0]);
  await expect(ask("keep", 1)).rejects.toThrow("has changed since it was judged");
  await ask("check-again", 1);
  expect((await ended()).entrants).toMatchObject([{ verdict: "passed", files: [{ path: "sum" }] }]);
  await ask("keep", 1);
  expect(host.sh("head -1 sum")).toBe("4\n");
});

test("a Keep that is refused changes nothing, and decides nothing", async () => {
  const { host, shown, ended, ask } = await raceOf("", sum(4));
  await ended();
  host.sh(sum(0));
  const before = host.listing();
  await expect(ask("keep", 1)).rejects.toThrow('It conflicts with what has changed in "sum"');
  await expect(ask("keep", 2)).rejects.toThrow("This race has the entrants 1 to 1.");
  expect([host.listing(), kept(await shown()), (await shown()).expiresAt]).toEqual([before, [false], undefined]);
});

test("a discard stops a running check, after which that entrant can be kept", async () => {
  const { host, shown, ask } = await raceOf("sleep 60", sum(4));
  await expect.poll(async () => (await shown()).entrants[0]!.stage, patience).toBe("checking");
  await expect(ask("keep", 1)).rejects.toThrow("has not finished");
  await ask("discard");
  const { entrants, expiresAt } = await shown();
  expect(entrants).toMatchObject([{ stage: "judged", problem: "The check was stopped." }]);
  expect(Math.round((expiresAt! - Date.now()) / DAY_MS)).toBe(14);
  await ask("keep", 1);
  expect(host.sh("head -1 sum")).toBe("4\n");
});

test("a second Keep replaces the first after a restart, and a discard leaves it in place", async () => {
  const { host, shown, ended, ask, restart } = await raceOf("", `${sum(3)}; touch one`, sum(4));
  await ended();
  await ask("keep", 1);
  await restart();
  expect(kept(await shown())).toEqual([true, false]);
  await Promise.all([ask("keep", 2), ask("discard"), ask("discard")]);
  expect([host.sh("ls; head -1 sum"), kept(await shown())]).toEqual(["sum\n4\n", [false, true]]);
});

test("an expired race is removed with its commits and worktrees, except one in which somebody has worked", async () => {
  const { host, folders, list, ended, ask, restart } = await raceOf("", sum(3), sum(4));
  await ended();
  await ask("keep", 2);
  host.sh("echo mine > later", folders[0]);
  await restart(({ shown }) => (shown.expiresAt = 1));
  await expect.poll(list, patience).toEqual([]);
  expect(folders.map((folder) => existsSync(folder))).toEqual([true, false]);
  expect([host.git("for-each-ref", "refs/tau"), host.sh("head -1 sum"), host.logged]).toEqual(["", "4\n", []]);
});

test("only the worktrees that go get their teardown, and one whose teardown fails stays", async () => {
  const { host, folders, list, ended, ask, restart } = await raceOf("", sum(3), sum(4), "touch busy");
  host.kitSettings = { "tau.workspace/teardown": "test ! -e busy; pwd | tee -a ~/teardowns > log" };
  await ended();
  await ask("discard");
  host.sh("echo mine > later", folders[0]);
  await restart(({ shown }) => (shown.expiresAt = 1));
  await expect.poll(list, patience).toEqual([]);
  expect(folders.map((folder) => existsSync(folder))).toEqual([true, false, true]);
  expect([host.sh("cat ~/teardowns"), host.logged]).toEqual([
    `${folders[1]}\n`,
    [expect.stringContaining(`${folders[2]} was not removed`)],
  ]);
});

test("a deleted thread's work is dropped from the race, and the race goes with the last thread", async () => {
  const { host, threads, list, ended, ask } = await raceOf("", sum(3), sum(4));
  await ended();
  await host.tell({ type: "thread-deleted", thread: threads[0] });
  await expect(ask("keep", 1)).rejects.toThrow("Entrant 1 has no result.");
  expect(await list()).toHaveLength(1);
  await host.tell({ type: "thread-deleted", thread: threads[1] });
  expect([await list(), host.git("for-each-ref", "refs/tau")]).toEqual([[], ""]);
});

test("a race that cannot start says why, and is not listed", async () => {
  const host = project();
  const entries = ["One", "Two"].map((label) => ({ runtime: "pi", label }));
  const start = (more: object) =>
    host.ask(races, "start", { id: crypto.randomUUID(), cwd: host.root, entries, prompt: { text: "Fix" }, ...more });
  await expect(start({ cwd: host.home })).rejects.toThrow("A race needs a Git repository");
  await expect(start({ base: "nowhere" })).rejects.toThrow("has no nowhere");
  await expect(start({ entries: entries.slice(1) })).rejects.toThrow("at least two entrants");
  await expect(start({ machine: "auto" })).rejects.toThrow("owner can race on other machines");
  expect(await host.ask(races, "list", {})).toEqual([]);
});
