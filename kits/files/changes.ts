import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { dirname } from "node:path";
import { Git } from "tau/kit/host";
import type { Change, Patch } from "./protocol.ts";

const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", "--untracked-files=all"];

function changeKindOf(code: string): Change["how"] {
  if (/U|AA|DD/.test(code)) return "conflicted";
  return code.includes("D") ? "deleted" : /[?A]/.test(code) ? "added" : "modified";
}

/** The paths are relative to `root`. If Git cannot answer, the list is empty, and a file's own changes give the reason. */
export async function changed(git: Git, root: string): Promise<Change[]> {
  const answers = await Promise.all([
    git.runWithoutHooks(root, ["rev-parse", "--is-inside-work-tree", "--show-prefix"]),
    git.runWithoutHooks(root, [...STATUS, "--", "."]),
  ]).catch(() => undefined);
  // A repository's config can name another folder as its work tree.
  const prefix = /^true\n(.*)\n$/s.exec(answers?.[0].text ?? "")?.[1];
  if (!answers || prefix === undefined) return [];
  return answers[1].entries.map((line) => ({
    path: line.slice("XY ".length + prefix.length),
    how: changeKindOf(line.slice(0, 2)),
  }));
}

export async function diff(git: Git, root: string, path: string): Promise<Patch> {
  // Git runs in the file's own folder, so that a submodule answers for its files.
  const folder = path !== root && existsSync(dirname(path)) ? dirname(path) : root;
  const status = await git.runWithoutHooks(folder, [...STATUS, "--ignored", "--", path]).catch((error: unknown) => {
    if (error instanceof Git.Error && error.stderr.includes("not a git repository")) return undefined;
    throw error;
  });
  if (!status) return { kind: "note", text: "This file is not in a Git repository" };
  if (status.text === "") return { kind: "note", text: "No changes since the last commit" };
  if (status.text.startsWith("!!")) return { kind: "note", text: "Git ignores this file" };
  const isNew = /^(\?|A[^A])/.test(status.text);
  const against = isNew ? ["--no-index", "--", devNull, path] : ["HEAD", "--", path];
  const args = ["diff", "--ignore-submodules=dirty", ...against];
  return { kind: "patch", text: (await git.runWithoutHooks(folder, args, { also: [1] })).text };
}
