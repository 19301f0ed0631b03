import type { Checkout, Worktree } from "./protocol.ts";

export function nameOf({ branch, head, operation }: Checkout): string {
  return (branch ?? `Detached at ${head?.slice(0, 7)}`) + (operation ? ` (${operation} in progress)` : "");
}

export const isRemovable = ({ merged, changed }: Worktree): boolean => merged && changed === 0;
