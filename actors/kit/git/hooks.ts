// Git does not say that it was a hook that failed. The caller knows which hooks can have run, and this names them.
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { type Git, GitError } from "./git.ts";
import { lineOf } from "./output.ts";

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    // Git passes over a hook that is missing or not executable.
    return false;
  }
}

/**
 * Gives the error to throw. If one of those hooks is installed, its message is a sentence that names them, and then
 * their output from the next line on, with its colours.
 */
export async function blameHooks(git: Git, root: string, hooks: readonly string[], error: unknown): Promise<unknown> {
  if (!(error instanceof GitError)) return error;
  const folder = lineOf(await git.run(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]));
  const installed = hooks.filter((name) => isExecutable(join(folder, name)));
  if (installed.length === 0) return error;
  const names = new Intl.ListFormat("en", { type: "disjunction" }).format(installed);
  return new Refusal("failed", `The repository's ${names} hook failed.\n${error.stdout}${error.stderr}`.trimEnd());
}
