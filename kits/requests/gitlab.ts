import * as z from "zod/mini";
import { type Cli, cliApi, cliLogins, listAt } from "./cli-api.ts";
import { allowed, type Api, checkOf, current, type Found, isOpen, maybe, type Provider, read } from "./forge.ts";
import { discussionOn } from "./gitlab-discussion.ts";
import { HttpError } from "./http.ts";
import type { Check, Fields } from "./protocol.ts";

const GLAB: Cli = {
  program: "glab",
  publicHost: "gitlab.com",
  tokens: ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"],
  tokenHost: (env) => env.GITLAB_HOST ?? env.GITLAB_URI ?? env.GL_HOST ?? "gitlab.com",
};
const VERDICTS = {
  passed: ["success"],
  pending: ["created", "waiting_for_resource", "waiting_for_callback", "preparing", "pending", "running"],
  skipped: ["skipped", "manual", "scheduled"],
  cancelled: ["canceled", "canceling"],
};
const DRAFT = /^(draft:|\[draft\]|\(draft\))\s*/i;

const project = z.object({ id: z.int(), default_branch: maybe, squash_option: maybe });
const pipeline = z.object({
  id: z.int(),
  project_id: z.int(),
  sha: z.string(),
  ref: z.string(),
  status: z.string(),
  web_url: maybe,
});
const mergeRequest = z.object({
  iid: z.int(),
  web_url: z.string(),
  title: z.string(),
  description: maybe,
  state: z.string(),
  draft: z.boolean(),
  target_branch: z.string(),
  sha: maybe,
  source_project_id: z.nullable(z.int()),
  target_project_id: z.int(),
  has_conflicts: z.nullish(z.boolean()),
  detailed_merge_status: maybe,
  reviewers: z.nullish(z.array(z.unknown())),
  head_pipeline: z.nullish(pipeline),
});
const job = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string(),
  web_url: maybe,
  allow_failure: z.boolean(),
});
const branchRules = z.object({ protected: z.boolean(), can_push: z.boolean() });

/** The pipeline is listed too unless a job has its state, since it can also fail or wait for other reasons. */
async function checksOf(api: Api, { head_pipeline: run, sha }: z.infer<typeof mergeRequest>): Promise<Check[]> {
  if (!run) return [];
  // Right after a push, the pipeline is still that of the commit before. One for a merged result has its own commit.
  if (run.sha !== sha && !/^refs\/merge-requests\/\d+\/(merge|train)$/.test(run.ref))
    return [{ name: "Pipeline", state: "pending" }];
  const whole = checkOf("Pipeline", run.status === "manual" ? "pending" : run.status, run.web_url, VERDICTS);
  const listed = listAt(api, `projects/${run.project_id}/pipelines/${run.id}/jobs`, job);
  const jobs = ((await listed.catch(HttpError.unlessHidden)) ?? []).map(({ id, name, status, ...one }) =>
    checkOf(name, one.allow_failure && status === "failed" ? "skipped" : status, one.web_url, VERDICTS, {
      job: `${run.project_id}/${id}`,
    }),
  );
  return jobs.some(({ state }) => state === whole.state) ? jobs : [whole, ...jobs];
}

function foundIn(listed: z.infer<typeof mergeRequest>): Found {
  const { state, draft } = listed;
  // Servers before 15.6 do not say.
  const merging = listed.detailed_merge_status ?? "mergeable";
  return {
    number: listed.iid,
    url: listed.web_url,
    title: listed.title.replace(DRAFT, ""),
    body: listed.description ?? "",
    state: state === "merged" || state === "closed" ? state : draft ? "draft" : "open",
    base: listed.target_branch,
    head: listed.sha ?? "",
    checks: [],
    conflicts: listed.has_conflicts ?? false,
    obstacle: merging === "mergeable" ? undefined : merging === "need_rebase" ? "behind" : "blocked",
    hasReviewers: Boolean(listed.reviewers?.length),
  };
}

function encode({ title, body, draft }: Fields): object {
  return { title: draft ? `Draft: ${title}` : title, description: body };
}

export const gitlab: Provider = {
  name: "GitLab",
  noun: "merge request",
  sigil: "!",
  forks: true,
  remedy: "Run `glab auth login`.",
  logins: (tools) => cliLogins(tools, ["glab", "auth", "status", "--all"]),
  async connect(tools, target) {
    const api = await cliApi(tools, GLAB, target);
    const into = `projects/${encodeURIComponent(target.into)}`;
    const from = `projects/${encodeURIComponent(target.from)}`;
    const idOf = async (path: string): Promise<number | undefined> =>
      into === from ? undefined : (await read(project, api("GET", path))).id;
    const whole = async (number: number): Promise<Found> => {
      const request = await read(mergeRequest, api("GET", `${into}/merge_requests/${number}`));
      const found = foundIn(request);
      return isOpen(found) ? { ...found, checks: await checksOf(api, request) } : found;
    };
    return {
      async about() {
        const { default_branch: branch, squash_option: squash } = await read(project, api("GET", into));
        const methods = allowed({ merge: squash !== "always", squash: squash !== "never" });
        return { defaultBranch: branch ?? "", methods };
      },
      async find(number) {
        if (number) return whole(number);
        const query = `state=all&per_page=100&source_branch=${encodeURIComponent(target.branch)}`;
        const listed = await read(z.array(mergeRequest), api("GET", `${into}/merge_requests?${query}`));
        const fork = await idOf(from);
        // Somebody else's fork may have a branch of the same name.
        const own = listed.filter((one) => one.source_project_id === (fork ?? one.target_project_id));
        const found = current(own.map(foundIn));
        return found && isOpen(found) ? whole(found.number) : found;
      },
      open: async (base, fields) =>
        api("POST", `${from}/merge_requests`, {
          ...encode(fields),
          source_branch: target.branch,
          target_branch: base,
          target_project_id: await idOf(into),
        }),
      edit: ({ number }, fields) => api("PUT", `${into}/merge_requests/${number}`, encode(fields)),
      merge: ({ number, head: sha }, method) =>
        api("PUT", `${into}/merge_requests/${number}/merge`, { sha, squash: method === "squash" }),
      async logOf(id) {
        const [owner, number] = id.split("/").map(Number);
        const log = await api("GET", `projects/${owner}/jobs/${number}/trace`);
        return log.replaceAll(/section_(start|end):\d+:[^\r\n]*\r/g, "");
      },
      async hasChecks(branch) {
        const asked = api("GET", `${into}/pipelines?per_page=1&ref=${encodeURIComponent(branch)}`);
        return Boolean((await read(z.array(z.unknown()), asked).catch(HttpError.unlessHidden))?.length);
      },
      async isProtected(branch) {
        const rules = await read(branchRules, api("GET", `${into}/repository/branches/${encodeURIComponent(branch)}`));
        return rules.protected && !rules.can_push;
      },
      discussion: discussionOn(api, into),
      endpoint: { dialect: "gitlab", api, path: into },
    };
  },
};
