import { counted } from "tau/kit";
import type { Checkout, Distance, Overlap, Update, Worktree } from "./protocol.ts";

const NAMED_FILES = 50;

export function nameOf({ branch, head, operation }: Checkout): string {
  // A new worktree's files are checked out by its first turn, which may be waiting for other threads.
  const note = operation === "checkout" ? "not checked out yet" : operation && `${operation} in progress`;
  return (branch ?? `Detached at ${head?.slice(0, 7)}`) + (note ? ` (${note})` : "");
}

export function describeDistance({ name, ahead, behind }: Distance): string {
  if (ahead === 0) return behind === 0 ? `Up to date with ${name}` : `${counted(behind, "commit")} behind ${name}`;
  return `${counted(ahead, "commit")} ahead of ${name}${behind > 0 ? ` and ${behind} behind` : ""}`;
}

export const isRemovable = ({ merged, changed }: Worktree): boolean => merged && changed === 0;

export function describeState({ problem, merged, changed, base }: Worktree): string {
  const commits = base && (merged ? `Merged into ${base.name}` : describeDistance(base));
  return [problem, commits, changed > 0 && `${counted(changed, "file")} changed`].filter(Boolean).join(" · ");
}

export function describeUpdate({ outcome, method, branch, source, commits, files }: Update): string {
  const [some, many] = [counted(commits, "commit"), counted(files.length, "file")];
  return {
    current: `${branch} is up to date with ${source}.`,
    updated:
      method === "rebase"
        ? `Rebased ${branch} onto ${source}, which had ${some} more.`
        : `Merged ${some} of ${source} into ${branch}.`,
    conflicts: `${source} conflicts with ${branch} in ${many}.`,
    uncommitted: `Uncommitted changes to ${many} are in the way of the update from ${source}.`,
  }[outcome];
}

/** The prompt that hands an update to the agent. `folder` is needed if that is not the thread's own. */
export function promptToResolve(
  { outcome, method, source, files }: Pick<Update, "outcome" | "method" | "source" | "files">,
  folder?: string,
): string {
  const task = method === "rebase" ? `Rebase this branch onto ${source}` : `Merge ${source} into this branch`;
  const listed = files.slice(0, NAMED_FILES).map((path) => `- ${JSON.stringify(path)}`);
  return [
    ...(folder === undefined ? [] : [`Do this in ${folder}.`, ""]),
    `${task}, resolve any conflicts so that the intent of both sides is kept, and finish the ${method}. Keep all uncommitted changes, and do not push.`,
    "",
    outcome === "conflicts" ? "These files conflict:" : "These files have uncommitted changes that are in the way:",
    ...listed,
    ...(files.length > NAMED_FILES ? [`- and ${files.length - NAMED_FILES} more`] : []),
  ].join("\n");
}

export function describeLines({ path, lines }: Overlap["files"][number]): string {
  const ranges = lines.map(([first, last]) => (first === last ? first : `${first}–${last}`));
  return ranges.length > 0 ? `${path}:${ranges.join(", ")}` : path;
}

export function describeSize(bytes: number | null): string {
  if (bytes === null) return "";
  const [unit, size] = bytes >= 1e9 ? ["GB", bytes / 1e9] : bytes >= 1e6 ? ["MB", bytes / 1e6] : ["kB", bytes / 1e3];
  return `${size.toFixed(size < 10 && unit !== "kB" ? 1 : 0)} ${unit}`;
}
