import { agent, type PastEvent } from "../../../machines/protocol/agent.ts";
import type { ConversationInfo, ImportResult } from "../../../machines/protocol/host.ts";
import { titleOf } from "../../../machines/protocol/prompt.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { Database } from "../store/database.ts";
import { Deletions } from "../store/deletions.ts";
import { type ThreadRecord, ThreadTable } from "../store/thread-table.ts";
import { Transcript } from "../store/transcripts.ts";
import { addThread, isOutdated, type Reading, updateThread } from "./imported-thread.ts";
import { withoutRecord } from "./record-prefix.ts";
import type { AgentRuntime } from "./runtime.ts";

const IMPORT_DEADLINE_MS = 600_000;

/** What an import needs of the host's threads. */
export interface ImportTarget {
  readonly database: Database;
  /** Whether a turn or a job is using the thread. */
  isBusy(thread: ThreadRecord): boolean;
  /** `isRewritten`: items were replaced, rather than only added. */
  changed(thread: string, isRewritten: boolean): void;
}

function threadOf(database: Database, conversation: string): ThreadRecord | undefined {
  const id = Transcript.threadOf(database, conversation);
  return id === undefined ? undefined : new ThreadTable(database).get(id);
}

function rewritesOf(database: Database, conversation: string): number | undefined {
  return new Transcript(database, Transcript.threadOf(database, conversation) ?? "").facts.rewrites;
}

/** The conversations that a runtime keeps on this computer, each with its thread if it has one, except deleted ones. */
export async function conversationsOf(
  runtime: Pick<AgentRuntime, "askOnce">,
  database: Database,
): Promise<(ConversationInfo & { thread?: string; outdated?: boolean })[]> {
  const ask = { deadlineMs: IMPORT_DEADLINE_MS, readsHistory: true };
  const found = await runtime.askOnce(({ peer }) => peer.ask(agent, "conversations", {}), ask);
  const deletions = new Deletions(database);
  return found
    .filter(({ id }) => !deletions.includes(id))
    .map((conversation) => {
      const thread = threadOf(database, conversation.id);
      const outdated =
        thread?.trashedAt === null &&
        !conversation.skip &&
        isOutdated(new Transcript(database, thread.id), conversation);
      return { ...conversation, title: withoutRecord(conversation.title), thread: thread?.id, outdated };
    });
}

/** The reason why a thread cannot take a new reading now. */
function obstacleTo(thread: ThreadRecord, target: ImportTarget): string | undefined {
  if (thread.turnMark !== null || target.isBusy(thread))
    return "Its thread is working. Import again when it has finished.";
  // A rewind that can still be undone names items by their numbers, which a new reading may change.
  const { conversation } = new Transcript(target.database, thread.id).facts;
  return conversation === undefined
    ? "Its thread was just rewound or started over. Import again after its next turn."
    : undefined;
}

/** It checks and writes without a pause, so no turn can begin and no thread can be deleted in between. */
export function storeReading(
  runtime: string,
  target: ImportTarget,
  reading: Reading,
): { added?: string; updated?: string; skip?: string } {
  const { database } = target;
  const { id } = reading.conversation;
  if (new Deletions(database).includes(id)) return {};
  const thread = threadOf(database, id);
  if (!thread) return { added: database.transaction(() => addThread(database, runtime, reading)) };
  if (thread.trashedAt !== null) return {};
  const skip = obstacleTo(thread, target);
  if (skip) return { skip };
  return database.transaction(() => updateThread(database, thread.id, reading)) ? { updated: thread.id } : {};
}

/** Makes a thread for each conversation that has none, and updates the others. One that cannot be read does not stop the rest. */
export async function importConversations(
  runtime: Pick<AgentRuntime, "id" | "askOnce">,
  target: ImportTarget,
  wanted: readonly string[],
  deadlineMs = IMPORT_DEADLINE_MS,
): Promise<ImportResult> {
  const result: ImportResult = { threads: [], updated: [], skipped: [], problems: [] };
  if (wanted.length === 0) return result;
  const ids = new Set(wanted);
  const known = wanted.length === 1 ? wanted.find((id) => threadOf(target.database, id)) : undefined;
  let past: PastEvent[] = [];
  const owner = { recalled: (batch: { past: PastEvent[] }) => void past.push(...batch.past) };
  await runtime.askOnce(
    async ({ peer }) => {
      for (const conversation of await peer.ask(agent, "conversations", { only: known })) {
        if (!ids.has(conversation.id) || new Deletions(target.database).includes(conversation.id)) continue;
        const name = titleOf(withoutRecord(conversation.title)) || conversation.id;
        try {
          past = [];
          if (!conversation.skip) await peer.ask(agent, "recall", { conversation: conversation.id });
          const rewrites = rewritesOf(target.database, conversation.id);
          const { added, updated, skip } = conversation.skip
            ? { added: undefined, updated: undefined, skip: conversation.skip }
            : storeReading(runtime.id, target, { conversation, past });
          if (skip) result.skipped.push(`${name}: ${skip}`);
          if (added) result.threads.push(added);
          if (updated) result.updated.push(updated);
          const thread = added ?? updated;
          if (thread) target.changed(thread, rewritesOf(target.database, conversation.id) !== rewrites);
        } catch (error) {
          result.problems.push(`${name}: ${messageOf(error)}`);
        }
      }
    },
    { owner, deadlineMs, readsHistory: true },
  );
  return result;
}
