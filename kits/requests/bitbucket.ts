import { Refusal } from "tau/kit";
import { readAtMost } from "tau/kit/host";
import * as z from "zod/mini";
import { type Api, checkOf, current, type Found, isOpen, maybe, type Provider } from "./forge.ts";
import { read, refused, signedOut, type Tools } from "./forge.ts";

const HOST = "api.bitbucket.org";
const REMEDY = `Give Git's credential helper your Atlassian email and an API token for \`https://${HOST}\`.`;
const VERDICTS = { passed: ["SUCCESSFUL"], pending: ["INPROGRESS"], cancelled: ["STOPPED"] };
const MAX_REPLY_MB = 16;
const STATES = ["OPEN", "MERGED", "DECLINED", "SUPERSEDED"];

const branch = z.object({ name: z.string() });
const pull = z.object({
  id: z.int(),
  title: z.string(),
  description: maybe,
  state: z.string(),
  draft: z.optional(z.boolean()),
  links: z.object({ html: z.object({ href: z.string() }) }),
  destination: z.object({ branch }),
  source: z.object({
    commit: z.nullish(z.object({ hash: z.string() })),
    repository: z.nullish(z.object({ full_name: z.string() })),
  }),
});
const statuses = z.object({
  values: z.array(z.object({ key: z.string(), name: maybe, state: z.string(), url: maybe, description: maybe })),
});
const reviewed = z.object({ reviewers: z.array(z.object({ uuid: z.string() })) });

function foundIn({ id, title, description, state, draft, links, destination, source }: z.infer<typeof pull>): Found {
  return {
    number: id,
    url: links.html.href,
    title,
    body: description ?? "",
    state: state === "MERGED" ? "merged" : state !== "OPEN" ? "closed" : draft ? "draft" : "open",
    base: destination.branch.name,
    head: source.commit?.hash ?? "",
    checks: [],
  };
}

async function textOf({ body }: Response): Promise<string> {
  const bytes = body ? await readAtMost(body, MAX_REPLY_MB * 1024 ** 2) : "";
  if (bytes === undefined) throw new Refusal("failed", `${HOST} answered with over ${MAX_REPLY_MB} MB.`);
  return bytes.toString();
}

async function apiOf(tools: Tools, repository: string): Promise<Api> {
  const credential = await tools.credential(HOST);
  if (!credential) throw signedOut(HOST, REMEDY);
  const pair = Buffer.from(`${credential.username}:${credential.password}`).toString("base64");
  const headers = { authorization: `Basic ${pair}`, "content-type": "application/json" };
  return async (method, path, body) => {
    // With no redirect followed, the credential reaches this one host.
    const options = { method, headers, body: JSON.stringify(body), redirect: "manual" } as const;
    const response = await tools.fetch(`https://${HOST}/2.0/repositories/${repository}${path}`, options).catch(() => {
      throw new Refusal("failed", `${HOST} did not answer.`);
    });
    const answer = await textOf(response);
    if (response.ok) return answer;
    throw response.status === 401 ? signedOut(HOST, REMEDY) : refused(HOST, answer, `HTTP ${response.status}`);
  };
}

export const bitbucket: Provider = {
  name: "Bitbucket Cloud",
  noun: "pull request",
  sigil: "#",
  forks: true,
  remedy: REMEDY,
  logins: async (tools) => ((await tools.credential(HOST)) ? [HOST] : []),
  async connect(tools, { into, from, branch: name }) {
    const api = await apiOf(tools, into);
    return {
      async about() {
        const { mainbranch } = await read(z.object({ mainbranch: z.nullish(branch) }), api("GET", ""));
        return { defaultBranch: mainbranch?.name ?? "", methods: ["merge", "squash"] };
      },
      async find() {
        const anyState = STATES.map((state) => `state="${state}"`).join(" OR ");
        const filter = encodeURIComponent(`source.branch.name=${JSON.stringify(name)} AND (${anyState})`);
        const listed = api("GET", `/pullrequests?q=${filter}&sort=-id&pagelen=50`);
        const { values } = await read(z.object({ values: z.array(pull) }), listed);
        const own = values.filter(({ source }) => source.repository?.full_name.toLowerCase() === from.toLowerCase());
        const brief = current(own.map(foundIn));
        if (!brief || !isOpen(brief)) return brief;
        // A list leaves fields out.
        const found = foundIn(await read(pull, api("GET", `/pullrequests/${brief.number}`)));
        // The request's own list of statuses has those of its earlier commits too.
        const builds = await read(
          statuses,
          api("GET", `/commit/${encodeURIComponent(found.head)}/statuses?pagelen=100`),
        );
        return {
          ...found,
          checks: builds.values.map((one) =>
            checkOf(one.name ?? one.key, one.state, one.url, VERDICTS, { summary: one.description }),
          ),
        };
      },
      open: (base, { title, body, draft }) =>
        api("POST", "/pullrequests", {
          title,
          description: body,
          draft,
          source: { branch: { name }, repository: { full_name: from } },
          destination: { branch: { name: base } },
        }),
      async edit({ number }, { title, body, draft }) {
        // An update without them may remove them.
        const { reviewers } = await read(reviewed, api("GET", `/pullrequests/${number}`));
        return api("PUT", `/pullrequests/${number}`, { title, description: body, draft, reviewers });
      },
      merge: ({ number }, method) =>
        api("POST", `/pullrequests/${number}/merge`, {
          type: "pullrequest",
          merge_strategy: method === "squash" ? "squash" : "merge_commit",
        }),
    };
  },
};
