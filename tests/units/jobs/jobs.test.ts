// The job mechanism alone, with steps that the test ends. host/jobs.test.ts has the jobs of real kits, on real Git.
import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { Jobs, type WorkingThread } from "../../../actors/host/jobs/jobs.ts";
import { JobTable, type PlannedJob } from "../../../actors/host/store/job-table.ts";
import type { Activity, HostActivity } from "../../../actors/system/host-activity.ts";
import type { JobRequest, StepCall } from "../../../machines/protocol/job.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { outcomeOf } from "../../support/frames.ts";
import { flush } from "../../support/manual-clock.ts";
import { memoryStore } from "../../support/memory-store.ts";

const DAY = 86_400_000;
const WORKING = { id: "t", cwd: "/project/sub", title: "Fix it" };
type Order = Partial<JobRequest> & { undoable?: boolean[] };

function host() {
  const store = memoryStore();
  const { database, clock } = store;
  const table = new JobTable(database);
  const state = {
    working: [] as WorkingThread[],
    others: [] as HostActivity[],
    published: undefined as Activity | undefined,
    noticesFail: false,
    released: 0,
  };
  const [notices, logged, inspected] = [[], [], []] as [string[], string[], string[]];
  const calls: (StepCall & PromiseWithResolvers<void>)[] = [];
  const runJobStep = (_kit: string, call: StepCall) => (
    calls.push({ ...call, ...Promise.withResolvers() }),
    calls.at(-1)!.promise
  );
  const jobs = new Jobs({
    world: {
      database,
      clock,
      kits: { runJobStep },
      otherHosts: { publish: (activity: Activity) => (state.published = activity), read: () => state.others },
      inspect: (path: string, _actor: unknown, label: () => string) => inspected.push(`${path}: ${label()}`),
      logError: (message: string, error: unknown) => logged.push(`${message}: ${messageOf(error)}`),
    } as never,
    workingThreads: () => state.working,
    addNotice: async (thread, text) => {
      if (state.noticesFail) throw new Error("No transcript.");
      notices.push(`${thread}: ${text}`);
    },
    released: () => state.released++,
  });
  const orderOf = (id: string, order: Order) => ({
    id,
    doing: `doing ${id}`,
    kit: "kit",
    kind: "kind",
    undoable: [true],
    checkout: "/project",
    ...order,
  });
  return {
    ...store,
    jobs,
    state,
    notices,
    logged,
    inspected,
    calls,
    start: (id: string, order: Order = {}, plan = async () => ({ plan: id, answer: `${id} done` })) =>
      outcomeOf(jobs.run(orderOf(id, order), plan)),
    /** Stores a job as a host that crashed would have left it. */
    leave: (id: string, order: Order & Partial<PlannedJob> = {}) =>
      table.add({ plan: id, answer: `${id} done`, startedAt: clock.now(), reportTo: "t", ...orderOf(id, order) }, []),
    stored: () => table.all().map(({ id }) => id),
    steps: async () => (await flush(), calls.map(({ plan, step, undo }) => `${undo ? "undo " : ""}${plan} ${step}`)),
    /** Ends a job's latest step, or fails it with a reason. */
    end: async (id: string, reason?: string) => {
      await flush();
      const call = calls.findLast(({ plan }) => plan === id)!;
      if (reason) call.reject(new Error(reason));
      else call.resolve();
      await flush();
    },
  };
}
const otherHost = (activity: Partial<Activity>) => [{ state: "/other", threads: [], jobs: [], ...activity }];

describe("a job", () => {
  test("is stored while its steps run in order, and a repeat gets its answer without running", async () => {
    const { start, end, steps, stored, calls, clock, state, notices, logged, inspected } = host();
    const answers = [start("a", { undoable: [true, true], thread: "t" }), start("a")];
    expect([await steps(), stored(), state.released]).toEqual([["a 0"], ["a"], 0]);
    await end("a");
    await end("a");
    for (const answer of [...answers, start("a")]) expect(await answer()).toBe("a done");
    expect([await steps(), stored(), state.released]).toEqual([["a 0", "a 1"], [], 1]);
    expect(calls[1]).toMatchObject({ kind: "kind", resumed: false, startedAt: clock.now() });
    expect([notices, logged, inspected]).toEqual([[], [], ["jobs/a: doing a"]]);
  });

  test("of core's own gets its plan and gives its answer as values", async () => {
    const { jobs } = host();
    const plans: unknown[] = [];
    const run = jobs.define({ name: "own", plan: z.array(z.int()), steps: [{ run: (plan) => void plans.push(plan) }] });
    const answer = await run({ id: "a", doing: "" }, async () => ({ plan: [1], answer: { files: 2 } }));
    expect([answer, plans]).toEqual([{ files: 2 }, [[1]]]);
  });

  test("whose planner refuses stores and runs nothing", async () => {
    const { start, steps, stored } = host();
    const answer = start("a", {}, () => Promise.reject(new Error("No.")));
    expect([await answer(), await steps(), stored()]).toEqual(["Error: No.", [], []]);
  });

  test("whose step fails is undone in reverse, gives that step's error, and can be tried again", async () => {
    const { start, end, steps, stored, notices, logged } = host();
    const answer = start("a", { undoable: [true, true], thread: "t" });
    for (const reason of [undefined, "It broke.", undefined, undefined]) await end("a", reason);
    expect([await answer(), stored(), notices, logged]).toEqual(["Error: It broke.", [], [], []]);
    start("a");
    expect(await steps()).toEqual(["a 0", "a 1", "undo a 1", "undo a 0", "a 0"]);
  });

  test.each([
    [[false], ["It broke."], "It broke."],
    [[true], ["It broke.", "So did the undo."], "It broke. So did the undo."],
    [[true], ["Same.", "Same."], "Same."],
  ])("that can go neither on nor back stays stored, and says why (%#)", async (undoable, reasons, why) => {
    const { start, end, stored, notices, logged } = host();
    const answer = start("a", { undoable, thread: "t" });
    for (const reason of reasons) await end("a", reason);
    const text = `Tau stopped partway through doing a, and will try again later. ${why}`;
    expect([await answer(), stored(), notices]).toEqual([`failed: ${text}`, ["a"], [`t: ${text}`]]);
    expect(logged).toEqual([`Tau could not finish doing a: ${reasons.at(-1)}`]);
  });

  test.each<[Order, string[]]>([
    [{}, ["newer"]],
    [{ reportIn: "/elsewhere" }, ["elsewhere"]],
    [{ checkout: undefined }, []],
  ])("with %j and no thread of its own reports to %j", async (order, threads) => {
    const { start, end, addThread, notices } = host();
    addThread("older");
    addThread("newer", { cwd: "/project/sub", updatedAt: 2 });
    addThread("elsewhere", { cwd: "/elsewhere", updatedAt: 3 });
    start("a", { undoable: [false], ...order });
    await end("a", "It broke.");
    expect(notices.map((notice) => notice.split(":")[0])).toEqual(threads);
  });

  test("waits and tries again while its progress or its end cannot be stored", async () => {
    const { start, end, steps, setFull, clock, logged } = host();
    const answer = start("a", { undoable: [true, true] });
    for (const before of [["a 0"], ["a 0", "a 1"]]) {
      await flush();
      setFull(true);
      await end("a");
      expect([await steps(), await answer()]).toEqual([before, "pending"]);
      setFull(false);
      clock.advance(2000);
    }
    expect([await answer(), logged.map((line) => line.split(":")[0])]).toEqual([
      "a done",
      ["A job's progress could not be stored", "A job's end could not be stored"],
    ]);
  });

  test("without steps only holds its locks: it is planned each time, stores nothing and resumes nothing", async () => {
    const { start, end, leave, stored, steps, jobs } = host();
    start("a");
    await end("a");
    leave("old");
    void jobs.drain();
    const answer = start("a", { undoable: [] }, async () => ({ plan: "", answer: "planned again" }));
    expect([await answer(), stored(), await steps()]).toEqual(["planned again", ["old"], ["a 0"]]);
  });
});

describe("locks", () => {
  const none = { checkout: undefined };
  test.each<[Order, Order, boolean]>([
    [{}, {}, true],
    [{}, { checkout: "/other" }, false],
    [{}, { ...none, lock: "/project" }, true],
    [{ ...none, lock: "x" }, { lock: "x" }, true],
    [{ ...none, lock: "x" }, { ...none, lock: "y" }, false],
    [{ thread: "t" }, { ...none, thread: "t" }, true],
    [{ thread: "t" }, { ...none, thread: "u" }, false],
  ])("after a job on %j, one on %j waits: %s", async (first, second, waits) => {
    const { start, end, steps, stored, logged } = host();
    start("a", first);
    start("b", second);
    expect(await steps()).toEqual(waits ? ["a 0"] : ["a 0", "b 0"]);
    await end("a");
    expect([await steps(), stored(), logged]).toEqual([["a 0", "b 0"], ["b"], []]);
  });

  test("a job does not overtake an earlier one that waits for another lock", async () => {
    const { start, steps } = host();
    start("a");
    start("unrelated", { checkout: "/other" });
    start("b", { thread: "t" });
    start("c", { ...none, thread: "t" });
    expect(await steps()).toEqual(["a 0", "unrelated 0"]);
  });

  test("prompts wait for running and waiting jobs, while other hosts are told only of running ones", async () => {
    const { start, end, jobs, state } = host();
    start("a", { lock: "x" });
    start("b", { ...none, lock: "x", thread: "t" });
    expect(state.published).toEqual({ threads: [], jobs: [{ checkout: "/project", lock: "x" }] });
    const places = [
      ["t", "/other"],
      ["u", "/project/sub"],
      ["u", "/project2"],
    ] as const;
    const held = () => places.map(([id, cwd]) => jobs.holds({ id, cwd }));
    expect(held()).toEqual([true, true, false]);
    await end("a");
    expect([held(), state.published?.jobs]).toEqual([[true, false, false], [{ lock: "x", thread: "t" }]]);
    await end("b");
    expect([held(), state.published?.jobs]).toEqual([[false, false, false], []]);
  });

  test.each<[Order, Partial<Activity> | undefined, string]>([
    [{ thread: "t" }, undefined, "The thread is working. Stop it first."],
    [{}, undefined, "“Fix it” is working in /project. Wait for it, or stop it."],
    [
      {},
      { threads: [{ id: "far", cwd: "/far" }, WORKING] },
      "A thread is working in /project under another Tau host, whose state folder is /other. Wait for it, or stop it there.",
    ],
    [
      {},
      { jobs: [{ checkout: "/far" }, { checkout: "/project" }] },
      "These files are being changed by another Tau host, whose state folder is /other. Try again shortly.",
    ],
  ])("a job is refused where work goes on, both at once and when its turn comes (%#)", async (order, other, why) => {
    const { start, end, state } = host();
    start("first");
    const waiting = start("waiting", order);
    await flush();
    if (other) state.others = otherHost(other);
    else state.working = [WORKING];
    expect([await start("new", order)(), await waiting()]).toEqual([`busy: ${why}`, "pending"]);
    await end("first");
    expect(await waiting()).toBe(`busy: ${why}`);
  });

  test("a job is published before the other hosts are last read, so that of two hosts one sees the other", async () => {
    const { start, state } = host();
    let publishedAtRead;
    Object.defineProperty(state, "others", { get: () => ((publishedAtRead = state.published), []) });
    await start("a")();
    expect(publishedAtRead).toEqual({ threads: [], jobs: [{ checkout: "/project" }] });
  });

  test("work elsewhere refuses no job", async () => {
    const { start, steps, state } = host();
    state.working = [{ ...WORKING, cwd: "/far" }];
    state.others = otherHost({ threads: state.working, jobs: [{ checkout: "/far" }] });
    start("a");
    expect(await steps()).toEqual(["a 0"]);
  });

  test.each(["ends", "is given up"])("a turn waits for another host's job until that %s", async (how) => {
    const { jobs, state, clock } = host();
    const [abort, far] = [new AbortController(), otherHost({ jobs: [{ checkout: "/far" }] })];
    state.working = [WORKING];
    state.others = [...far, ...otherHost({ jobs: [{ checkout: "/far" }, { checkout: "/project" }] })];
    const allowed = outcomeOf(jobs.untilOtherHostsAllow(WORKING, abort.signal));
    expect(state.published).toEqual({ threads: [{ id: "t", cwd: "/project/sub" }], jobs: [] });
    clock.advance(1000);
    expect(await allowed()).toBe("pending");
    if (how === "ends") state.others = far;
    else abort.abort();
    clock.advance(1000);
    expect(await allowed()).toBeUndefined();
  });
});

describe("a job that a crash cut short", () => {
  const OPENING = "Tau was interrupted while it was doing a.";

  test("is finished once, and its thread is told", async () => {
    const { leave, jobs, end, steps, calls, notices, stored, state } = host();
    leave("a");
    jobs.resume();
    jobs.resume();
    expect(state.published?.jobs).toEqual([{ checkout: "/project" }]);
    await end("a");
    expect([await steps(), calls[0]!.resumed, stored()]).toEqual([["a 0"], true, []]);
    expect(notices).toEqual([`t: ${OPENING} That work is now complete.`]);
  });

  test("is resumed by a repeat of its command, which hears if it was undone", async () => {
    const { leave, start, end, notices, logged } = host();
    leave("a", { checkout: undefined, startedAt: 0 });
    const answer = start("a", { checkout: undefined });
    await end("a", "It broke.");
    await end("a");
    const text = `${OPENING} The partial changes were undone, so you can try again. It broke.`;
    expect([await answer(), notices, logged]).toEqual([`failed: ${text}`, [`t: ${text}`], []]);
  });

  test("ends even if its thread cannot be told", async () => {
    const { leave, jobs, end, state, stored, logged } = host();
    state.noticesFail = true;
    leave("a");
    jobs.resume();
    await end("a");
    expect([stored(), logged]).toEqual([[], ["The end of a job could not be noted in thread t: No transcript."]]);
  });

  test.each<[Order, boolean]>([
    [{}, true],
    [{ checkout: undefined, thread: "t" }, true],
    [{ checkout: "/other", lock: "/project" }, false],
  ])("is tried before a new job on %j, which replaces it if it still cannot end: %s", async (order, replaces) => {
    const { leave, start, end, steps, stored, notices, logged } = host();
    leave("a", { undoable: [false], thread: order.thread });
    leave("unrelated", { checkout: undefined });
    start("b", { ...order, ...(order.thread && { lock: "x" }) });
    await end("a", "It broke.");
    expect([await steps(), stored()]).toEqual([
      ["a 0", "b 0"],
      replaces ? ["unrelated", "b"] : ["a", "unrelated", "b"],
    ]);
    const text =
      "Tau has given up doing a, because it is now doing b. Part of that may have been done. `tau restore` lists the files that it replaced.";
    expect([notices.slice(1), logged.slice(1)]).toEqual(
      replaces ? [[`t: ${text}`], [`A job was given up: ${text}`]] : [[], []],
    );
  });

  test("is not replaced by a new job while it waits in line behind that", async () => {
    const { leave, start, jobs, steps, stored } = host();
    start("b");
    leave("a");
    jobs.resume();
    expect([await steps(), stored()]).toEqual([["b 0"], ["a", "b"]]);
  });

  test.each([
    [30 * DAY, "t", ["a", "other"], []],
    [30 * DAY + 1, "t", ["other"], [/given up doing a, after trying for 30 days/, /^Thread t could not be told: No/]],
    [30 * DAY + 1, undefined, ["other"], [/given up doing a/]],
  ])("that fails again after %i ms, for thread %s, leaves %j stored", async (age, reportTo, left, lines) => {
    const { leave, jobs, end, stored, clock, logged, state } = host();
    state.noticesFail = true;
    leave("a", { undoable: [false], reportTo });
    leave("other", { checkout: "/other" });
    clock.advance(age);
    jobs.resume();
    await end("a", "It broke.");
    expect([stored(), logged.slice(reportTo ? 2 : 1)]).toEqual([
      left,
      lines.map((line) => expect.stringMatching(line)),
    ]);
  });

  test("is not given up for its age if it was undone, if the host stops, or if the disk is full", async () => {
    const { leave, jobs, end, stored, logged, setFull } = host();
    leave("undone", { startedAt: 0 });
    leave("stopped", { startedAt: 0, checkout: "/other" });
    leave("full", { startedAt: 0, checkout: "/third", undoable: [false] });
    jobs.resume();
    await end("undone", "It broke.");
    await end("undone");
    setFull(true);
    await end("full", "It broke.");
    setFull(false);
    jobs.dispose();
    await flush();
    expect(stored()).toEqual(["stopped", "full"]);
    expect(logged.slice(1)).toEqual([expect.stringMatching(/^An expired job could not be removed/)]);
  });

  test("holds no prompt back while a thread works in its checkout, and is tried once after that turn", async () => {
    const { leave, jobs, state, steps, end } = host();
    state.working = [WORKING];
    leave("a", { undoable: [false] });
    jobs.resume();
    leave("not postponed", { checkout: "/other" });
    jobs.threadsChanged();
    expect([await steps(), jobs.holds(WORKING), state.published?.threads.length]).toEqual([[], false, 1]);
    state.working = [];
    jobs.threadsChanged();
    await end("a", "It broke.");
    jobs.threadsChanged();
    expect(await steps()).toEqual(["a 0"]);
  });

  test("waits for another host's job, and then for a turn that has begun meanwhile", async () => {
    const { leave, jobs, state, steps, clock } = host();
    state.others = otherHost({ jobs: [{ checkout: "/project" }] });
    leave("a");
    jobs.resume();
    jobs.threadsChanged();
    expect([await steps(), clock.timers.size]).toEqual([[], 1]);
    Object.assign(state, { others: [], working: [WORKING] });
    clock.advance(1000);
    expect(await steps()).toEqual([]);
    state.working = [];
    jobs.threadsChanged();
    expect(await steps()).toEqual(["a 0"]);
  });

  test("starts by itself within a second of the end of another host's job", async () => {
    const { leave, jobs, state, steps, clock } = host();
    state.others = otherHost({ jobs: [{ checkout: "/project" }] });
    leave("a");
    jobs.resume();
    state.others = [];
    clock.advance(1000);
    expect(await steps()).toEqual(["a 0"]);
  });
});

describe("when the host quits", () => {
  test("jobs that have begun or wait in line finish, and no other starts", async () => {
    const { start, end, leave, jobs, state, steps } = host();
    state.working = [{ ...WORKING, cwd: "/postponed" }];
    state.others = otherHost({ jobs: [{ checkout: "/blocked" }] });
    for (const id of ["postponed", "blocked"]) leave(id, { checkout: `/${id}` });
    jobs.resume();
    start("a");
    start("b");
    const drained = outcomeOf(jobs.drain());
    state.working = [];
    jobs.threadsChanged();
    const [repeat, refused] = [start("a"), start("c")];
    await end("a");
    expect([await repeat(), await drained()]).toEqual(["a done", "pending"]);
    await end("b");
    expect([await drained(), await steps()]).toEqual([undefined, ["a 0", "b 0"]]);
    expect(await refused()).toBe("busy: Tau is quitting. Start it again, and then repeat this.");
  });

  test("at once, a running job stays stored and takes no further step, and a waiting one is never planned", async () => {
    const { start, end, leave, jobs, state, steps, stored, clock } = host();
    state.others = otherHost({ jobs: [{ checkout: "/blocked" }] });
    leave("blocked", { checkout: "/blocked" });
    jobs.resume();
    const answers = [start("a", { undoable: [true, true] }), start("b")];
    await flush();
    state.others = [];
    jobs.threadsChanged();
    await flush();
    jobs.dispose();
    await end("a");
    for (const answer of answers) expect(await answer()).toBe("disconnected: Tau has stopped.");
    expect([await steps(), stored(), clock.timers.size]).toEqual([["a 0", "blocked 0"], ["blocked", "a"], 0]);
  });

  test("at once, no timer is left for a job that waits for another host", async () => {
    const { start, leave, jobs, state, clock } = host();
    start("a", { checkout: "/other" });
    state.others = otherHost({ jobs: [{ checkout: "/project" }] });
    leave("blocked");
    jobs.resume();
    await flush();
    jobs.dispose();
    expect(clock.timers.size).toBe(0);
  });
});
