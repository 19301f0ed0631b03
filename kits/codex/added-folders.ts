import type { Opened, Sandbox } from "./wire.ts";

/**
 * Adds a thread's added folders to a turn's limits. Codex tells the model of its workspace roots, and a permission
 * profile covers them. They are always sent, since a resumed thread would otherwise keep a folder that was removed.
 */
export function withAddedFolders(limits: { sandboxPolicy?: Sandbox }, own: Opened, added: readonly string[]): object {
  const { sandboxPolicy: sandbox } = limits;
  const roots = Array.isArray(sandbox?.writableRoots) ? (sandbox.writableRoots as string[]) : [];
  return {
    ...limits,
    ...(own.runtimeWorkspaceRoots && { runtimeWorkspaceRoots: [...own.runtimeWorkspaceRoots, ...added] }),
    ...(sandbox?.type === "workspaceWrite" && { sandboxPolicy: { ...sandbox, writableRoots: [...roots, ...added] } }),
  };
}
