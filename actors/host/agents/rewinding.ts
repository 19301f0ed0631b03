import * as z from "zod/mini";
import { forkPoint } from "../../../machines/protocol/agent.ts";
import { spending } from "../../../machines/protocol/models.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { todo } from "../../../machines/protocol/todos.ts";
import type { Journal } from "../runtime.ts";
import type { Database } from "../store/database.ts";
import { Transcript } from "../store/transcripts.ts";

const left = z.object({
  numbers: z.array(z.int()),
  /** What the model did not see of the items before those. Going back further meanwhile may have hidden more. */
  hiddenBefore: z.optional(z.array(z.int())),
  conversation: z.optional(z.string()),
  fork: z.optional(forkPoint),
  imported: z.optional(z.boolean()),
  told: z.optional(z.int()),
  todos: z.optional(z.array(todo)),
  totals: z.optional(z.record(z.string(), spending)),
});

/** Rewinding leaves the agent's conversation untouched, and starts a new one from the turns that remain. */
export function storedRewinding(database: Database): NonNullable<Journal["rewinding"]> {
  const rememberedFrom = (transcript: Transcript, entry: string): number[] => {
    const later = transcript.after((Number(entry) || 0) - 1);
    if (later[0]?.entry !== entry) throw new Refusal("not-found", `The thread has no message ${entry}.`);
    return later.filter(({ forgotten }) => !forgotten).map((item) => Number(item.entry));
  };
  return {
    position(thread, entry) {
      const transcript = new Transcript(database, thread);
      const { conversation, fork, told, totals, todos, imported } = transcript.facts;
      const [numbers, hiddenBefore] = [rememberedFrom(transcript, entry), transcript.forgottenBefore(Number(entry))];
      return JSON.stringify({ numbers, hiddenBefore, conversation, fork, told, totals, todos, imported });
    },
    async back(thread, entry) {
      const transcript = new Transcript(database, thread);
      const numbers = rememberedFrom(transcript, entry);
      database.transaction(() => {
        transcript.setForgotten(numbers, true);
        transcript.note(transcript.forkedAt(Number(entry) - 1));
      });
    },
    async forward(thread, position) {
      const transcript = new Transcript(database, thread);
      const { numbers, hiddenBefore, ...kept } = Refusal.unlessValid(left, JSON.parse(position), "position");
      const { conversation, fork, told, totals, todos, imported } = kept;
      const wasHidden = new Set(hiddenBefore);
      const hiddenSince = hiddenBefore
        ? transcript.forgottenBefore(numbers[0] ?? 0).filter((number) => !wasHidden.has(number))
        : [];
      database.transaction(() => {
        transcript.setForgotten([...hiddenSince, ...numbers], false);
        // Turns that have run meanwhile are in a conversation that lacks the restored ones.
        transcript.dropForkPointsAfter(numbers.at(-1) ?? transcript.end);
        transcript.note({ conversation, fork, told, totals, todos, imported });
      });
    },
  };
}
