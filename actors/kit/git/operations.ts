import { existsSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";

const MARKERS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["BISECT_LOG", "bisect"],
] as const;

/** What Git has begun in a checkout and not finished. */
export function operationIn(gitFolder: string): (typeof MARKERS)[number][1] | undefined {
  return MARKERS.find(([file]) => existsSync(join(gitFolder, file)))?.[1];
}

/** Throws a refusal while a merge, rebase or similar operation is in progress in the checkout. */
export function refuseDuringOperation(root: string, gitFolder: string): void {
  const operation = operationIn(gitFolder);
  if (operation) throw new Refusal("busy", `A ${operation} is in progress in ${root}. Finish or abort it first.`);
}
