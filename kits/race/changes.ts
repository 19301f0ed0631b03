// An entrant's work, which is a commit on the race's base.
import { Refusal } from "tau/kit";
import type { Git } from "tau/kit/host";
import type { Entrant } from "./protocol.ts";

const LISTED_FILES = 200;
const MAX_DIFF_LENGTH = 8_000_000;
const DIFF = ["diff-tree", "-r", "--no-renames"];

export async function countChanges(
  git: Git,
  root: string,
  base: string,
  commit: string,
): Promise<Pick<Entrant, "files" | "changes">> {
  const files = (await git.runWithoutHooks(root, [...DIFF, "-z", "--numstat", base, commit])).entries.map((line) => {
    const [added, removed, ...path] = line.split("\t");
    // Git counts no lines of a binary file.
    return { path: path.join("\t"), added: Number(added) || 0, removed: Number(removed) || 0 };
  });
  const sum = (side: "added" | "removed"): number => files.reduce((total, file) => total + file[side], 0);
  return {
    files: files.slice(0, LISTED_FILES),
    changes: { files: files.length, added: sum("added"), removed: sum("removed") },
  };
}

export async function patchOf(git: Git, root: string, base: string, commit: string, path?: string): Promise<string> {
  const { text } = await git.runWithoutHooks(root, [
    ...DIFF,
    "-p",
    base,
    commit,
    "--",
    ...(path === undefined ? [] : [path]),
  ]);
  if (text.length > MAX_DIFF_LENGTH)
    throw new Refusal("invalid", `This diff is over 8 MB. See it with \`git diff ${base} ${commit}\`.`);
  return text;
}
