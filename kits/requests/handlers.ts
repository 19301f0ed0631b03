import { messageOf, Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { serve, services } from "tau/kit/host";
import type { JobKind, KitHost } from "../common/host-api.ts";
import { commitJob, pushBranch } from "../review/host-api.ts";
import { fire } from "../triggers/host-api.ts";
import { fetchJob, mergeJob } from "../workspace/host-api.ts";
import { conflictOf } from "./branch.ts";
import { readComments, reply, requireDiscussion } from "./discussion.ts";
import type { Forge, Provider, Tools } from "./forge.ts";
import { Forges } from "./forges.ts";
import type { Place } from "./place.ts";
import { aboutChecks, aboutComments, aboutConflict, logOf } from "./prompts.ts";
import { type Check, type Reach, requests, type Status, type ShownWatch, type Where } from "./protocol.ts";
import { branchOf, commitForRequest, type RequestKit } from "./publishing.ts";
import { isLocal, PROVIDERS } from "./remote.ts";
import { createRequest, planAt, requestAt, stillOpen } from "./request.ts";
import type { Summaries } from "./summaries.ts";
import { Watches } from "./watches.ts";
import { INSTRUCTIONS, suggestWording } from "./wording.ts";

const OFFLINE_NOTE = "Not checked, because `TAU_OFFLINE` is set.";

export interface Loaded {
  readonly served: ReturnType<typeof serve>;
  readonly watches: Watches;
  readonly jobs: readonly JobKind[];
}

const factsOf = ({ provider, branch }: Place): Status => ({ noun: provider.noun, branch });

async function reachOf({ name, remedy, ...provider }: Provider, tools: Tools): Promise<Reach> {
  try {
    const hosts = await provider.logins(tools);
    return { name, hosts, problem: hosts.length > 0 ? undefined : `Not signed in. ${remedy}` };
  } catch (error) {
    return { name, hosts: [], problem: messageOf(error) };
  }
}

/** The prompt of "Fix with agent", and the ids that a watch knows its subject by. */
async function describeFix(
  { context, forges }: RequestKit,
  { cwd, number, check, comments: ids }: { cwd: string; number: number; check?: Check; comments?: string[] },
): Promise<{ cause: string; text: string; about: string[] }> {
  const place = await forges.locate(cwd);
  const forge = await forges.connect(place);
  const found = await forge.find(number);
  const { noun, sigil } = place.provider;
  if (!found) throw new Refusal("not-found", `${place.branch} has no ${noun}.`);
  const described = (what: string, text: string, about: string[]) => {
    const cause = `${sigil}${number} has ${what}`;
    return { cause, text: `The ${noun} ${cause}.\n\n${text}`, about };
  };
  if (check)
    return described("a failed check", await aboutChecks(forge, [check]), [`${found.head} check ${check.name}`]);
  if (ids) {
    const all = await readComments(requireDiscussion(forge, place.provider, "it cannot pass them on"), number);
    const comments = all.filter(({ id }) => ids.includes(id));
    if (comments.length === 0) throw new Refusal("not-found", "That comment has been deleted.");
    return described("feedback", aboutComments(comments), ids);
  }
  const { source, files } = await conflictOf(context, cwd, place, found);
  if (files.length === 0) throw new Refusal("invalid", `${sigil}${number} has no conflict with ${found.base}.`);
  return described("a conflict", aboutConflict(source, files), [`${found.head} conflict`]);
}

function serveRequests(kit: RequestKit, watches: Watches): Loaded["served"] {
  const { host, context, forges, summaries } = kit;
  const offline = process.env.TAU_OFFLINE === "1";
  const reach = async (cwd: string): Promise<[Place, Forge]> => {
    const place = await forges.locate(cwd);
    return [place, await forges.connect(place)];
  };

  /** Each thread's newest answered question, so that a slow answer to an older one is not remembered. */
  const newest = new Map<string, number>();
  let questions = 0;
  async function statusAt({ cwd, thread }: Where, place: Place): Promise<Status> {
    const [question, asker] = [++questions, thread ?? cwd];
    try {
      const request = await requestAt(place, await forges.connect(place));
      if (question > (newest.get(asker) ?? 0)) {
        newest.set(asker, question);
        if (summaries.note(thread, request)) watches.of(thread)?.nudge();
      }
      return { ...factsOf(place), request };
    } catch (error) {
      return { ...factsOf(place), problem: messageOf(error) };
    }
  }

  async function change(where: Where, act: (place: Place, forge: Forge) => Promise<unknown>): Promise<Status> {
    const [place, forge] = await reach(where.cwd);
    await act(place, forge);
    return statusAt(where, place);
  }

  return serve(requests.protocol, {
    look: ({ asked, ...where }) =>
      forges.locate(where.cwd).then(
        (place) =>
          offline && !asked && !isLocal(place.host)
            ? { ...factsOf(place), problem: OFFLINE_NOTE }
            : statusAt(where, place),
        // Having no forge is no fault, until a request is wanted.
        (error: unknown) => (!asked && Refusal.is(error, "not-found") ? {} : { problem: messageOf(error) }),
      ),
    plan: async ({ cwd }) => planAt(...(await reach(cwd))),
    suggest: async ({ cwd, base, model }) =>
      suggestWording(await forges.locate(cwd), base, (prompt) =>
        host.peer.ask(services, "complete", { model, prompt, system: INSTRUCTIONS, maxTokens: 4000 }),
      ),
    open: ({ branch, base, fields, ...where }) =>
      change(where, (place, forge) => {
        if (place.branch !== branch) throw new Refusal("invalid", `The folder is now on ${place.branch}.`);
        return createRequest({ peer: host.peer, ...where }, place, forge, { ...fields, base });
      }),
    "push-and-open": ({ base, fields, ...where }) =>
      change(where, async (place, forge) => {
        const branch = where.thread === undefined ? undefined : await branchOf(kit, where.thread);
        if (branch) await commitForRequest(branch, forge);
        const plan = await planAt(place, forge);
        await (branch ? branch.push() : pushBranch(context.git, where.cwd));
        const { title = plan.title, body = plan.body, draft = false } = fields;
        return createRequest({ peer: host.peer, ...where }, place, forge, {
          base: base ?? plan.base,
          title,
          body,
          draft,
        });
      }),
    edit: ({ url, changes, ...where }) =>
      change(where, async (place, forge) => {
        const found = await stillOpen(place, forge, url);
        const { title = found.title, body = found.body, draft = found.state === "draft" } = changes;
        return forge.edit(found, { title, body, draft });
      }),
    methods: async ({ cwd }) => (await (await reach(cwd))[1].about()).methods,
    merge: ({ url, head, method, ...where }) =>
      change(where, async (place, forge) => {
        const found = await stillOpen(place, forge, url);
        if (found.head !== head) throw new Refusal("invalid", "New commits were pushed. Review them, and then merge.");
        return forge.merge(found, method);
      }),
    async comments({ cwd, number }) {
      const [, { discussion }] = await reach(cwd);
      return discussion && readComments(discussion, number);
    },
    log: async ({ cwd, check }) => logOf((await reach(cwd))[1], check),
    async reply({ cwd, thread, number, to, body }) {
      const [place, forge] = await reach(cwd);
      await reply(requireDiscussion(forge, place.provider, "it cannot reply"), number, body, to);
      await watches.of(thread)?.markHandled(to === undefined ? [] : [to]);
    },
    async fix({ thread, ...subject }, { id }) {
      const { cause, text, about } = await describeFix(kit, subject);
      await fire(host, { id: `requests fix ${id}`, thread, cause, content: { text } });
      await watches.of(thread)?.markHandled(about);
    },
    watch: ({ thread, ...options }, { caller }) => watches.watch(thread, options, caller?.device),
    unwatch: ({ thread }) => watches.unwatch(thread),
    submit: ({ thread, checkedTree, ...options }, { caller }) =>
      watches.submit(thread, options, {
        submitted: true,
        device: caller?.device,
        ...(checkedTree && { checkedTree, outdatedTree: undefined }),
      }),
    async "is-protected"({ cwd, branch }) {
      try {
        const place = await forges.locate(cwd, branch);
        return offline && !isLocal(place.host) ? undefined : await (await forges.connect(place)).isProtected?.(branch);
      } catch (error) {
        if (Refusal.is(error, "not-found", "invalid", "forbidden")) return undefined;
        throw error;
      }
    },
    async reach({ asked }) {
      if (offline && !asked) return PROVIDERS.map(({ name }) => ({ name, hosts: [], problem: OFFLINE_NOTE }));
      const tools = await forges.tools();
      return Promise.all(PROVIDERS.map((provider) => reachOf(provider, tools)));
    },
  });
}

export async function load(
  host: KitHost,
  summaries: Summaries,
  publish: (all: Record<string, ShownWatch>) => void,
): Promise<Loaded> {
  const context = new GitContext(host);
  const kit = { host, context, summaries, forges: new Forges(host, context.git) };
  const watches = new Watches(kit, publish);
  await watches.restore();
  return {
    watches,
    served: serveRequests(kit, watches),
    jobs: [commitJob(context), fetchJob(context), mergeJob(context)],
  };
}
