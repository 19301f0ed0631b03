// The real Schedules kit, with one schedule that is due every week or once. Its runs work in the folder itself.
import assert from "node:assert/strict";
import schedulesPart from "../../../kits/schedules/host.ts";
import { KIT, type Schedule, schedules } from "../../../kits/schedules/protocol.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { SimulatedHost } from "./host.ts";
import type { Source, World } from "./world.ts";

/** Finding a time is slow, and a sleep misses few weekly ones. Weeks since 1970 begin on a Thursday. */
const WEEK = 7 * 86_400_000;
const ID = "00000000-0000-4000-8000-000000000000";

export function scheduleSource(world: World): Source {
  const { random, database, clock } = world;
  const at = random.chance(0.25) ? clock.now() + WEEK - (clock.now() % WEEK) : undefined;
  const timing = at === undefined ? { cron: "0 0 * * THU", timeZone: "UTC" } : { at, timeZone: "UTC" };
  const definition = { name: "job", timing, start: { cwd: "/", worktree: false }, content: { text: "Work" } };
  /** When the user first saw the schedule in the store. */
  let knownSince: number | undefined;

  const stored = (): Schedule | undefined => {
    const row = database.get<{ value: string }>("SELECT value FROM kit_values WHERE key = ?", `schedule/${ID}`);
    return row && JSON.parse(row.value);
  };
  // One time can be in the past by now, and a run by hand is refused while another is open or the save is not over.
  const ask = (host: SimulatedHost, type: "save" | "run", payload: object): void =>
    void host.client
      .ask(schedules, type, payload)
      .catch(Refusal.ignore("invalid", "busy", "not-found"))
      .catch(host.failed);
  return {
    kit: KIT,
    hostPart: schedulesPart,
    act(host) {
      if (!stored()) return ask(host, "save", { id: ID, ...definition });
      knownSince ??= clock.now();
      if (random.chance(0.15)) ask(host, "run", { name: "job" });
      else clock.sleep(WEEK - (clock.now() % WEEK));
    },
    work(thread) {
      const open = database.all("SELECT 1 FROM prompts WHERE state IN ('waiting', 'sent') AND thread != ?", thread);
      if (open.length > 0) world.surprises.push("Two runs overlap.");
      return random.chance(0.1) ? { kind: "failed", reason: "The provider failed." } : { kind: "completed" };
    },
    check() {
      const { runs = [] } = stored() ?? {};
      const causes = world.received.filter(({ prompt }) => prompt.cause && !prompt.continuation);
      assert.deepEqual(
        causes.map(({ thread }) => thread),
        runs.map(({ threadId }) => threadId).toReversed(),
        "A run was lost or doubled.",
      );
      assert(!runs.some(({ state }) => state === "running"), "A run has not ended.");
      const due = runs.filter(({ askedBy }) => askedBy === undefined);
      assert.equal(new Set(due.map(({ dueAt }) => dueAt)).size, due.length, "A time had two runs.");
      // The alarm looks at the clock twice a minute.
      const seenUntil = clock.now() - 60_000;
      const last = at ?? seenUntil - (seenUntil % WEEK);
      if (last > (knownSince ?? Infinity) && last <= seenUntil)
        assert(
          due.some(({ dueAt, startedAt }) => dueAt <= last && last <= startedAt),
          "A time had no run.",
        );
      for (const { late } of due) world.count(late ? "late scheduled run" : "punctual scheduled run");
    },
  };
}
