import { messageOf, Refusal } from "tau/kit";
import { actors, Git, type HostPart, observers, serve, services } from "tau/kit/host";
import type { Forge, Provider, Tools } from "./forge.ts";
import { type Place, placeOf } from "./place.ts";
import { type Reach, requests, type Status, type Where } from "./protocol.ts";
import { isLocal, PROVIDERS } from "./remote.ts";
import { planAt, requestAt, stillOpen } from "./request.ts";
import { Summaries } from "./summaries.ts";
import { toolsOf } from "./tools.ts";
import { INSTRUCTIONS, suggestWording } from "./wording.ts";

const OFFLINE_NOTE = "Not checked, since `TAU_OFFLINE` is set.";

const factsOf = ({ provider, branch }: Place): Status => ({ noun: provider.noun, branch });

async function reachOf({ name, remedy, ...provider }: Provider, tools: Tools): Promise<Reach> {
  try {
    const hosts = await provider.logins(tools);
    return { name, hosts, problem: hosts.length > 0 ? undefined : `Not signed in. ${remedy}` };
  } catch (error) {
    return { name, hosts: [], problem: messageOf(error) };
  }
}

export default (async (host) => {
  const { peer, signal } = host;
  const offline = process.env.TAU_OFFLINE === "1";
  const summaries = await Summaries.read(host);
  const environment = (): Promise<NodeJS.ProcessEnv> => peer.ask(services, "environment", {});
  const git = new Git(environment);
  const tools = async (): Promise<Tools> => toolsOf(await environment(), git, signal);
  // Asked without a folder, so that no project can name a server.
  const locate = async (cwd: string): Promise<Place> =>
    placeOf(cwd, git, await tools(), (await peer.ask(services, "settings", {})).servers);
  const connect = async (place: Place): Promise<Forge> => place.provider.connect(await tools(), place);

  /** Each thread's newest answered question, so that a slow answer to an older one is not remembered. */
  const newest = new Map<string, number>();
  let questions = 0;
  async function statusAt({ cwd, thread }: Where, place: Place): Promise<Status> {
    const [question, asker] = [++questions, thread ?? cwd];
    try {
      const request = await requestAt(place, await connect(place));
      if (question > (newest.get(asker) ?? 0)) {
        newest.set(asker, question);
        summaries.note(thread, request);
      }
      return { ...factsOf(place), request };
    } catch (error) {
      return { ...factsOf(place), problem: messageOf(error) };
    }
  }

  async function change(where: Where, act: (place: Place, forge: Forge) => Promise<unknown>): Promise<Status> {
    const place = await locate(where.cwd);
    await act(place, await connect(place));
    return statusAt(where, place);
  }

  const served = serve(
    requests.protocol,
    {
      look: ({ asked, ...where }) =>
        locate(where.cwd).then(
          (place) =>
            offline && !asked && !isLocal(place.host)
              ? { ...factsOf(place), problem: OFFLINE_NOTE }
              : statusAt(where, place),
          // Having no forge is no fault, until a request is wanted.
          (error: unknown) => (!asked && Refusal.is(error, "not-found") ? {} : { problem: messageOf(error) }),
        ),
      async plan({ cwd }) {
        const place = await locate(cwd);
        return planAt(place, await connect(place));
      },
      suggest: async ({ cwd, base, model }) =>
        suggestWording(await locate(cwd), base, (prompt) =>
          peer.ask(services, "complete", { model, prompt, system: INSTRUCTIONS, maxTokens: 4000 }),
        ),
      open: ({ branch, base, fields, ...where }) =>
        change(where, (place, forge) => {
          if (place.branch !== branch) throw new Refusal("invalid", `The folder is on ${place.branch} by now.`);
          return forge.open(base, fields);
        }),
      edit: ({ url, changes, ...where }) =>
        change(where, async (place, forge) => {
          const found = await stillOpen(place, forge, url);
          const { title = found.title, body = found.body, draft = found.state === "draft" } = changes;
          return forge.edit(found, { title, body, draft });
        }),
      methods: async ({ cwd }) => (await (await connect(await locate(cwd))).about()).methods,
      merge: ({ url, head, method, ...where }) =>
        change(where, async (place, forge) => {
          const found = await stillOpen(place, forge, url);
          if (found.head !== head) throw new Refusal("invalid", "It has got new commits. Look at them, then merge.");
          return forge.merge(found, method);
        }),
      async reach({ asked }) {
        if (offline && !asked) return PROVIDERS.map(({ name }) => ({ name, hosts: [], problem: OFFLINE_NOTE }));
        const own = await tools();
        return Promise.all(PROVIDERS.map((provider) => reachOf(provider, own)));
      },
    },
    summaries.feed,
  );
  return [
    actors.of(() => served),
    observers.of((observed) => observed.type === "thread-deleted" && summaries.forget(observed.thread)),
  ];
}) satisfies HostPart;
