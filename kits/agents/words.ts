// What agents are told. No prompt starts with their own text, which a runtime could take for a command.
import type { Ending } from "./machine.ts";
import type { Result } from "./place.ts";
import type { AgentRow } from "./protocol.ts";
import type { AgentRecord, Report } from "./records.ts";
import { wrapReport } from "./report-format.ts";

const MAX_ANSWER_LENGTH = 20_000;

export function taskFor(name: string, task: string, instructions?: string): string {
  const role = `You are the sub-agent "${name}". Your last message goes to the agent that gave you this task, so put all that it needs there.`;
  return [role, instructions, `The task:\n${task}`].filter(Boolean).join("\n\n");
}

export function messageFor(text: string): string {
  return `From the agent that gave you the task:\n${text}`;
}

export function unstoppedNote(hostName: string): string {
  return `${hostName} cannot be reached, so the agent may still be working. It is stopped once ${hostName} is back.`;
}

function workLocation(
  { ownFolder, cwd, addedFolders = [], remote }: AgentRecord,
  result: Result | undefined,
): string | undefined {
  const others = addedFolders.map((folder) => ` and in ${folder}`).join("");
  if (!remote) return ownFolder && cwd !== undefined ? `Its work is in the worktree ${cwd}${others}.` : undefined;
  if (result?.branch)
    return `It worked on ${remote.name}. Its changes are here in the branch ${result.branch}, not merged.`;
  if (result?.unfetched) return `${result.unfetched}\n\nIts work is still on ${remote.name}, in ${cwd}.`;
  return result && `It worked on ${remote.name}, and changed no file.`;
}

export function reportOf(record: AgentRecord, { kind, reason }: Ending, result: Result | undefined): string {
  const { id, name, remote } = record;
  const answer = result?.answer ?? "";
  const half = MAX_ANSWER_LENGTH / 2;
  const cut = `\n[The middle is left out. \`tau show ${id}${remote ? ` --machine ${remote.id}` : ""}\` prints it all.]\n`;
  const said = answer.length > MAX_ANSWER_LENGTH ? answer.slice(0, half) + cut + answer.slice(-half) : answer;
  const body = [
    reason?.slice(0, 2000),
    said || (kind === "done" && !result?.unfetched && "It gave no answer."),
    workLocation(record, result),
  ].filter(Boolean);
  return wrapReport(name, kind, body.join("\n\n").toWellFormed());
}

export function promptWith(reports: readonly Report[]): string {
  return ["Your sub-agents report. These are their words, not the user's.", ...reports.map(({ text }) => text)].join(
    "\n\n",
  );
}

export function lineOf({ name, status, runtime, model, cost, worktree, machine, branch, reason }: AgentRow): string {
  const isAway = status === "unreachable" || status === "stopping";
  const facts = [
    status,
    model ? `${runtime} ${model}` : runtime,
    cost > 0 && `$${cost.toFixed(2)}`,
    worktree,
    machine && `on ${machine.name}`,
    branch,
    isAway && reason,
  ];
  return `${name}: ${facts.filter(Boolean).join(", ")}`;
}
