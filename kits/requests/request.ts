import { Refusal } from "tau/kit";
import type { Peer } from "../common/api.ts";
import { firstPromptOf, withClosingLines } from "../issues/api.ts";
import { type Forge, type Found, isOpen } from "./forge.ts";
import type { Place } from "./place.ts";
import { CHECK_STATES, type Fields, type Plan, type Request } from "./protocol.ts";
import { commitAt, plainWording } from "./wording.ts";

/** A server's address becomes a link, so it must be a page's. */
export const pageAt = (url?: string): string | undefined => (url && /^https?:\/\//i.test(url) ? url : undefined);

export function presented(found: Found, sigil: string): Omit<Request, "unpushed"> {
  const url = pageAt(found.url);
  if (!url) throw new Refusal("failed", "The server gave the request an address that is not a web page.");
  const checks = CHECK_STATES.flatMap((state) =>
    found.checks.filter((check) => check.state === state).map((check) => ({ ...check, url: pageAt(check.url) })),
  );
  return { ...found, url, label: `${sigil}${found.number}`, checks, verdict: checks[0]?.state };
}

async function isUnpushed(place: Place): Promise<boolean> {
  const pushed = await commitAt(place, `refs/remotes/${place.remotes.from}/${place.branch}`);
  return !pushed || (await place.runGit(["rev-list", "--max-count=1", `${pushed}..HEAD`, "--"])) !== "";
}

export async function requestAt(place: Place, forge: Forge): Promise<Request | undefined> {
  const found = await forge.find();
  // A finished request from the default branch is history, not this work's.
  if (!found || (!isOpen(found) && (await forge.about()).defaultBranch === place.branch)) return undefined;
  return {
    ...presented(found, place.provider.sigil),
    unpushed: found.head !== (await commitAt(place, "HEAD")) && (await isUnpushed(place)),
  };
}

/** The request at `url` as it is now, provided that it is still the branch's open one. */
export async function stillOpen(place: Place, forge: Forge, url: string): Promise<Found> {
  const found = await forge.find();
  const { noun } = place.provider;
  if (found?.url !== url) throw new Refusal("invalid", `That ${noun} does not belong to the branch ${place.branch}.`);
  if (!isOpen(found)) throw new Refusal("invalid", `The ${noun} has been ${found.state}.`);
  return found;
}

/** The branch that the worktree was made from, provided that the forge has it. */
export async function baseFor(place: Place, defaultBranch: string): Promise<string> {
  const name = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec((await place.rememberedBase()) ?? "")?.[1];
  if (name === undefined || name === place.branch) return defaultBranch;
  return (await commitAt(place, `refs/remotes/${place.remotes.into}/${name}`)) ? name : defaultBranch;
}

export function refuseDefaultBranch({ branch, into, from }: Place, defaultBranch: string): void {
  if (defaultBranch === branch && into === from)
    throw new Refusal("invalid", `${branch} is the default branch. Create another with \`git switch -c <name>\`.`);
}

/** The request of a thread that was started from an issue closes that issue. */
export async function createRequest(
  { peer, thread }: { peer: Peer; thread?: string },
  place: Place,
  forge: Forge,
  { base, ...fields }: Fields & { base: string },
): Promise<unknown> {
  const prompt = thread === undefined ? "" : await firstPromptOf(peer, thread);
  return forge.open(base, { ...fields, body: withClosingLines(fields.body, prompt, place) });
}

export async function planAt(place: Place, forge: Forge): Promise<Plan> {
  const { branch, into, provider } = place;
  if (!(await commitAt(place, "HEAD"))) throw new Refusal("invalid", "There is no commit yet.");
  const [{ defaultBranch }, found] = await Promise.all([forge.about(), forge.find()]);
  const base = await baseFor(place, defaultBranch);
  if (found && isOpen(found))
    throw new Refusal("invalid", `${branch} already has an open ${provider.noun}: ${provider.sigil}${found.number}.`);
  refuseDefaultBranch(place, defaultBranch);
  const unpushed = await isUnpushed(place);
  return { noun: provider.noun, branch, base, into, unpushed, ...(await plainWording(place, base)) };
}
