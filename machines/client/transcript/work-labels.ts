import type { Question } from "../../protocol/question.ts";
import type { ThreadInfo } from "../../protocol/thread.ts";
import type { Item, ItemOf, ToolAction } from "../../protocol/transcript.ts";

type Tool = ItemOf<"tool">;

const WORDS: Record<ToolAction, { tried: string; doing: string; did: string; noun: string }> = {
  read: { tried: "Read", doing: "Reading", did: "Read", noun: "file" },
  edit: { tried: "Edit", doing: "Editing", did: "Edited", noun: "file" },
  write: { tried: "Write", doing: "Writing", did: "Wrote", noun: "file" },
  run: { tried: "Run", doing: "Running", did: "Ran", noun: "command" },
  search: { tried: "Search", doing: "Searching", did: "Searched", noun: "time" },
  other: { tried: "Use", doing: "Using", did: "Used", noun: "tool" },
};

/** How a row words the calls of one tool. */
export interface ToolWords {
  /** For a call that did not succeed, one that runs and one that did succeed: "Wait", "Waiting", "Waited". */
  readonly verbs: readonly [tried: string, doing: string, did: string];
  /** Picks what follows the verb from the call's arguments. Anything but text is left out. */
  readonly subject?: (input: Record<string, unknown>) => unknown;
}

function subjectOf({ input, subject }: Tool, words: ToolWords | undefined): string {
  try {
    const picked = words?.subject ? words.subject(JSON.parse(input) as Record<string, unknown>) : subject;
    return typeof picked === "string" ? picked : "";
  } catch {
    // The arguments were cut short, or the model gave others than the tool takes.
    return subject;
  }
}

/** The past tense is only for calls that succeeded. */
export function wordsOf(tool: Tool, own?: ToolWords): { verb: string; subject: string } {
  const { action, status, name } = tool;
  const { tried, doing, did } = WORDS[action];
  const verbs = own?.verbs ?? (action === "other" ? ([name, name, name] as const) : ([tried, doing, did] as const));
  return { verb: verbs[status === "running" ? 1 : status === "done" ? 2 : 0], subject: subjectOf(tool, own) };
}

export function isAboutFile({ action }: Tool): boolean {
  return action === "read" || action === "edit" || action === "write";
}

/** "Read 3 files and ran 2 commands". A file counts once, however often it was touched. */
export function summaryOf(tools: readonly Tool[]): string {
  const clauses = [...Map.groupBy(tools, ({ action }) => action)].map(([action, calls], index) => {
    const count = new Set(calls.map((call) => (isAboutFile(call) ? call.subject : call.id))).size;
    const { did, noun } = WORDS[action];
    const amount = count > 1 ? `${count} ${noun}s` : action === "search" ? "once" : `1 ${noun}`;
    return `${index === 0 ? did : did.toLowerCase()} ${amount}`;
  });
  return clauses.length > 1 ? `${clauses.slice(0, -1).join(", ")} and ${clauses.at(-1)}` : clauses.join();
}

/** Formats a length of time, such as "45s". */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor((seconds % 3600) / 60)}m`;
}

/** The one line that says what a running turn is doing. `subject` is a command or a path. */
export function liveLabel(
  info: Pick<ThreadInfo, "phase" | "activity">,
  question: Question | undefined,
  turn: readonly Item[],
  spokenFor: readonly Tool[],
  labels?: ReadonlyMap<string, ToolWords>,
): { text: string; subject?: string } {
  const running = turn.find((item): item is Tool => item.kind === "tool" && item.status === "running");
  if (question?.approval) {
    const purpose =
      running?.action === "run"
        ? " to run a command"
        : running?.action === "edit" || running?.action === "write"
          ? " to edit"
          : "";
    return { text: `Waiting for permission${purpose}` };
  }
  if (question) return { text: "Waiting for your answer" };
  if (info.phase === "slot") return { text: "Waiting for another thread to finish" };
  if (info.phase === "starting") return { text: "Starting" };
  if (info.phase === "stopping") return { text: "Stopping" };
  if (info.phase === "saving") return { text: `This turn could not be saved (${info.activity}). Trying again` };
  if (running && spokenFor.includes(running)) {
    const { verb, subject } = wordsOf(running, labels?.get(running.name));
    return { text: verb, subject };
  }
  return { text: info.activity ?? (spokenFor.length > 0 ? summaryOf(spokenFor) : "Working") };
}
