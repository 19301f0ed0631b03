import type { Clock } from "../../../machines/protocol/clock.ts";
import { holdsText, type Item, type Page } from "../../../machines/protocol/transcript.ts";
import { paced } from "../../system/paced.ts";
import { fillsPage, MAX_MATCHES, partOf, weightOf } from "../paging.ts";
import type { Journal } from "../runtime.ts";
import type { Database } from "../store/database.ts";
import { Transcript } from "../store/transcripts.ts";
import { storedTree } from "./forking.ts";
import { storedRewinding } from "./rewinding.ts";
import { mendSubAgents, subAgentsIn } from "./sub-agents.ts";

function pageBefore(transcript: Transcript, number: number, long = false): Page {
  const items: Item[] = [];
  let characters = 0;
  for (const item of transcript.before(number)) {
    items.push(item);
    characters += weightOf(item);
    if (fillsPage({ items: items.length, characters, atPrompt: item.kind === "user", long })) break;
  }
  const first = items.at(-1)?.entry ?? "1";
  return { items: items.toReversed(), older: first === "1" ? null : first };
}

/** The transcripts in Tau's store. A locator is a thread's id. `changed` tells the search index what to read. */
export function storedJournal(database: Database, clock: Clock, changed: (thread: string) => void): Journal {
  const of = (thread: string): Transcript => new Transcript(database, thread);
  const addNotice = (transcript: Transcript, level: "info" | "warning", text: string): void =>
    transcript.put({ kind: "notice", ...transcript.next(), at: clock.now(), level, text });
  return {
    create({ id }) {
      of(id).note({});
      return id;
    },
    mark: (thread) => of(thread).end,
    latest(thread, mark = of(thread).end) {
      const { model, thinking } = of(thread).facts;
      return { ...pageBefore(of(thread), mark + 1), mark, model, thinking };
    },
    before: (thread, cursor, long) => pageBefore(of(thread), Number(cursor) || 0, long),
    async find(thread, text) {
      const entries: string[] = [];
      for await (const item of paced(of(thread).before(Number.MAX_SAFE_INTEGER)))
        if (holdsText(item, text) && entries.push(item.entry ?? "") >= MAX_MATCHES) break;
      return entries;
    },
    async toolOutput(thread, call, offset) {
      const bytes = Buffer.from(of(thread).wholeOf(call));
      return partOf(bytes.subarray(offset), offset, bytes.length);
    },
    image: async (thread, name) => of(thread).image(name),
    async tally(thread) {
      const transcript = of(thread);
      const { mode, contextTokens, contextWindow, todos } = transcript.facts;
      const { end: mark, prompts: turns } = transcript;
      return { mark, turns, mode, contextTokens, contextWindow, todos, byModel: transcript.spending() };
    },
    promptsSince: (thread, mark) =>
      new Set(
        of(thread)
          .after(mark)
          .flatMap((item) => ("prompt" in item ? (item.prompt ?? []) : [])),
      ),
    mend(thread, notice) {
      const transcript = of(thread);
      database.transaction(() => {
        transcript.closeOpen();
        mendSubAgents(database, thread);
        const since = notice ? transcript.after(notice.mark) : [];
        // If the turn left no item, its prompt is back in the queue and needs no notice.
        if (notice && since.length > 0 && since.at(-1)?.text !== notice.text)
          addNotice(transcript, "warning", notice.text);
      });
      changed(thread);
    },
    addNotice: (thread, text) => addNotice(of(thread), "warning", text),
    rename: changed,
    trash: async (thread) => changed(thread),
    restore: async (thread) => changed(thread),
    rewinding: storedRewinding(database),
    tree: storedTree(database, changed),
    subAgents: (thread) => subAgentsIn(database, thread),
    memory: {
      isLost: (thread) => of(thread).facts.lost === true,
      startOver: (thread) =>
        database.transaction(() => {
          of(thread).note({ conversation: undefined, fork: undefined, lost: undefined, told: 0, totals: undefined });
          addNotice(of(thread), "info", "The agent was given Tau's transcript to continue this conversation.");
        }),
    },
  };
}
