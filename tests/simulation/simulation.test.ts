import { afterEach, expect, test, vi } from "vitest";
import { JoinedSession } from "../../actors/pi/bridge/joined-session.ts";
import { type Counts, simulate } from "./simulate.ts";
import { SimulatedTerminals } from "./terminals.ts";
import { SimulatedTurnHooks } from "./turn-hooks.ts";

afterEach(() => void vi.restoreAllMocks());

test("over 400 seeds of faults, no prompt is lost, duplicated or reordered, clients agree, and nothing hangs or leaks", async () => {
  const counts: Counts = new Map();
  for (let seed = 1; seed <= 400; seed++) await simulate(seed, counts);

  // A run in which nothing happens would pass too.
  const faults = ["cut", "repeat", "worker death", "full disk", "crash", "sleep", "reload", "slow lookup"];
  const actions = ["steer", "stop", "resume", "resume at reset", "send now", "withdraw", "answer", "rename"];
  const commands = ["shell prompt", "repeat of a running command", "stopped turn"];
  const hooks = ["tool after the begin hook", "prompt after the begin hook", "end hook after a crash"];
  const terminals = [
    "type in a terminal",
    "lose a terminal's link",
    "quit a terminal",
    "followed terminal",
    "crash with a prompt in a terminal",
  ];
  const fates = ["completed", "stopped", "failed", "limited", "interrupted", "withdrawn"].map(
    (kind) => `prompt ${kind}`,
  );
  const expected = [...faults, ...actions, ...commands, ...hooks, ...terminals, ...fates];
  expect(expected.filter((kind) => (counts.get(kind) ?? 0) < 8)).toEqual([]);
});

/** Changes what a method returns, which is how the host sees that part of the simulation. */
function distort(prototype: any, name: string, change: (right: any) => unknown): void {
  const right = prototype[name];
  vi.spyOn(prototype, name).mockImplementation(function (this: unknown, ...args: unknown[]) {
    return change(right.apply(this, args));
  });
}

const hooks = (wrong: (right: any) => object) => () =>
  distort(SimulatedTurnHooks.prototype, "addTo", (right) => ({ ...right, ...wrong(right) }));
const sharing = (wrong: object) => () =>
  distort(SimulatedTerminals.prototype, "sharing", (right) => ({ ...right, ...wrong }));
const withoutWaiting = (name: string) =>
  hooks((right) => ({ [name]: async (...args: unknown[]) => void right[name](...args) }));

test.each<[string, () => unknown, RegExp]>([
  ["a tool does not wait for the begin hook", withoutWaiting("beginTurn"), /A tool .* before the begin hook/],
  ["a shell prompt does not wait for the begin hook", withoutWaiting("beginTurn"), /can change files/],
  ["a turn does not wait for its end hook", withoutWaiting("endTurn"), /before its end hook/],
  ["the begin hook is not called", hooks(() => ({ beginTurn: undefined })), /without its begin hook/],
  ["the end hook is not called", hooks(() => ({ endTurn: undefined })), /before its end hook/],
  ["the host overlooks a session's owner", sharing({ owner: () => undefined }), /which a terminal owns/],
  ["the host does not hear of a terminal's turn", sharing({ subscribe: () => () => {} }), /does not show/],
  [
    "a prompt for a terminal is dropped",
    () => vi.spyOn(JoinedSession.prototype, "run").mockReturnValue(),
    /is stuck as|did not run there/,
  ],
])("the simulation objects if %s", async (_, plant, objection) => {
  plant();
  let found: string | undefined;
  for (let seed = 1; seed <= 300 && !objection.test(found ?? ""); seed++)
    await simulate(seed).catch((error: Error) => (found = error.message));
  expect(found).toMatch(objection);
});
