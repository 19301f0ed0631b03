import { agent, type PastEvent } from "../../../machines/protocol/agent.ts";
import type { ConversationInfo } from "../../../machines/protocol/host.ts";
import { titleOf } from "../../../machines/protocol/prompt.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { Database } from "../store/database.ts";
import { Deletions } from "../store/deletions.ts";
import { ThreadTable } from "../store/thread-table.ts";
import { Transcript } from "../store/transcripts.ts";
import { Recorder } from "./recorder.ts";
import type { AgentRuntime } from "./runtime.ts";

const IMPORT_DEADLINE_MS = 600_000;

/** The conversations that a runtime keeps on this computer, each with its thread if it has one, except deleted ones. */
export async function conversationsOf(
  runtime: AgentRuntime,
  database: Database,
): Promise<(ConversationInfo & { thread?: string })[]> {
  const found = await runtime.askOnce(({ peer }) => peer.ask(agent, "conversations", {}));
  const threads = Transcript.conversations(database);
  const deletions = new Deletions(database);
  return found
    .filter(({ id }) => !deletions.includes(id))
    .map((conversation) => ({ ...conversation, thread: threads.get(conversation.id) }));
}

function store(database: Database, runtime: string, found: ConversationInfo, past: readonly PastEvent[]): string {
  const id = crypto.randomUUID();
  const transcript = new Transcript(database, id);
  let now = found.updatedAt;
  const recorder = new Recorder(
    transcript,
    () => now,
    () => {},
  );
  for (const { at, event } of past) {
    now = at;
    if (event.type === "prompted") recorder.prompted(event.text);
    else recorder.record(event);
  }
  recorder.endTurn();
  transcript.note({ conversation: found.id, told: transcript.end, imported: true });
  const { cwd, title, updatedAt } = found;
  new ThreadTable(database).add({ id, runtime, journal: id, cwd, title: titleOf(title), updatedAt });
  return id;
}

/** Makes a thread for each conversation that has none. One that cannot be read does not stop the others. */
export async function importConversations(
  runtime: AgentRuntime,
  database: Database,
  wanted: readonly string[],
  added: (thread: string) => void,
): Promise<{ threads: string[]; problems: string[] }> {
  const [threads, problems]: [string[], string[]] = [[], []];
  const ids = new Set(wanted);
  let past: PastEvent[] = [];
  const owner = { recalled: (batch: { past: PastEvent[] }) => void past.push(...batch.past) };
  await runtime.askOnce(
    async ({ peer }) => {
      for (const found of (await peer.ask(agent, "conversations", {})).filter(({ id }) => ids.has(id))) {
        try {
          past = [];
          await peer.ask(agent, "recall", { conversation: found.id });
          if (Transcript.conversations(database).has(found.id) || new Deletions(database).includes(found.id)) continue;
          const thread = database.transaction(() => store(database, runtime.id, found, past));
          threads.push(thread);
          added(thread);
        } catch (error) {
          problems.push(`${titleOf(found.title)}: ${messageOf(error)}`);
        }
      }
    },
    { owner, deadlineMs: IMPORT_DEADLINE_MS },
  );
  return { threads, problems };
}
