import * as z from "zod/mini";
import { allowed, checkOf, type Found, isOpen, maybe, type Provider, read } from "./forge.ts";
import { discussionOn } from "./gitea-discussion.ts";
import { allPages } from "./http.ts";
import type { Check, Fields } from "./protocol.ts";
import { hostOf, loginsOf, PAGE, REMEDY, teaApi } from "./tea-api.ts";

const VERDICTS = { passed: ["success"], pending: ["pending"], skipped: ["skipped"] };
const DRAFT = /^(wip:|\[wip\])\s*/i;
/** Requests cannot be listed by branch, so the search ends somewhere. */
const MAX_OPEN_PAGES = 20;

const repository = z.object({
  default_branch: z.string(),
  allow_merge_commits: z.boolean(),
  allow_squash_merge: z.boolean(),
  allow_rebase: z.boolean(),
});
const pull = z.object({
  number: z.int(),
  html_url: z.string(),
  title: z.string(),
  body: maybe,
  state: z.string(),
  merged: z.boolean(),
  mergeable: z.boolean(),
  base: z.object({ ref: z.string() }),
  // `label` stays the branch's name once that is deleted.
  head: z.object({ label: z.string(), sha: z.string(), repo: z.nullish(z.object({ full_name: z.string() })) }),
});
const status = z.object({ context: z.string(), status: z.string(), target_url: maybe, description: maybe });
const combined = z.object({ statuses: z.nullish(z.array(status)) });
const jobs = z.object({ jobs: z.array(z.object({ id: z.int(), html_url: z.string() })) });
const branchRules = z.object({ protected: z.boolean(), user_can_push: z.boolean() });

function checkIn({ context, status: word, target_url: url, description }: z.infer<typeof status>): Check {
  const job = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(url ?? "")?.[0];
  return checkOf(context, word, url, VERDICTS, { summary: description, job });
}

function foundIn(listed: z.infer<typeof pull>): Found {
  const { number, html_url: url, title, body, state, merged, mergeable, base, head } = listed;
  return {
    number,
    url,
    title: title.replace(DRAFT, ""),
    body: body ?? "",
    state: merged ? "merged" : state === "closed" ? "closed" : DRAFT.test(title) ? "draft" : "open",
    base: base.ref,
    head: head.sha,
    checks: [],
    // A draft is never mergeable, and neither is a request that the server is still checking.
    conflicts: !mergeable && !DRAFT.test(title),
  };
}

const encode = ({ title, body, draft }: Fields): object => ({ title: draft ? `WIP: ${title}` : title, body });

export const gitea: Provider = {
  name: "Forgejo and Gitea",
  noun: "pull request",
  sigil: "#",
  forks: true,
  remedy: REMEDY,
  logins: async (tools) => [...new Set((await loginsOf(tools)).map(hostOf))],
  async connect(tools, target) {
    const api = await teaApi(tools, target.host);
    // A server can live in a folder of its host, which its login has already.
    const [into = "", from = ""] = [target.into, target.from].map((path) => path.split("/").slice(-2).join("/"));
    const repo = `/repos/${into}`;
    const search = async (state: string, pages: number): Promise<Found | undefined> => {
      for (let page = 1; page <= pages; page++) {
        const query = `state=${state}&sort=recentupdate&limit=${PAGE}&page=${page}`;
        const listed = await read(z.array(pull), api("GET", `${repo}/pulls?${query}`));
        const own = listed.find(
          ({ head }) => head.label === target.branch && head.repo?.full_name.toLowerCase() === from.toLowerCase(),
        );
        if (own || listed.length === 0) return own && foundIn(own);
      }
      return undefined;
    };
    const checksOf = async (ref: string): Promise<Check[]> => {
      const path = `${repo}/commits/${encodeURIComponent(ref)}/status?limit=${PAGE}`;
      const statuses = await allPages(
        PAGE,
        async (page) => (await read(combined, api("GET", `${path}&page=${page}`))).statuses ?? [],
      );
      return statuses.map(checkIn);
    };
    return {
      async about() {
        const about = await read(repository, api("GET", repo));
        const { allow_merge_commits: merge, allow_squash_merge: squash, allow_rebase: rebase } = about;
        return { defaultBranch: about.default_branch, methods: allowed({ merge, squash, rebase }) };
      },
      async find(number) {
        const found = number
          ? foundIn(await read(pull, api("GET", `${repo}/pulls/${number}`)))
          : ((await search("open", MAX_OPEN_PAGES)) ?? (await search("closed", 1)));
        return found && isOpen(found) ? { ...found, checks: await checksOf(found.head) } : found;
      },
      open(base, fields) {
        const head = into === from ? target.branch : `${from.split("/")[0]}:${target.branch}`;
        return api("POST", `${repo}/pulls`, { ...encode(fields), base, head });
      },
      edit: ({ number }, fields) => api("PATCH", `${repo}/pulls/${number}`, encode(fields)),
      merge: ({ number, head }, method) =>
        api("POST", `${repo}/pulls/${number}/merge`, { Do: method, head_commit_id: head }),
      async logOf(page) {
        // A job's page is not numbered by the id that its log is found by.
        const listed = await allPages(
          PAGE,
          async (at) =>
            (await read(jobs, api("GET", `${repo}/actions/jobs?status=failure&limit=${PAGE}&page=${at}`))).jobs,
        );
        const job = listed.findLast(({ html_url: url }) => url.endsWith(page));
        return job ? api("GET", `${repo}/actions/jobs/${job.id}/logs`) : "";
      },
      hasChecks: async (branch) => (await checksOf(branch)).length > 0,
      async isProtected(branch) {
        const rules = await read(branchRules, api("GET", `${repo}/branches/${encodeURIComponent(branch)}`));
        return rules.protected && !rules.user_can_push;
      },
      discussion: discussionOn(api, repo),
      endpoint: { dialect: "gitea", api, path: repo },
    };
  },
};
