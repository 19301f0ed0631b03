import { expect, test } from "vitest";
import { limitTurn } from "../../../kits/goals/host-api.ts";
import { promptIdOf } from "../../../kits/triggers/host-api.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

const own = { phase: "working", turnPrompt: promptIdOf("event") };
const TIME = [3, "The limit of 3 minutes was reached. Tau stopped the turn."];

test.each([
  ["Tau's own turn", own, 0, TIME],
  ["its continuation", { ...own, turnPrompt: "continued" }, 0, TIME],
  ["a costly turn", own, 20, [1, "The cost limit of $20.00 was reached. Tau stopped the turn."]],
  ["the user's turn", { ...own, turnPrompt: "typed" }, 20, []],
  ["a turn that waits for an answer", { ...own, status: "waiting" }, 0, []],
])("the limits on time and cost are applied to %s as they should be", async (_name, info, cost, expected) => {
  const clock = new ManualClock();
  const state = { info, queue: [{ id: "continued", continuation: true }, { id: "typed" }] };
  const stopped: unknown[] = [];
  let minute = 0;
  let detail: unknown;
  const answers: Record<string, (payload: any) => unknown> = {
    "settings-of": () => ({ minutes: 3 }),
    usage: () => ({ cost }),
    "set-status": ({ status }) => (detail = status.detail),
    stop: () => stopped.push(minute, detail),
  };
  const peer = {
    ask: async (_to: unknown, type: string, payload: unknown) => answers[type]?.(payload),
    watch: () => ({
      current: { status: "ready", state },
      subscribe: (look: any) => (queueMicrotask(look), () => {}),
      close() {},
    }),
  };
  const logged = () => (error: unknown) => stopped.push(error);
  limitTurn({ peer, clock, logged } as never, { thread: "t", trigger: "event" });
  while (stopped.length === 0 && ++minute < 6) {
    clock.advance(60_000);
    await flush();
  }
  expect(stopped).toEqual(expected);
});
