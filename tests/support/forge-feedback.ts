// The part of GitHub's and GitLab's APIs that has a request's comments, reviews, jobs and logs.
export type Answer = [status: number, body: unknown, headers?: Record<string, string>];

export interface Posted {
  author: "test" | "colleague" | "stranger";
  body: string;
  on?: { path: string; line: number; code: string };
  /** The position of the comment that it answers, counted from 1. */
  replyTo?: number;
  approves?: boolean;
}

const USERS = ["test", "colleague", "stranger"];
const AT = "2026-01-01T00:00:00Z";
const FAILURE = "\u001B[31mExpected 3, got 1\u001B[0m";

function pageOf<Item>(items: Item[], query: URLSearchParams) {
  const [size, page] = [Number(query.get("per_page") ?? 20), Number(query.get("page") ?? 1)];
  return items.slice((page - 1) * size, page * size);
}

export class Feedback {
  readonly posted: Posted[] = [];

  get #numbered() {
    return this.posted.map((one, at) => ({ ...one, id: at + 1 }));
  }

  /** `route` is the method and the path within the repository. */
  github(route: string, query: URLSearchParams, sent: Record<string, string>): Answer | undefined {
    const shown = this.#numbered.map(({ id, author, body, on, replyTo, approves }) => ({
      id,
      body,
      user: { login: author },
      created_at: AT,
      ...(approves && { state: "APPROVED" }),
      ...(on && { ...on, side: "RIGHT", diff_hunk: `@@ -0,0 +1 @@\n+${on.code}`, in_reply_to_id: replyTo }),
    }));
    const listed = (fits: (one: (typeof shown)[number]) => unknown): Answer => [200, pageOf(shown.filter(fits), query)];
    const [, user] = /collaborators\/(\w+)\/permission$/.exec(route) ?? [];
    if (user) return [200, { permission: user === "stranger" ? "read" : "write" }];
    switch (route.replaceAll(/\/\d+/g, "/*")) {
      case "GET repo/issues/*/comments":
        return listed(({ path, state }) => !path && !state);
      case "GET repo/pulls/*/reviews":
        return listed(({ state }) => state);
      case "GET repo/pulls/*/comments":
        return listed(({ path }) => path);
      case "POST repo/issues/*/comments":
      case "POST repo/pulls/*/comments/*/replies":
        return this.#post(sent.body!, /comments\/(\d+)/.exec(route)?.[1]);
      case "GET repo/actions/runs":
        return [200, { workflow_runs: [1, 2].map((id) => ({ check_suite_id: id, workflow_id: 9, event: "push" })) }];
      case "GET repo/check-runs/*":
        return [200, { id: 2, name: "build", app: { slug: "github-actions" }, output: { summary: null, text: null } }];
      case "GET repo/actions/jobs/*/logs":
        return [302, "", { location: "http://api.github.localhost/stored-log" }];
      case "GET /stored-log":
        return [200, [FAILURE, "##[error]Exit code 1.", "Cleaning up"].map((line) => `${AT} ${line}\n`).join("")];
      default:
        return undefined;
    }
  }

  gitlab(route: string, query: URLSearchParams, sent: Record<string, string>): Answer | undefined {
    const userOf = (username: string) => ({ id: USERS.indexOf(username), username });
    const notes = this.#numbered.filter(({ approves }) => !approves);
    const noteOf = ({ id, author, body, on }: (typeof notes)[number]) => ({
      id,
      body,
      author: userOf(author),
      created_at: AT,
      system: false,
      position: on && { new_path: on.path, new_line: on.line, old_line: null },
    });
    switch (route.replaceAll(/\/\d+/g, "/*")) {
      case "GET repo/merge_requests/*/discussions": {
        const threads = [...Map.groupBy(notes, ({ id, replyTo }) => replyTo ?? id)];
        return [200, pageOf(threads, query).map(([id, all]) => ({ id: String(id), notes: all.map(noteOf) }))];
      }
      case "GET repo/merge_requests/*/approvals": {
        const approvals = this.posted.filter(({ approves }) => approves);
        return [200, { approved_by: approvals.map(({ author }) => ({ user: userOf(author) })) }];
      }
      case "GET repo/merge_requests/*/reviewers":
        return [200, []];
      case "POST repo/merge_requests/*/notes":
      case "POST repo/merge_requests/*/discussions/*/notes":
        return this.#post(sent.body!, /discussions\/(\d+)/.exec(route)?.[1]);
      case "GET repo/members/all/*":
        return route.endsWith("/2") ? [404, { message: "404 Not found" }] : [200, { access_level: 30 }];
      case "GET /api/v4/projects/*/jobs/*/trace":
        return [200, `section_start:1:script\r\u001B[0K${FAILURE}\n`];
      default:
        return undefined;
    }
  }

  #post(body: string, to?: string): Answer {
    const replyTo = to === undefined ? undefined : Number(to);
    this.posted.push({ author: "test", body, replyTo, on: replyTo ? this.posted[replyTo - 1]!.on : undefined });
    return [201, { id: this.posted.length }];
  }
}
