import type { AgentSession } from "@earendil-works/pi-coding-agent";
import type { Entry } from "../journal/entries.ts";

/** Pi stores a blocked call as any failed one. Only the answer of its hook tells them apart. */
export class BlockedCalls {
  readonly #calls = new Set<string | undefined>();

  follow({ agent }: AgentSession): void {
    const askExtensions = agent.beforeToolCall;
    agent.beforeToolCall = async (context, signal) => {
      const verdict = await askExtensions?.(context, signal);
      // A stop dismisses an extension's question, which it may take for a no.
      if (verdict?.block && !signal?.aborted) this.#calls.add(context.toolCall.id);
      return verdict;
    };
  }

  tag(entry: Entry): void {
    if (this.#calls.delete(entry.message?.toolCallId)) entry.tauBlocked = true;
  }
}
