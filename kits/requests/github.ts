import * as z from "zod/mini";
import { type Cli, cliApi, cliLogins } from "./cli-api.ts";
import { allowed, type Api, checkOf, current, type Found, isOpen, maybe, type Provider, read } from "./forge.ts";
import type { Check } from "./protocol.ts";

const GH: Cli = {
  program: "gh",
  publicHost: "github.com",
  tokens: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
  tokenHost: (env) => env.GH_HOST,
};
const VERDICTS = { passed: ["success"], pending: ["pending"], skipped: ["skipped", "neutral"] };
const PAGE = 100;

const flag = z.optional(z.boolean());
const repository = z.object({
  default_branch: z.string(),
  allow_merge_commit: flag,
  allow_squash_merge: flag,
  allow_rebase_merge: flag,
});
const pull = z.object({
  number: z.int(),
  html_url: z.string(),
  title: z.string(),
  body: maybe,
  state: z.string(),
  draft: flag,
  merged_at: maybe,
  base: z.object({ ref: z.string() }),
  head: z.object({ sha: z.string() }),
});
const runs = z.object({ check_runs: z.array(z.object({ name: z.string(), conclusion: maybe, html_url: maybe })) });
const statuses = z.object({
  statuses: z.array(z.object({ context: z.string(), state: z.string(), target_url: maybe })),
});

function foundIn(listed: z.infer<typeof pull>): Found {
  const { number, html_url: url, title, body, state, draft, merged_at: merged, base, head } = listed;
  const now = merged ? "merged" : state === "closed" ? "closed" : draft ? "draft" : "open";
  return { number, url, title, body: body ?? "", state: now, base: base.ref, head: head.sha, checks: [] };
}

async function allPages(load: (query: string) => Promise<Check[]>): Promise<Check[]> {
  const checks: Check[] = [];
  for (let page = 1; page <= 20 && checks.length === (page - 1) * PAGE; page++)
    checks.push(...(await load(`per_page=${PAGE}&page=${page}`)));
  return checks;
}

async function checksOf(api: Api, commit: string): Promise<Check[]> {
  const kinds = await Promise.all([
    allPages(async (query) =>
      (await read(runs, api("GET", `${commit}/check-runs?${query}`))).check_runs.map((run) =>
        checkOf(run.name, run.conclusion ?? "pending", run.html_url, VERDICTS),
      ),
    ),
    allPages(async (query) =>
      (await read(statuses, api("GET", `${commit}/status?${query}`))).statuses.map((status) =>
        checkOf(status.context, status.state, status.target_url, VERDICTS),
      ),
    ),
  ]);
  return kinds.flat();
}

export const github: Provider = {
  name: "GitHub",
  noun: "pull request",
  sigil: "#",
  forks: true,
  remedy: "Run `gh auth login`.",
  logins: (tools) => cliLogins(tools, ["gh", "auth", "status"]),
  async connect(tools, target) {
    const api = await cliApi(tools, GH, target);
    const repo = `repos/${target.into}`;
    const head = `${target.from.split("/")[0]}:${target.branch}`;
    return {
      async about() {
        const about = await read(repository, api("GET", repo));
        const { allow_merge_commit: merge, allow_squash_merge: squash, allow_rebase_merge: rebase } = about;
        return { defaultBranch: about.default_branch, methods: allowed({ merge, squash, rebase }) };
      },
      async find() {
        const listed = api("GET", `${repo}/pulls?state=all&head=${encodeURIComponent(head)}`);
        const found = current((await read(z.array(pull), listed)).map(foundIn));
        if (!found || !isOpen(found)) return found;
        return { ...found, checks: await checksOf(api, `${repo}/commits/${encodeURIComponent(found.head)}`) };
      },
      open: (base, fields) => api("POST", `${repo}/pulls`, { ...fields, base, head }),
      async edit({ number, state }, { title, body, draft }) {
        const edited = api("PATCH", `${repo}/pulls/${number}`, { title, body });
        const { node_id: id } = await read(z.object({ node_id: z.string() }), edited);
        if (draft === (state === "draft")) return;
        // Only GraphQL can change this.
        const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
        const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
        await api("POST", "graphql", { query, variables: { id } });
      },
      merge: ({ number, head: sha }, method) =>
        api("PUT", `${repo}/pulls/${number}/merge`, { merge_method: method, sha }),
    };
  },
};
