// How another kit's host part sends a prompt that no person has just written.
import { readOnce, Refusal, threadAt, threads } from "tau/kit";
import type { Peer } from "../common/api.ts";
import { promptIdOf } from "./prompt-id.ts";
import { type Trigger, triggers } from "./protocol.ts";

export { costOf, limitReached } from "./limits.ts";
export { DEFAULT_LIMITS, type Limits } from "./protocol.ts";
export { plainText, quoted, shortened } from "./quoted.ts";
export { promptIdOf, type Trigger };

/**
 * Resolves with the prompt's id once it is stored. A repeat sends nothing, however late it comes, so after a restart or
 * a rejection, fire it again.
 */
export function fire({ peer }: { readonly peer: Peer }, trigger: Trigger): Promise<string> {
  return peer.ask(triggers, "fire", trigger);
}

/** Takes a trigger's prompt back, wherever it is: it is refused from now on, leaves the queue, or has its turn stopped. */
export async function cancel(peer: Peer, { id, thread }: Pick<Trigger, "id" | "thread">): Promise<void> {
  const prompt = promptIdOf(id);
  if ((await peer.ask(threads, "recall", { thread, prompt, withdraw: true })) !== "accepted") return;
  const view = await readOnce(peer, threadAt(thread)).catch(Refusal.ignore("not-found"));
  if (view?.info.turnPrompt === prompt) await peer.ask(threadAt(thread), "stop", {});
}
