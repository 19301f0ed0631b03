import { expect, test } from "vitest";
import { Supervisor } from "../../../actors/host/supervisor.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

function supervise(...ids: string[]) {
  const clock = new ManualClock();
  const log: string[] = [];
  const fail = new Map<string, (error: unknown) => void>();
  const supervisor = new Supervisor({
    clock,
    childFailed: () => {},
    escalate: (error) => log.push(`escalate ${String(error)}`),
  });
  for (const id of ids) {
    supervisor.start(id, (failed, previous) => {
      fail.set(id, failed);
      if (previous) log.push(`restart ${id}`);
      const stop = () => (id === "hung" ? new Promise(() => {}) : Promise.resolve(log.push(`stop ${id}`)));
      return { stop, dispose: () => void log.push(`dispose ${id}`) };
    });
  }
  return { clock, log, supervisor, fail: (id: string) => (fail.get(id)!("broken"), flush()) };
}

test("a failed child is disposed of and restarted without affecting its siblings", async () => {
  const { log, fail } = supervise("a", "b");
  await fail("a");
  expect(log).toEqual(["dispose a", "restart a"]);
});

test("the sixth failure in a minute escalates", async () => {
  const { log, fail } = supervise("a");
  for (let failures = 0; failures < 6; failures++) await fail("a");
  expect(log.filter((line) => !line.startsWith("dispose"))).toEqual([
    ...Array(5).fill("restart a"),
    "escalate broken",
    "stop a",
  ]);
});

test("children stop in reverse order, and at the deadline the rest are disposed of", async () => {
  const { log, supervisor, clock } = supervise("a", "hung", "c", "d");
  const stopped = supervisor.stop();
  await flush();
  clock.advance(8000);
  await stopped;
  expect(log).toEqual(["stop d", "dispose d", "stop c", "dispose c", "dispose hung", "dispose a"]);
});
