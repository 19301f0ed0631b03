import * as z from "zod/mini";
import { type Cli, cliApi, cliLogins } from "./cli-api.ts";
import { allowed, current, type Found, isOpen, maybe, type Provider, read } from "./forge.ts";
import { checksOf, logOf } from "./github-checks.ts";
import { discussionOn } from "./github-discussion.ts";

const GH: Cli = {
  program: "gh",
  publicHost: "github.com",
  tokens: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
  tokenHost: (env) => env.GH_HOST,
};
/** An administrator's merge would bypass the branch's rules, so every other state counts as an obstacle. */
const MERGEABLE = new Set(["clean", "has_hooks", "unstable"]);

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
  mergeable_state: maybe,
  requested_reviewers: z.nullish(z.array(z.unknown())),
  requested_teams: z.nullish(z.array(z.unknown())),
});

function foundIn(listed: z.infer<typeof pull>): Found {
  const { number, html_url: url, title, body, state, draft, merged_at: merged, base, head } = listed;
  const merging = listed.mergeable_state ?? "unknown";
  return {
    number,
    url,
    title,
    body: body ?? "",
    state: merged ? "merged" : state === "closed" ? "closed" : draft ? "draft" : "open",
    base: base.ref,
    head: head.sha,
    checks: [],
    conflicts: merging === "dirty",
    obstacle: MERGEABLE.has(merging) ? undefined : merging === "behind" ? "behind" : "blocked",
    hasReviewers: Boolean(listed.requested_reviewers?.length || listed.requested_teams?.length),
  };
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
    // A list does not say whether a request can be merged.
    const whole = async (number: number): Promise<Found> => {
      const found = foundIn(await read(pull, api("GET", `${repo}/pulls/${number}`)));
      return isOpen(found) ? { ...found, checks: await checksOf(api, repo, found.head) } : found;
    };
    return {
      async about() {
        const about = await read(repository, api("GET", repo));
        const { allow_merge_commit: merge, allow_squash_merge: squash, allow_rebase_merge: rebase } = about;
        return { defaultBranch: about.default_branch, methods: allowed({ merge, squash, rebase }) };
      },
      async find(number) {
        if (number) return whole(number);
        const listed = api("GET", `${repo}/pulls?state=all&head=${encodeURIComponent(head)}`);
        const found = current((await read(z.array(pull), listed)).map(foundIn));
        return found && isOpen(found) ? whole(found.number) : found;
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
      logOf: (job) => logOf(api, repo, encodeURIComponent(job)),
      hasChecks: async (branch) => (await checksOf(api, repo, branch)).length > 0,
      async isProtected(branch) {
        const asked = api("GET", `${repo}/branches/${encodeURIComponent(branch)}`);
        return (await read(z.object({ protected: z.boolean() }), asked)).protected;
      },
      discussion: discussionOn(api, repo),
      endpoint: { dialect: "github", api, path: repo },
    };
  },
};
