import { expect, test } from "vitest";
import { SimulatedClock } from "xstate";
import { SIDE_QUESTION_DEADLINE_MS, sideAnswer } from "../../../actors/host/thread/side-question.ts";

test("a side question that is never answered fails at its deadline", async () => {
  const clock = new SimulatedClock();
  const answer = sideAnswer(new Promise(() => {}), clock);
  clock.increment(SIDE_QUESTION_DEADLINE_MS);
  await expect(answer).rejects.toThrow("The model did not answer within five minutes.");
});
