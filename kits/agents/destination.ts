// Which host a child works on.
import { Refusal } from "tau/kit";
import { Git, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { chooseMachine } from "../remote-work/api.ts";
import type { Remote } from "./records.ts";

/** The id prefix of a child on a remote host, where nothing else distinguishes it from that host's own threads. */
export const GUEST = "agent-";

export function gitOf(peer: Peer): Git {
  return new Git(() => peer.ask(services, "environment", {}));
}

/** Returns nothing when `auto` chooses this computer. */
export async function destinationOf(
  peer: Peer,
  wanted: string,
  cwd: string,
  need: { runtime: string; model?: string },
): Promise<Remote | undefined> {
  const git = gitOf(peer);
  const noCommit = new Refusal("invalid", `Work on another machine starts from a Git commit, and ${cwd} has none.`);
  const root = await git.rootOf(cwd).catch((error: unknown) => {
    throw error instanceof Git.Error && error.stderr.includes("not a git repository") ? noCommit : error;
  });
  const base = (
    await git.runWithoutHooks(root, ["rev-parse", "--verify", "--quiet", "HEAD"], { also: [1] })
  ).text.trimEnd();
  if (base === "") throw noCommit;
  if (wanted === "auto" && (await peer.ask(services, "policy", { cwd })).network !== "any") return undefined;
  const chosen = await chooseMachine(peer, wanted, need);
  return chosen && { id: chosen.id, name: chosen.name, root, base };
}
