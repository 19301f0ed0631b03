import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { messageOf, Refusal } from "tau/kit";
import { ACTS, MAX_WAIT_SECONDS, type Outcome } from "./acts.ts";
import type { ThreadPage } from "./thread-page.ts";
import { type ToolName, TOOLS } from "./tools.ts";

const DEADLINE_SECONDS = 20;
const HUNG = "The page stopped responding and was closed.";
const SHOWN_ERRORS = 5;

/** Playwright's message, without its method's name and with the end of its log, which says what was in the way. */
export function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const [said = "", log = ""] = stripVTControlCharacters(messageOf(error)).split("\nCall log:\n");
  const steps = new Set(log.split("\n").map((line) => line.replace(/^[\s-]*(\d+ × )?/, "")));
  const usefulLines = [...steps].filter((line) => line && !/^(retrying|waiting \d+ms)/.test(line)).slice(-3);
  const text = [said.replace(/^\w+\.\w+: (Error: )?|\n +at .*/g, "").trim(), ...usefulLines].join("\n");
  return new Refusal("failed", text.slice(0, 4000).toWellFormed());
}

export async function callTool(of: ThreadPage, tool: ToolName, input: unknown, stop: AbortSignal): Promise<Outcome> {
  stop.throwIfAborted();
  using _held = of.hold();
  const seconds = DEADLINE_SECONDS + (tool === "wait" || tool === "open" ? MAX_WAIT_SECONDS : 0);
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(new Refusal("failed", `No result after ${seconds} s.`)), seconds * 1000);
  const signal = AbortSignal.any([stop, over.signal]);
  const [logged, notes] = [of.log.revision, [] as string[]];
  const work = async (): Promise<Outcome> => {
    await Promise.all([of.currentPolicy(), of.readSettings()]);
    const { dialog } = of.status;
    if (dialog && "readOnly" in TOOLS[tool] && tool !== "console")
      throw new Refusal("busy", `The page waits for an answer to its ${dialog.kind}: ${dialog.message}`);
    if (dialog && tool !== "console") await of.front.answer(false);
    signal.throwIfAborted();
    return ACTS[tool](of, input as never, signal);
  };
  of.accepted = "readOnly" in TOOLS[tool] ? undefined : notes;
  try {
    const outcome = await Promise.race([work(), once(signal, "abort").then(() => Promise.reject(signal.reason))]);
    const errors = tool === "console" ? [] : of.log.errorsSince(logged).slice(-SHOWN_ERRORS);
    const more = [
      ...notes.slice(0, SHOWN_ERRORS).map((note) => `Accepted the dialog ${note}`),
      ...errors.map(({ text }) => `Console error: ${text.slice(0, 300).toWellFormed()}`),
    ];
    return { ...outcome, text: [outcome.text, ...more].join("\n") };
  } catch (error) {
    const isLate = over.signal.aborted || (error instanceof Error && error.name === "TimeoutError");
    // It would fail every later call too.
    if (!isLate || of.status.loading || !(await of.life.value?.front?.hangs())) throw toRefusal(error);
    of.ended(HUNG);
    throw new Refusal("failed", HUNG);
  } finally {
    clearTimeout(timer);
    over.abort();
    of.accepted = undefined;
    of.life.value?.profile.saveSoon();
  }
}
