import type { PromptContent } from "../protocol/prompt.ts";
import type { ThreadView } from "../protocol/thread.ts";
import type { Outgoing } from "./outbox.ts";

/** A prompt that is not in the transcript yet. */
export interface Pending {
  readonly id: string;
  readonly content: PromptContent;
  /** `next`: it is about to open a turn, and looks as it will then. The last three are still on this device. */
  readonly state: "next" | "waiting" | "held" | "steering" | "sending" | "offline" | "refused";
  readonly refusal?: string;
  readonly continuation?: boolean;
}

/** The host's queue, then this device's outbox. A prompt that is on its way from one place to the next shows once. */
export function pendingPrompts(
  view: Partial<Pick<ThreadView, "info" | "queue" | "items">>,
  outgoing: readonly Outgoing[],
  online: boolean,
): Pending[] {
  const { info, queue = [], items = [] } = view;
  const starting = info?.phase === "slot" || info?.phase === "starting";
  const next = info?.turnPrompt ?? (starting ? queue.find(({ state }) => state === "waiting")?.id : undefined);
  const queued = queue.map(({ id, state, continuation, ...content }): Pending => {
    return { id, content, continuation, state: id === next ? "next" : state === "sent" ? "steering" : state };
  });
  const isKnown = (id: string): boolean =>
    queue.some((prompt) => prompt.id === id) || items.some((item) => "prompt" in item && item.prompt === id);
  const local = outgoing
    .filter(({ id }) => !isKnown(id))
    .map(({ id, content, refusal }, index): Pending => {
      const state =
        refusal !== undefined ? "refused" : !online ? "offline" : index === 0 && !info?.phase ? "next" : "sending";
      return { id, content, refusal, state };
    });
  return [...queued, ...local];
}
