import { readableError } from "../../../machines/host/provider-errors.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import type { HostDependencies } from "./dependencies.ts";

export const SIDE_QUESTION_DEADLINE_MS = 300_000;

/** Waits for a runtime's answer to a side question. Each way to fail is a sentence for the user. */
export async function sideAnswer(asked: Promise<string>, clock: HostDependencies["clock"]): Promise<string> {
  const late = Promise.withResolvers<never>();
  const timer: unknown = clock.setTimeout(
    () => late.reject(new Refusal("failed", "The model did not answer within five minutes.")),
    SIDE_QUESTION_DEADLINE_MS,
  );
  try {
    const answer = await Promise.race([asked, late.promise]);
    if (answer.trim() !== "") return answer;
  } catch (error) {
    const { text, raw } = readableError(messageOf(error));
    throw raw ? new Refusal("failed", text) : error;
  } finally {
    clock.clearTimeout(timer);
  }
  throw new Refusal("failed", "The model gave no answer. If the question needs tools, send it as a prompt.");
}
