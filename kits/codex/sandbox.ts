import type { AgentHost } from "tau/kit/agent";
import type { Opened, Sandbox } from "./wire.ts";

const READ_ONLY: Sandbox = { type: "readOnly", networkAccess: false };
const WORKSPACE: Sandbox = {
  type: "workspaceWrite",
  writableRoots: [],
  networkAccess: false,
  excludeTmpdirEnvVar: false,
  excludeSlashTmp: false,
};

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
  if (access === "read-only") return { sandboxPolicy: READ_ONLY, approvalPolicy: "never" };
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
