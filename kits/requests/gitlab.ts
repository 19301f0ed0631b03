import * as z from "zod/mini";
import { type Cli, cliApi, cliLogins } from "./cli-api.ts";
import { allowed, checkOf, current, type Found, isOpen, maybe, type Provider, read } from "./forge.ts";
import type { Fields } from "./protocol.ts";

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
};
const DRAFT = /^(draft:|\[draft\]|\(draft\))\s*/i;

const project = z.object({ id: z.int(), default_branch: maybe, squash_option: maybe });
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
});
const withPipeline = z.object({ head_pipeline: z.nullish(z.object({ status: z.string(), web_url: maybe })) });

function foundIn(listed: z.infer<typeof mergeRequest>): Found {
  const { state, draft } = listed;
  return {
    number: listed.iid,
    url: listed.web_url,
    title: listed.title.replace(DRAFT, ""),
    body: listed.description ?? "",
    state: state === "merged" || state === "closed" ? state : draft ? "draft" : "open",
    base: listed.target_branch,
    head: listed.sha ?? "",
    checks: [],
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
    return {
      async about() {
        const { default_branch: branch, squash_option: squash } = await read(project, api("GET", into));
        const methods = allowed({ merge: squash !== "always", squash: squash !== "never" });
        return { defaultBranch: branch ?? "", methods };
      },
      async find() {
        const query = `state=all&per_page=100&source_branch=${encodeURIComponent(target.branch)}`;
        const listed = await read(z.array(mergeRequest), api("GET", `${into}/merge_requests?${query}`));
        const fork = await idOf(from);
        // Somebody else's fork may have a branch of the same name.
        const own = listed.filter((one) => one.source_project_id === (fork ?? one.target_project_id));
        const found = current(own.map(foundIn));
        if (!found || !isOpen(found)) return found;
        const { head_pipeline: run } = await read(withPipeline, api("GET", `${into}/merge_requests/${found.number}`));
        return { ...found, checks: run ? [checkOf("Pipeline", run.status, run.web_url, VERDICTS)] : [] };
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
    };
  },
};
