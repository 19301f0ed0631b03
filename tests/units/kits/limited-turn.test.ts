import { expect, test } from "vitest";
import { Watch } from "../../../kits/requests/watch.ts";
import { Runs } from "../../../kits/schedules/runs.ts";
import { promptIdOf } from "../../../kits/triggers/host-api.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

const own = { phase: "working", turnPrompt: promptIdOf("schedule/t") };
const handedOver = { statuses: { fallback: { state: "running", detail: "It went on in the thread other." } } };
const TIME = [3, "The limit of 3 minutes was reached. Tau stopped the turn."];

test.each([
  ["Tau's own turn", own, 0, TIME],
  ["its continuation", { ...own, turnPrompt: "continued" }, 0, TIME],
  ["its successor's turn", handedOver, 0, TIME],
  ["a costly turn", own, 20, [1, "The cost limit of $20.00 was reached. Tau stopped the turn."]],
  ["the user's turn", { ...own, turnPrompt: "typed" }, 20, []],
  ["a turn that waits for an answer", { ...own, status: "waiting" }, 0, []],
])("a scheduled run and a request watch apply their limits to %s", async (_name, info, cost, expected) => {
  const { signal } = new AbortController();
  const inRun = (host: any) => new Runs(host, {} as never).awaitEnd({ threadId: "t" } as never, signal);
  const record: any = { prompt: { id: "schedule/t" }, costAtStart: 0 };
  const inWatch = (host: any) =>
    new Watch({ host } as never, "t", record, { dollars: 20 } as never, async () => {}).awaitWork({}, signal);
  for (const wait of [inRun, inWatch]) expect(await stopOf(wait, info, cost)).toEqual(expected);
});

/** The minute in which an endless turn is stopped, and the reason. */
async function stopOf(wait: (host: unknown) => unknown, info: object, cost: number): Promise<unknown[]> {
  const clock = new ManualClock();
  const queue = [{ id: "continued", continuation: true }, { id: "typed" }];
  const stopped: unknown[] = [];
  let minute = 0;
  let detail: unknown;
  const answers: Record<string, (payload: any) => unknown> = {
    "await-settled": () => new Promise(() => {}),
    "settings-of": () => ({ minutes: 3 }),
    usage: () => ({ cost }),
    "set-status": ({ status }) => (detail = status.detail),
    stop: () => stopped.push(minute, detail),
  };
  const peer = {
    ask: async (_to: unknown, type: string, payload: unknown) => answers[type]?.(payload),
    watch: ({ path }: { path: string }) => ({
      current: { status: "ready", state: { info: path === "thread/t" ? info : { phase: "working" }, queue } },
      subscribe: (look: any) => (queueMicrotask(look), () => {}),
      close() {},
    }),
  };
  wait({ peer, clock, inspect() {}, logged: () => (error: unknown) => stopped.push(error) });
  await flush();
  while (stopped.length === 0 && ++minute < 6) {
    clock.advance(60_000);
    await flush();
  }
  return stopped;
}
