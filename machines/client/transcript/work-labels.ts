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

/** The past tense is only for calls that succeeded. */
export function verbOf({ action, status, name }: Tool): string {
  if (action === "other") return name;
  return WORDS[action][status === "running" ? "doing" : status === "done" ? "did" : "tried"];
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
  if (info.phase === "saving") return { text: `The end of this turn cannot be saved (${info.activity}). Trying again` };
  if (running && spokenFor.includes(running)) return { text: verbOf(running), subject: running.subject };
  return { text: info.activity ?? (spokenFor.length > 0 ? summaryOf(spokenFor) : "Working") };
}
