// The checks for the tools that do not run inside the sandbox: an agent's file tools, and those of extensions and kits.
import { Approval } from "tau/kit";
import { Folder } from "tau/kit/host";
import * as z from "zod/mini";
import { asPiReads, filesMeantBy, isSecret, requestApproval } from "../access/api.ts";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import type { Plan } from "./plan.ts";
import { OUTSIDE_TOOL } from "./protocol.ts";
import type { ThreadSandbox } from "./thread-sandbox.ts";

/** These act only through calls that are checked one by one, or through threads that are sandboxed as well. */
const CONTAINED_TOOL = new RegExp(
  `^(${OUTSIDE_TOOL}|agent_(spawn|message|wait|list|stop)|ask_questions|propose_plan|server_stop)$`,
);
/** This kit runs its display, and every action on it, inside the sandbox. */
const CONTAINED_KIT = "tau.computer-use";
const PATH_FIELDS = ["path", "file_path", "filePath", "filepath", "notebook_path", "dir_path"];

const inputOf = ({ input }: Call): Record<string, unknown> =>
  z.record(z.string(), z.unknown()).safeParse(input).data ?? {};

export function isWritable({ forSupervisor: { commands }, secrets }: Plan, path: string, cwd: string): boolean {
  // A name may be spelled in another case, which some file systems ignore.
  const isIn = (file: string, folders: readonly string[]): boolean =>
    folders.some((folder) => Folder.isWithin(file.toLowerCase(), folder.toLowerCase()));
  const isAllowed = (file: string): boolean =>
    commands.writable.some((folder) => Folder.isWithin(file, folder)) && !isIn(file, commands.readOnly);
  return filesMeantBy(path, cwd).every(isAllowed) && !isHidden(secrets, commands.writable, path, cwd);
}

function isHidden(secrets: Plan["secrets"], writable: readonly string[], path: string, cwd: string): boolean {
  const isInWritable = filesMeantBy(path, cwd).every((file) =>
    writable.some((folder) => Folder.isWithin(file, folder)),
  );
  // A worktree lies inside a hidden folder, beside those of other threads.
  const paths = isInWritable
    ? secrets.paths.filter((secret) => !writable.some((folder) => Folder.isWithin(folder, secret)))
    : secrets.paths;
  return isSecret({ ...secrets, paths }, path, cwd);
}

export const isReadable = ({ secrets, forSupervisor }: Plan, path: string, cwd: string): boolean =>
  !isHidden(secrets, forSupervisor.commands.writable, path, cwd);

/** Returns what the sandbox blocks of a file tool's call. */
function blockedPathIn(call: Call, plan: Plan): string | undefined {
  const input = inputOf(call);
  const named = PATH_FIELDS.flatMap((field) => (typeof input[field] === "string" ? [input[field]] : []));
  const writes = call.action === "edit" || call.action === "write";
  const isAllowed = writes ? isWritable : isReadable;
  const path = named.find((one) => !isAllowed(plan, one, call.cwd) || !isAllowed(plan, asPiReads(one), call.cwd));
  return path === undefined ? undefined : `${writes ? "Writing" : "Reading"} ${path} was blocked.`;
}

export async function checkCall(
  peer: Peer,
  call: Call,
  sandbox: ThreadSandbox | undefined,
  report: (line: string) => void,
): Promise<string | undefined> {
  const { name, action, thread, cwd, addedFolders, signal } = call;
  if (!sandbox?.plan) return "The thread's sandbox is not running, so no tool runs. Send the prompt again.";
  if (action === "run" || CONTAINED_TOOL.test(name) || call.kit === CONTAINED_KIT) return undefined;
  if (action !== "other") {
    const blocked = blockedPathIn(call, sandbox.plan);
    if (blocked === undefined) return undefined;
    report(blocked);
    return `${blocked} This thread runs in a sandbox. If the task needs this, use ${OUTSIDE_TOOL}.`;
  }
  const { url } = inputOf(call);
  if (name === "WebFetch") return sandbox.network.decide(URL.parse(String(url))?.hostname ?? "", signal);
  const card = Approval.card(
    `Use ${name}?`,
    "code",
    [JSON.stringify(call.input, null, 2)],
    "This tool runs outside the sandbox.",
  );
  return requestApproval(peer, {
    thread,
    folders: [cwd, ...addedFolders],
    subject: { kind: "tool", name },
    card,
    ask: call.ask,
  });
}
