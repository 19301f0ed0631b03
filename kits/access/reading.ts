// Finds the secrets that a runtime's reading or searching tool would show to the agent.
import type { Call, Git } from "tau/kit/host";
import * as z from "zod/mini";
import { asPiReads } from "./cards.ts";
import { secretsReachedBy } from "./searches.ts";
import { isSecret, type Secrets } from "./secrets.ts";

/** The arguments of the tools of Pi, Claude Code and Gemini CLI. */
const readingInput = z.record(z.string(), z.unknown());
const textIn = (value: unknown): string | undefined => (typeof value === "string" && value !== "" ? value : undefined);

/** These search the contents of files. Other searches show names only, or do not look at files. */
const READS_CONTENTS = /grep|^search$/i;

export async function secretsReadBy({ name, action, input, cwd }: Call, secrets: Secrets, git: Git): Promise<string[]> {
  const given = readingInput.safeParse(input).data ?? {};
  const glob = textIn(given.glob ?? given.include_pattern);
  const named = [given.path, given.file_path, given.dir_path].flatMap((value) => textIn(value) ?? []);
  const paths = [...new Set([...named, ...named.map(asPiReads)])];
  if (action !== "search" || !READS_CONTENTS.test(name)) return paths.filter((one) => isSecret(secrets, one, cwd));
  // For ripgrep, a glob overrides the ignore files.
  const ignoredToo = Boolean(glob || given.no_ignore);
  const roots = paths.length > 0 ? paths : ["."];
  return (
    await Promise.all(roots.map((root) => secretsReachedBy({ path: root, glob, ignoredToo }, secrets, cwd, git)))
  ).flat();
}
