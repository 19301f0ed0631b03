import { dirname } from "node:path";
import { type Found, identicalInProject } from "./folders.ts";
import type { Tool, Variables } from "./tool.ts";

export const DIRENV_FILES = [".envrc"];

/** Since direnv 2.33, it prints 0 for allowed, 1 for undecided and 2 for denied. Before, it printed true or false. */
async function decisionOn(direnv: Tool, file: string): Promise<"allowed" | "denied" | "undecided"> {
  const answer = /^Found RC allowed (\w+)$/m.exec(await direnv.run(dirname(file), ["status"]))?.[1];
  return answer === "true" || answer === "0" ? "allowed" : answer === "2" ? "denied" : "undecided";
}

/**
 * What direnv sets in a folder, once its `.envrc` is allowed. Given the variables that it set `before`, direnv runs the
 * file again only if that or a file that it watches has changed.
 */
export async function direnvVariables(
  direnv: Tool,
  { cwd, files: [file = ""] }: Found,
  before: Variables,
): Promise<Variables> {
  const decision = await decisionOn(direnv, file);
  if (decision !== "allowed") {
    const original = decision === "undecided" && identicalInProject(file);
    if (!original || (await decisionOn(direnv, original)) !== "allowed") return {};
    await direnv.run(cwd, ["allow", file]);
  }
  return { ...before, ...(await direnv.read(cwd, ["export", "json"], before)) };
}
