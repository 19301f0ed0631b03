import type { Settings } from "../../../machines/host/settings.ts";
import { defaultAccess, withinSandbox } from "../../../machines/protocol/default-access.ts";
import type { AccessLevel } from "../../../machines/protocol/prompt.ts";
import { projectOf } from "../../system/worktree-folders.ts";

/** The access level of a new thread in that folder, if its first prompt names none. */
export function defaultAccessIn(
  cwd: string,
  runtime: string,
  settings: (project?: string) => Settings,
  isCapped: boolean,
): AccessLevel {
  const { "access.default": host, "access.projects": chosen } = settings();
  const defaults = { host, withProjectFile: settings(cwd)["access.default"], chosen: chosen[projectOf(cwd)] };
  return defaultAccess(isCapped ? withinSandbox(defaults) : defaults, runtime);
}
