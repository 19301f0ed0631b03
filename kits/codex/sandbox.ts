import { existsSync } from "node:fs";
import { foldersOf, realPathOf, secretsFor } from "../access/api.ts";
import type { AgentHost } from "../acp/host-api.ts";
import type { Opened, Sandbox } from "./wire.ts";

const READ_ONLY_PROFILE = "tau-read-only";
const WORKSPACE: Sandbox = {
  type: "workspaceWrite",
  writableRoots: [],
  networkAccess: false,
  excludeTmpdirEnvVar: false,
  excludeSlashTmp: false,
};

/** A read-only Codex asks about nothing, so its sandbox is made to hide the secrets. Returns the config for that. */
export async function profileFor({ launch, peer }: AgentHost): Promise<object> {
  if (launch.thread?.access !== "read-only") return {};
  const { paths, globs, readable } = await secretsFor(peer, foldersOf(launch));
  const real = (list: readonly string[]): string[] =>
    list.filter((path) => existsSync(path)).map((path) => realPathOf(path));
  const filesystem = Object.fromEntries([
    ...[...real(paths), ...globs].map((path) => [path, "deny"] as const),
    ...real(readable).map((path) => [path, "read"] as const),
  ]);
  return {
    default_permissions: READ_ONLY_PROFILE,
    [`permissions.${READ_ONLY_PROFILE}`]: {
      extends: ":read-only",
      // Without a depth, Codex warns about each glob at every start.
      filesystem: { ...filesystem, glob_scan_max_depth: 100 },
    },
  };
}

/** A turn's sandbox and approvals. `own` is what the user's config gives a new thread. */
export function limitsFor({ access, policy }: NonNullable<AgentHost["launch"]["thread"]>, own: Opened): object {
  const { approvalPolicy, approvalsReviewer, sandbox, activePermissionProfile: profile } = own;
  // Its commands are in Tau's sandbox already. It still asks about the user's MCP tools, which are not.
  if (access === "sandbox")
    return {
      sandboxPolicy: { type: "externalSandbox", networkAccess: "enabled" },
      approvalPolicy: "on-request",
      approvalsReviewer: "user",
    };
  // Codex's sandbox allows either all network access or none, and an approved command may leave the sandbox.
  const isOffline = policy.network !== "any";
  if (access === "read-only") return { permissions: READ_ONLY_PROFILE, approvalPolicy: "never" };
  const asks = access === "ask" || access === "edits";
  if (isOffline && (asks || (access === "default" && approvalPolicy === "untrusted")))
    throw new Error(
      `Codex cannot both ask before a command and keep it off the network. ${policy.reason ?? ""}`.trim(),
    );
  if (access === "full")
    return { sandboxPolicy: isOffline ? WORKSPACE : { type: "dangerFullAccess" }, approvalPolicy: "never" };
  const usual = profile ? { permissions: profile.id } : { sandboxPolicy: sandbox };
  if (asks) return { ...usual, approvalPolicy: "untrusted", approvalsReviewer: "user" };
  if (!isOffline) return { ...usual, approvalPolicy, approvalsReviewer };
  if (sandbox.type !== "readOnly" && sandbox.type !== "workspaceWrite")
    return { sandboxPolicy: WORKSPACE, approvalPolicy: "never" };
  return {
    ...(sandbox.networkAccess ? { sandboxPolicy: { ...sandbox, networkAccess: false } } : usual),
    approvalPolicy: "never",
  };
}
