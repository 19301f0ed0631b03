import { DEFAULT_MODE } from "../../../machines/protocol/prompt.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { clip, type Item, type ItemOf } from "../../../machines/protocol/transcript.ts";
import type { Journal } from "../runtime.ts";
import type { Database } from "../store/database.ts";
import { Transcript } from "../store/transcripts.ts";
import { storedRewinding } from "./rewinding.ts";

const NODE_TEXT_LENGTH = 200;

const isMessage = (item: Item): item is ItemOf<"user" | "assistant"> =>
  item.kind === "user" || item.kind === "assistant";

/** Forks and edits of a stored transcript. The agent's program forks its own conversation when the next turn starts. */
export function storedTree(database: Database, changed: (thread: string) => void): NonNullable<Journal["tree"]> {
  const of = (thread: string): Transcript => new Transcript(database, thread);
  const itemAt = (thread: string, entry: string): Item | undefined => {
    const [item] = of(thread).before((Number(entry) || 0) + 1);
    return item?.entry === entry ? item : undefined;
  };
  /** The number of the last item that stays. A prompt itself does not stay, and its text is returned. */
  const cutAt = (thread: string, entry?: string): { last: number; text?: string } => {
    if (entry === undefined) return { last: of(thread).end };
    const item = itemAt(thread, entry);
    if (!item || !isMessage(item)) throw new Refusal("not-found", `The thread has no message ${entry}.`);
    if (item.forgotten)
      throw new Refusal("invalid", "The thread was rewound to before that message, so it cannot continue from there.");
    return item.kind === "user" ? { last: Number(entry) - 1, text: item.text } : { last: Number(entry) };
  };
  return {
    linear: true,
    async nodes(thread) {
      const messages = of(thread)
        .after(0)
        .filter((item) => !item.forgotten)
        .filter(isMessage);
      return messages.map(({ entry = "", kind, text }, at) => ({
        entry,
        parent: messages[at - 1]?.entry ?? null,
        role: kind,
        text: clip(text, NODE_TEXT_LENGTH).replaceAll(/\s+/g, " "),
        active: true,
      }));
    },
    async promptAt(thread, entry) {
      const prompt = itemAt(thread, entry);
      if (prompt?.kind !== "user") return undefined;
      // An imported prompt has no choices, and runs again in the thread's present mode.
      const {
        model,
        thinking,
        mode = DEFAULT_MODE,
      } = prompt.choices ?? { mode: prompt.prompt ? undefined : of(thread).facts.mode };
      return { prompt, model, thinking, mode };
    },
    async goTo(thread, entry) {
      const { last, text } = cutAt(thread, entry);
      if (last < of(thread).end) await storedRewinding(database).back(thread, String(last + 1));
      return text;
    },
    planFork: (thread, { id }, entry) => ({ locator: id, text: cutAt(thread, entry).text }),
    async fork(thread, { journal }, entry) {
      const [source, copy] = [of(thread), of(journal)];
      const { last } = cutAt(thread, entry);
      const { model, thinking, mode, contextWindow, todos } = source.facts;
      database.transaction(() => {
        source.copyTo(journal, last);
        // The source may be in the middle of a turn.
        copy.closeOpen();
        copy.note({
          model,
          thinking,
          mode,
          contextWindow,
          ...copy.forkedAt(last),
          ...(last === source.end && { todos }),
        });
      });
      changed(journal);
    },
    discardFork: async (thread) => database.transaction(() => of(thread).remove()),
  };
}
