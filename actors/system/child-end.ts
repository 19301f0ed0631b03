import type { ChildProcess } from "node:child_process";

/** How long to wait for the rest of a program's output after it has exited. */
const LAST_OUTPUT_MS = 200;

/**
 * Calls `ended` once, when the program has exited and its output has been read. Node's `close` event is not enough:
 * it never comes while a process that the program left in the background holds one of the pipes.
 */
export function onChildEnd(
  child: ChildProcess,
  ended: (code: number | null, signal: NodeJS.Signals | null) => void,
): void {
  child.once("exit", (code, signal) => {
    let isReported = false;
    const report = (): void => {
      clearTimeout(timer);
      if (!isReported) ended(code, signal);
      isReported = true;
    };
    // After a long task, timers run before the pipes are read. An immediate runs after that.
    const timer = setTimeout(() => setImmediate(report), LAST_OUTPUT_MS);
    child.once("close", report);
  });
}
