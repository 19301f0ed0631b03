// Finds the secrets that a runtime's reading or searching tool would show to the agent.
import { relative } from "node:path";
import { Approval } from "tau/kit";
import { Folder, Git, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import { type Asked, asPiReads } from "./cards.ts";
import { secretsReachedBy } from "./searches.ts";
import { isSecret, type Secrets, secretsFor } from "./secrets.ts";

/** The arguments of the tools of Pi and Claude Code. */
const readingInput = z.record(z.string(), z.unknown());
const textIn = (value: unknown): string | undefined => (typeof value === "string" && value !== "" ? value : undefined);

/** These search the contents of files. Other searches show names only, or do not look at files. */
const READS_CONTENTS = /grep|^search$/i;

export type Reading = Pick<Call, "name" | "action" | "input">;

async function secretsReadBy(
  { name, action, input }: Reading,
  cwd: string,
  secrets: Secrets,
  git: Git,
): Promise<string[]> {
  const given = readingInput.safeParse(input).data ?? {};
  const glob = textIn(given.glob);
  const named = [given.path, given.file_path].flat().flatMap((value) => textIn(value) ?? []);
  const paths = [...new Set([...named, ...named.map(asPiReads)])];
  if (action !== "search" || !READS_CONTENTS.test(name)) return paths.filter((one) => isSecret(secrets, one, cwd));
  // For ripgrep, a glob overrides the ignore files.
  const ignoredToo = glob !== undefined;
  const roots = paths.length > 0 ? paths : ["."];
  return (
    await Promise.all(roots.map((root) => secretsReachedBy({ path: root, glob, ignoredToo }, secrets, cwd, git)))
  ).flat();
}

/** Returns what to ask the user, if the call would read a secret. */
export async function questionAboutSecrets(
  peer: Peer,
  folders: readonly [string, ...string[]],
  reading: Reading,
): Promise<Asked | undefined> {
  const [cwd] = folders;
  const git = new Git(() => peer.ask(services, "environment", {}));
  const paths = await secretsReadBy(reading, cwd, await secretsFor(peer, folders), git);
  if (paths.length === 0) return undefined;
  const shown = paths.map((path) => (Folder.isWithin(path, cwd) && relative(cwd, path)) || path);
  const title =
    reading.action === "read" ? "Read a file that may contain secrets?" : "Search files that may contain secrets?";
  const card = Approval.card(title, "code", shown, "What the agent reads is sent to its model's provider.");
  return { card, subject: { kind: "secrets", paths } };
}
