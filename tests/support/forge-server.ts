// GitHub's and GitLab's REST APIs, as far as Tau uses them, over a real bare repository.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { ListenOptions } from "node:net";
import { text } from "node:stream/consumers";
import { type Answer, Feedback } from "./forge-feedback.ts";
import { answerAboutIssue, type Issue } from "./forge-issues.ts";

export const TOKEN = "token-of-the-test";

export interface Pull {
  number: number;
  title: string;
  body: string;
  branch: string;
  base: string;
  draft: boolean;
  /** How it was merged. */
  merged?: string;
}

type Sent = Record<string, string> & { draft: boolean; squash: boolean };

const NOT_FOUND: Answer = [404, { message: "Not Found" }];

export class ForgeServer {
  readonly issues: Issue[] = [];
  readonly pulls: Pull[] = [];
  /** The method and path of every call. */
  readonly calls: string[] = [];
  /** The check `build`, or the pipeline, in GitLab's words. */
  check?: "running" | "success" | "failed";
  /** A required review is missing. As on GitHub for an administrator, a merge would succeed all the same. */
  isBlocked = false;
  /** How many calls were answered with 304. */
  notModified = 0;
  readonly feedback = new Feedback();
  token = TOKEN;
  readonly #repository: string;
  readonly #server = createServer((incoming, response) => {
    void this.#answer(incoming).then(([status, body, headers]) => {
      const [type, text] = typeof body === "string" ? ["text/plain", body] : ["application/json", JSON.stringify(body)];
      const etag = `W/"${hash("sha1", text)}"`;
      const isKnown = status === 200 && incoming.headers["if-none-match"] === etag;
      if (isKnown) this.notModified++;
      response.writeHead(isKnown ? 304 : status, { "content-type": type, etag, ...headers }).end(text);
    });
  });

  constructor(repository: string) {
    this.#repository = repository;
  }

  async listen(options: ListenOptions) {
    await once(this.#server.listen(options), "listening");
    return this.#server.address();
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  /** Empty if the branch was never pushed. */
  headOf(branch: string) {
    const list = ["--git-dir", this.#repository, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`];
    return execFileSync("git", list, { encoding: "utf8", env: { PATH: "/usr/bin:/bin" } }).trim();
  }

  async #answer(incoming: IncomingMessage): Promise<Answer> {
    const { pathname, searchParams } = new URL(incoming.url!, "http://localhost");
    const call = `${incoming.method} ${pathname}`;
    this.calls.push(call);
    const body = await text(incoming);
    const { authorization, "private-token": token, "content-type": type } = incoming.headers;
    if ((token ?? authorization?.split(" ")[1]) !== this.token) return [401, { message: "Bad credentials" }];
    if (body && !type?.startsWith("application/json")) return [415, { message: "Not JSON" }];
    const aboutIssue = answerAboutIssue(this.issues, pathname, searchParams);
    if (aboutIssue) return [200, aboutIssue];
    const sent = JSON.parse(body || "{}");
    const isGitLab = pathname.startsWith("/api/v4/");
    return isGitLab ? this.#gitlab(call, searchParams, sent) : this.#github(call, searchParams, sent);
  }

  #open(pull: Omit<Pull, "number">): Pull | undefined {
    if (!this.headOf(pull.branch) || !this.headOf(pull.base)) return undefined;
    this.pulls.unshift({ ...pull, number: this.pulls.length + 1 });
    return this.pulls[0];
  }

  #github(call: string, query: URLSearchParams, sent: Sent): Answer {
    const shown = ({ number, title, body, branch, base, draft, merged }: Pull) => ({
      number,
      node_id: `PR_${number}`,
      html_url: `http://github.localhost/acme/widgets/pull/${number}`,
      title,
      body: body || null,
      draft,
      state: merged ? "closed" : "open",
      merged_at: merged ? "2026-01-01T00:00:00Z" : null,
      base: { ref: base },
      head: { ref: branch, sha: this.headOf(branch) },
    });
    const pull = this.pulls.find(({ number }) => call.match(/pulls\/(\d+)/)?.[1] === String(number))!;
    switch (call.replace("/repos/acme/widgets", "repo").replace(/(?<=\/)[\da-f]+(?=\/|$)/, "*")) {
      case "GET /":
        return [200, {}];
      case "POST /graphql": {
        const named = this.pulls.find(({ number }) => JSON.stringify(sent.variables)?.includes(`"PR_${number}"`));
        if (!named) return [200, { data: { viewer: { login: "test" } } }];
        if (sent.query!.includes("markPullRequestReadyForReview(")) named.draft = false;
        if (sent.query!.includes("convertPullRequestToDraft(")) named.draft = true;
        return [200, { data: {} }];
      }
      case "GET repo":
        return [
          200,
          { default_branch: "main", allow_merge_commit: true, allow_squash_merge: true, allow_rebase_merge: false },
        ];
      case "GET repo/pulls":
        return [200, this.pulls.filter(({ branch }) => `acme:${branch}` === query.get("head")).map(shown)];
      case "POST repo/pulls": {
        const { title = "", body = "", head = "", base = "", draft } = sent;
        const opened = this.#open({ title, body, branch: head.replace("acme:", ""), base, draft });
        return opened
          ? [201, shown(opened)]
          : [422, { message: "Validation Failed", errors: [{ message: "No such branch" }] }];
      }
      case "GET repo/pulls/*":
        return [200, { ...shown(pull), mergeable_state: this.isBlocked ? "blocked" : "clean" }];
      case "PATCH repo/pulls/*":
        return [200, shown(Object.assign(pull, { title: sent.title, body: sent.body }))];
      case "PUT repo/pulls/*/merge":
        if (pull.draft || sent.sha !== this.headOf(pull.branch)) return [409, { message: "Not mergeable" }];
        pull.merged = sent.merge_method;
        return [200, { merged: true }];
      case "GET repo/commits/*/check-runs": {
        const conclusion = this.check && { running: null, success: "success", failed: "failure" }[this.check];
        // The first run was cancelled when the second began.
        const runs = ["cancelled", conclusion].map((result, at) => ({
          id: at + 1,
          name: "build",
          conclusion: result,
          check_suite: { id: at + 1 },
          app: { slug: "github-actions" },
        }));
        return [200, { check_runs: this.check ? runs : [] }];
      }
      case "GET repo/commits/*/status":
        return [200, { state: "pending", statuses: [] }];
      default:
        return this.feedback.github(call.replace("/repos/acme/widgets", "repo"), query, sent) ?? NOT_FOUND;
    }
  }

  #gitlab(call: string, query: URLSearchParams, sent: Sent): Answer {
    const shown = ({ number, title, body, branch, base, draft, merged }: Pull) => ({
      iid: number,
      web_url: `http://code.localhost/acme/tools/widgets/-/merge_requests/${number}`,
      title,
      description: body || null,
      draft,
      state: merged ? "merged" : "opened",
      target_branch: base,
      sha: this.headOf(branch),
      source_project_id: 7,
      target_project_id: 7,
    });
    const { title = "", description: body = "" } = sent;
    const worded = { title, body, draft: title.startsWith("Draft:") };
    const pull = this.pulls.find(({ number }) => call.match(/merge_requests\/(\d+)/)?.[1] === String(number))!;
    const route = call.replace("/api/v4/projects/acme%2Ftools%2Fwidgets", "repo");
    switch (route.replace(/\/\d+/, "/*")) {
      case "GET /api/v4/user":
        return [200, { username: "test" }];
      case "GET repo":
        return [200, { id: 7, default_branch: "main", squash_option: "always" }];
      case "GET repo/merge_requests":
        return [200, this.pulls.filter(({ branch }) => branch === query.get("source_branch")).map(shown)];
      case "GET repo/merge_requests/*": {
        const pipeline = { id: 3, project_id: 7, sha: this.headOf(pull.branch), ref: pull.branch, status: this.check };
        const merging = this.isBlocked ? "not_approved" : "mergeable";
        return [200, { ...shown(pull), detailed_merge_status: merging, head_pipeline: this.check ? pipeline : null }];
      }
      case "GET /api/v4/projects/*/pipelines/3/jobs":
        return [200, [{ id: 5, name: "build", status: this.check, allow_failure: false }]];
      case "POST repo/merge_requests": {
        const opened = this.#open({ ...worded, branch: sent.source_branch!, base: sent.target_branch! });
        return opened ? [201, shown(opened)] : [400, { message: ["No such branch"] }];
      }
      case "PUT repo/merge_requests/*":
        return [200, shown(Object.assign(pull, worded))];
      case "PUT repo/merge_requests/*/merge":
        if (pull.draft || sent.sha !== this.headOf(pull.branch)) return [409, { message: "Not mergeable" }];
        pull.merged = sent.squash ? "squash" : "merge";
        return [200, shown(pull)];
      default:
        return this.feedback.gitlab(route, query, sent) ?? NOT_FOUND;
    }
  }
}
