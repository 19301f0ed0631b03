// The real Goals kit. Its check passes once the agent has made enough edits.
import assert from "node:assert/strict";
import type { Checker } from "../../../kits/goals/goal.ts";
import goalsPart from "../../../kits/goals/host.ts";
import { goalOptions, isOver, KIT } from "../../../kits/goals/protocol.ts";
import type { StoredGoal } from "../../../kits/goals/stored.ts";
import { threadAt } from "../../../machines/protocol/thread.ts";
import type { SimulatedHost } from "./host.ts";
import type { Source, World } from "./world.ts";

const THREAD = "t";

export function goalSource(world: World): Source {
  const { random, database } = world;
  const [rounds, needed, diligence] = [1 + random.below(4), random.below(5), random.pick([0.2, 0.9, 1])];
  const mayStop = random.chance(0.4);
  const prompt = { text: "Make it pass", kitOptions: goalOptions({ check: "check", rounds }) };
  let [edits, resumes, wasStopped] = [0, 0, false];
  let current: SimulatedHost;
  world.addThread(THREAD);

  const ask = (type: "prompt" | "stop" | "resume", payload: object = {}, id?: string): void =>
    void current.client.ask(threadAt(THREAD), type, payload, id).catch(current.failed);
  const isAccepted = () => world.received.length > 0 || database.get("SELECT 1 FROM prompts") !== undefined;
  const status = () => world.threads.get(THREAD)!.statuses?.check;
  const stored = () => {
    const row = database.get<{ value: string }>("SELECT value FROM kit_values WHERE key = ?", `goal/${THREAD}`);
    return row && (JSON.parse(row.value) as StoredGoal).shown;
  };
  const checker = (step: () => Promise<unknown>): Checker => ({
    async runCheck({ signal }) {
      await step();
      signal.throwIfAborted();
      const passed = edits >= needed;
      return { passed, output: `${edits} edits`, problem: passed ? undefined : "The check ended with code 1." };
    },
    snapshots: {
      take: async () => [{ root: "/", tree: String(edits) }],
      changes: async (before, after) =>
        JSON.stringify(before) === JSON.stringify(after) ? [] : [{ root: "/", path: "code", isNew: false }],
    },
  });

  return {
    kit: KIT,
    hostPart: (host) =>
      goalsPart(
        host,
        checker(() => (host.peer as SimulatedHost["client"]).call(() => {})),
      ),
    act(host) {
      current = host;
      if (!isAccepted()) return ask("prompt", prompt, "first");
      if (mayStop && !wasStopped && random.chance(0.4)) {
        wasStopped = true;
        ask("stop");
      } else if (!wasStopped && stored()?.stage === "paused") ask("resume");
    },
    work(_, { cause }) {
      const goal = cause && stored();
      if (goal && isOver(goal)) world.surprises.push(`"${cause}" ran after the goal had ${goal.stage}.`);
      if (!world.calm && random.chance(0.08)) return { kind: "failed", reason: "The provider failed." };
      if (random.chance(diligence)) edits++;
      return { kind: "completed" };
    },
    finish(host) {
      current = host;
      // A crash before the first turn has begun leaves the user's own prompt held, and a failed turn pauses the goal.
      const isWaiting = (stored()?.stage ?? "paused") === "paused" && (!wasStopped || stored() !== undefined);
      if (!isAccepted()) ask("prompt", prompt, "first");
      else if (isWaiting && resumes++ < 3) ask("resume");
      else return false;
      return true;
    },
    check() {
      const goal = stored();
      const expected = world.causes.map((_, at) => `The check failed (round ${at + 2} of ${rounds})`);
      assert.deepEqual(world.causes, expected, `A round was lost or doubled: ${world.causes.join(", ")}.`);
      assert(expected.length < rounds, "The goal had more rounds than its limit.");
      assert.equal(
        database.get("SELECT 1 FROM kit_values WHERE key = 'open-work'"),
        undefined,
        "The goal never ended.",
      );
      if (!goal) return assert(wasStopped, "The goal was lost.");
      world.count(`goal ${goal.stage}`);
      if (goal.stage === "stopped") assert(wasStopped, "The goal stopped by itself.");
      else assert.equal(goal.round, expected.length + 1, "A round's prompt was lost.");
      if (goal.stage === "stopped") return assert.notEqual(status()?.state, "running");
      assert.equal(status()?.state, edits >= needed ? "passed" : "failed", "The status is not the check's result.");
      if (goal.stage === "failed")
        assert.match(goal.reason ?? "", goal.round === rounds ? /limit of \d round|Two rounds/ : /Two rounds/);
    },
  };
}
