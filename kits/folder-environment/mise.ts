import { delimiter, dirname } from "node:path";
import { type Found, identicalInProject } from "./folders.ts";
import type { Tool, Variables } from "./tool.ts";

/** The user's global file, `.config/mise/config.toml`, is the login shell's business. */
export const MISE_FILES = [
  "mise.toml",
  "mise.local.toml",
  ".mise.toml",
  ".mise.local.toml",
  "mise/config.toml",
  ".mise/config.toml",
  ".config/mise.toml",
  ".tool-versions",
];

/** A turn must not wait for a lookup of the latest versions. */
const OFFLINE = { MISE_OFFLINE: "1" };

/** `undefined` if mise lists no file that needs trust. */
async function isTrusted(mise: Tool, cwd: string): Promise<boolean | undefined> {
  const answers = (await mise.run(cwd, ["trust", "--show"], OFFLINE)).match(/: (un)?trusted$/gm);
  return answers?.every((answer) => answer === ": trusted");
}

/**
 * What mise sets in a folder, once `mise trust` has been run there. A `.tool-versions` needs no trust from mise, but it
 * can put any folder on the PATH, so alone it applies only if Tau trusts the project.
 */
export async function miseVariables(
  mise: Tool,
  { cwd, files }: Found,
  trustsProject: () => Promise<boolean>,
): Promise<Variables> {
  const configs = files.filter((file) => file.endsWith(".toml"));
  const [original, ...others] = configs.map(identicalInProject);
  let inherited: Variables = {};
  if (configs.length === 0) {
    if (!(await trustsProject())) return {};
  } else if (!(await isTrusted(mise, cwd))) {
    if (!original || others.includes(undefined) || !(await isTrusted(mise, dirname(original)))) return {};
    // mise trusts a path whatever it holds later, so the worktree's is trusted only through this variable.
    inherited = {
      MISE_TRUSTED_CONFIG_PATHS: [mise.variable("MISE_TRUSTED_CONFIG_PATHS"), ...configs]
        .filter(Boolean)
        .join(delimiter),
    };
  }
  return { ...inherited, ...(await mise.read(cwd, ["env", "--json"], { ...OFFLINE, ...inherited })) };
}
