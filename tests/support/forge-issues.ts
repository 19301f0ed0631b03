// The issues of the stand-in for GitHub's and GitLab's REST APIs.
export interface Issue {
  number: number;
  title: string;
  body: string;
  comments: string[];
}

const AT = "2026-01-01T00:00:00Z";

/** Returns the body of the answer, or nothing if the call is about no issue. */
export function answerAboutIssue(issues: Issue[], path: string, query: URLSearchParams) {
  const [, number, list] = /\/issues\/(\d+)(\/comments|\/notes)?$/.exec(path) ?? [];
  const issue = issues.find((one) => String(one.number) === number);
  if (!issue) return undefined;
  const { title, body, comments } = issue;
  const isGitLab = path.startsWith("/api/v4/");
  const by = isGitLab ? { author: { username: "colleague" } } : { user: { login: "colleague" } };
  if (list) {
    const [page, size] = [Number(query.get("page") ?? 1), Number(query.get("per_page") ?? 20)];
    const all = comments.map((text, id) => ({ id, ...by, body: text, created_at: AT, system: false }));
    return all.slice((page - 1) * size, page * size);
  }
  return isGitLab
    ? {
        iid: issue.number,
        title,
        description: body,
        state: "opened",
        updated_at: AT,
        ...by,
        web_url: `http://code.localhost/acme/tools/widgets/-/issues/${number}`,
      }
    : {
        number: issue.number,
        title,
        body,
        state: "open",
        ...by,
        html_url: `http://github.localhost/acme/widgets/issues/${number}`,
      };
}
