import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Reporter } from "../../../actors/pi/worker/reporter.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const piece = (text: string) => ({ type: "text-added", id: "reply", text }) as const;

/** A reporter that has just sent a first piece of text. */
function streaming() {
  const send = vi.fn<(events: unknown[]) => void>();
  const reporter = new Reporter(send);
  reporter.report(piece("One"));
  vi.advanceTimersByTime(0);
  expect(send.mock.calls).toEqual([[[piece("One")]]]);
  send.mockClear();
  return { reporter, send };
}

test("pieces of text that closely follow a report leave together, 32 ms after it", () => {
  const { reporter, send } = streaming();
  reporter.report(piece(" two"));
  vi.advanceTimersByTime(31);
  reporter.report(piece(" three"));
  expect(send).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(send.mock.calls).toEqual([[[piece(" two three")]]]);
});

test("any other event leaves at once, behind the text that was waiting", () => {
  const { reporter, send } = streaming();
  reporter.report(piece(" two"));
  reporter.report({ type: "activity-changed", activity: "Preparing a tool call" });
  vi.advanceTimersByTime(0);
  expect(send.mock.calls).toEqual([[[piece(" two"), { type: "activity-changed", activity: "Preparing a tool call" }]]]);
});

test("after a pause no timer is left, and text leaves at once again", () => {
  const { reporter, send } = streaming();
  vi.advanceTimersByTime(32);
  expect(vi.getTimerCount()).toBe(0);
  reporter.report(piece(" two"));
  vi.advanceTimersByTime(0);
  expect(send.mock.calls).toEqual([[[piece(" two")]]]);
});
