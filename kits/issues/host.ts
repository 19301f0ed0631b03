import fuzzysort from "fuzzysort";
import { Refusal } from "tau/kit";
import { actors, Git, type HostPart, serve, services } from "tau/kit/host";
import { Forges, HttpError, isLocal, type Place } from "../requests/host-api.ts";
import { contextOf } from "./describe.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";
import { issues, type Listed, type Loaded } from "./protocol.ts";
import { parseReference } from "./reference.ts";
import type { Tracker } from "./tracker.ts";

/** Each key typed after `#` searches, so the forge is asked once in this time. */
const LIST_KEPT_MS = 30_000;
const MAX_SUGGESTIONS = 20;

function matching(listed: readonly Listed[], query: string): Listed[] {
  if (/^\d*$/.test(query)) {
    const fitting = listed.filter(({ reference }) => reference.startsWith(query, 1));
    return query === "" ? fitting : fitting.toSorted((a, b) => a.reference.length - b.reference.length);
  }
  return fuzzysort.go(query, listed, { key: "title", threshold: 0.5 }).map(({ obj }) => obj);
}

export default ((host) => {
  const forges = new Forges(host, new Git(() => host.peer.ask(services, "environment", {})));
  // No branch matters here, so a detached HEAD does not either.
  const locate = (cwd: string): Promise<Place> => forges.locate(cwd, "HEAD");
  async function trackerOf(place: Place, into = place.into): Promise<Tracker> {
    const { endpoint, discussion } = await forges.connect({ ...place, into });
    if (!endpoint || !discussion) throw new Refusal("not-found", `Tau cannot read issues from ${place.provider.name}.`);
    return (endpoint.dialect === "gitlab" ? gitlab : github)(endpoint, discussion);
  }

  const lists = new Map<string, Promise<Listed[]>>();
  const listIn = async (cwd: string): Promise<Listed[]> => {
    const place = await locate(cwd);
    return process.env.TAU_OFFLINE === "1" && !isLocal(place.host) ? [] : (await trackerOf(place)).recent();
  };

  async function read(cwd: string, given: string): Promise<Loaded> {
    const reference = parseReference(given);
    if (!reference)
      throw new Refusal("invalid", `"${given}" is not the number or address of an issue or a pull request.`);
    const place = await locate(cwd);
    const { host: server = place.host, repository = place.into, number, isRequest } = reference;
    // The user's login must not go to whatever server a pasted address names.
    if (server !== place.host) throw new Refusal("not-found", `This project is on ${place.host}, not on ${server}.`);
    const isOwn = repository.toLowerCase() === place.into.toLowerCase();
    const found = await (await trackerOf(place, repository)).read(number, isRequest).catch((error: unknown) => {
      if (!(error instanceof HttpError && error.status === 404)) throw error;
      throw new Refusal("not-found", `${repository} has no issue or request ${number} that you can see.`);
    });
    const { branch } = found;
    const context = contextOf(isOwn ? found : { ...found, reference: repository + found.reference });
    if (!branch || !isOwn) return { context };
    // A worktree's set-up would run a stranger's code with the user's rights.
    if (branch.isFork) return { context, note: `${found.reference} is from a fork, so its branch is not checked out.` };
    return { context, branch: { name: branch.name, remote: place.remotes.into, base: branch.base } };
  }

  const served = serve(issues.protocol, {
    async search({ cwd, query }) {
      if (!lists.has(cwd)) {
        lists.set(cwd, listIn(cwd));
        host.clock.setTimeout(() => lists.delete(cwd), LIST_KEPT_MS);
      }
      // A project without a forge has no issues, and `#` is then only text.
      const listed = await lists.get(cwd)?.catch(Refusal.ignore("not-found", "invalid"));
      return matching(listed ?? [], query).slice(0, MAX_SUGGESTIONS);
    },
    read: ({ cwd, reference }) => read(cwd, reference),
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
