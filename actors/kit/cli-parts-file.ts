// The host lists the installed kits' CLI parts in a file, so that help and completion find them without starting a host.
import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { isWithin } from "../system/folders.ts";
import { readSmallJson } from "../system/small-file.ts";
import type { StatePaths } from "../system/state-folder.ts";
import { projectOf } from "../system/worktree-folders.ts";

const cliPart = z.object({
  id: z.string(),
  commands: z.array(z.string()),
  /** The build of the version that the user allowed. */
  script: z.string(),
  /** For a project's own kit: the only project in which its commands exist. */
  project: z.optional(z.string()),
});
export type InstalledCliPart = z.infer<typeof cliPart>;

export function readCliParts({ cliParts }: StatePaths, cwd: string): InstalledCliPart[] {
  const listed = existsSync(cliParts) ? z.array(cliPart).parse(readSmallJson(cliParts)) : [];
  return listed.filter(({ project }) => project === undefined || isWithin(projectOf(cwd), project));
}
