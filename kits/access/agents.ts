// Approvals for the agents that apply the access level themselves. This runs in the worker that drives the program.
import { Approval, Prompt } from "tau/kit";
import type { AgentHost } from "../acp/host-api.ts";
import { requestApproval } from "./approvals.ts";
import type { Asked } from "./cards.ts";
import { questionAboutSecrets, type Reading } from "./reading.ts";

export const foldersOf = ({ cwd, thread }: AgentHost["launch"]): [string, ...string[]] => [
  cwd,
  ...(thread?.addedFolders ?? []),
];

/** Returns the refusal for the agent, or `undefined` if the level, a rule or the user allows what it asks for. */
export async function askOrRemember(
  { launch, peer, ask }: AgentHost,
  { card, subject }: Asked,
): Promise<string | undefined> {
  const { thread } = launch;
  // Full access needs no rule, and a rule that was made outside the sandbox says nothing about a thread inside it.
  if (!thread || thread.access === "full" || thread.access === "sandbox")
    return Approval.refusalIn(await ask({ takesReason: true, ...card }));
  return requestApproval(peer, {
    thread: thread.id,
    folders: foldersOf(launch),
    access: thread.access,
    card,
    subject,
    ask,
  });
}

/** Returns what to ask the user, if the thread is restricted and the call would read a secret. */
export async function secretsAtStake({ launch, peer }: AgentHost, reading: Reading): Promise<Asked | undefined> {
  const access = launch.thread?.access;
  const isChecked =
    access !== "sandbox" && Prompt.restricts(access) && (reading.action === "read" || reading.action === "search");
  return isChecked ? questionAboutSecrets(peer, foldersOf(launch), reading) : undefined;
}

/** For a protocol whose denial carries no text: the message that brings the user's reason to the agent, if there is one. */
export function reasonIn(refusal: string | undefined): string | undefined {
  return refusal === Approval.DENIALS.byUser ? undefined : refusal;
}
