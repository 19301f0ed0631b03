import { messageOf } from "tau/kit";
import { printOnce } from "../common/host-api.ts";

/** Playwright has no codes for a page that has closed, has crashed or is being replaced by the next. */
const PAGE_GONE =
  /has been closed|(Target|Session|Browser) closed|(Page|Target) crashed|detached|context was destroyed|Not attached to an active page|No target with given id|guid .* was not bound|no object with guid/i;

/** Gives a handler that logs a failure in the worker, unless its page has gone or its message matches `expected`. */
export function logUnlessGone(message: string, expected?: RegExp): (error: unknown) => undefined {
  return (error) => {
    // The lines after the first are Playwright's call log, which can hold addresses and typed text.
    const [reason = ""] = messageOf(error).split("\n");
    if (!PAGE_GONE.test(reason) && !expected?.test(reason)) printOnce(message, reason);
  };
}

export const TIMED_OUT = /Timeout \d+ms exceeded/;
