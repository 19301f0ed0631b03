// Asks for a tool's newest release through the user's own npm and brew, so that their registry and proxy apply.
import { messageOf } from "tau/kit";
import * as z from "zod/mini";
import { brewInfoOf, isHomebrew, npmViewOf, type Prefixed } from "./commands.ts";
import { ask, versionIn } from "./run.ts";
import { isPackageName, type Source } from "./source.ts";

export const releases = z.partial(
  z.object({
    newest: z.string(),
    /** For a Homebrew install: npm's newest, and where npm would put it. */
    npm: z.object({ name: z.string(), version: z.string(), prefix: z.string() }),
    problem: z.string(),
  }),
);
type Releases = z.infer<typeof releases>;

const brewInfo = z.object({
  formulae: z.array(z.object({ versions: z.object({ stable: z.string() }) })),
  casks: z.array(z.object({ version: z.string() })),
});

function named(text: string | undefined, by: string): string {
  const version = versionIn(text ?? "");
  if (!version) throw new Error(`${by} did not report a version.`);
  return version;
}

async function newestOfHomebrew(source: Prefixed, shell: NodeJS.ProcessEnv): Promise<string> {
  const { data } = brewInfo.safeParse(JSON.parse(await ask(brewInfoOf(source), shell)));
  return named(data?.formulae[0]?.versions.stable ?? data?.casks[0]?.version, "brew");
}

/** An installer's releases are taken to be npm's. After a failure, only `problem` is set. */
export async function releasesOf(
  source: Source,
  name: string | undefined,
  shell: NodeJS.ProcessEnv,
): Promise<Releases> {
  const newestOfNpm = async (of: string): Promise<string> =>
    named(await ask(npmViewOf(of, source, shell.PATH ?? ""), shell), "npm");
  const offerOfNpm = async (of: string): Promise<Releases["npm"]> => ({
    name: of,
    version: await newestOfNpm(of),
    prefix: (await ask({ argv: ["npm", "prefix", "--global"] }, shell)).trim(),
  });
  try {
    if (!isHomebrew(source)) return { newest: isPackageName(name) ? await newestOfNpm(name) : undefined };
    const newest = await newestOfHomebrew(source, shell);
    // A Homebrew user may have no npm, and is then not offered a switch.
    return { newest, npm: isPackageName(name) ? await offerOfNpm(name).catch(() => undefined) : undefined };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
