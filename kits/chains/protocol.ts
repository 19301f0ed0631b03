import { Refusal } from "tau/kit";
import * as z from "zod/mini";
import type { Peer, ThreadRow } from "../common/api.ts";
import { workspace } from "../workspace/protocol.ts";

export const KIT = "tau.chains";
export const STATUS = "after";
export const MAX_AWAITED = 50;

/** The options of a prompt that this kit blocks. */
export const chainOptions = z.object({
  /** `branch` is that of the thread's worktree, which may have been removed since. */
  after: z
    .array(z.object({ id: z.string(), branch: z.optional(z.string()) }))
    .check(z.minLength(1), z.maxLength(MAX_AWAITED, `a prompt can wait for up to ${MAX_AWAITED} threads`)),
  /** The user chose a base for the new worktree, so the others' work is merged into that. */
  keepsBase: z.optional(z.boolean()),
  /** The thread existed before, and the others' work is merged into the worktree that it has. */
  merges: z.optional(z.boolean()),
});
export type ChainOptions = z.infer<typeof chainOptions>;
type Awaited = ChainOptions["after"][number];

export async function awaited(peer: Peer, { id, cwd, project }: ThreadRow): Promise<Awaited> {
  if (project === undefined) return { id };
  return { id, branch: (await peer.ask(workspace, "checkout", { cwd }).catch(Refusal.ignore("not-found")))?.branch };
}

/** Whether one of the threads has a worktree of that project, so that only a new worktree can have its work. */
export function needsWorktree(rows: readonly ThreadRow[], cwd: string): boolean {
  const isWithin = (folder: string): boolean => cwd === folder || cwd.startsWith(`${folder}/`);
  return rows.some((row) => row.project !== undefined && isWithin(row.project));
}
