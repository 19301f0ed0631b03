// GitHub and Gitea have the same API for issues, apart from paging.
import * as z from "zod/mini";
import { commentIn, type Discussion, type Endpoint, listAt, maybe, posted, read } from "../requests/host-api.ts";
import type { Listed } from "./protocol.ts";
import type { Tracker } from "./tracker.ts";

const issue = z.object({
  number: z.int(),
  title: z.string(),
  body: maybe,
  state: z.string(),
  html_url: z.string(),
  user: z.nullish(z.object({ login: z.string() })),
  pull_request: z.optional(z.unknown()),
});
const end = z.object({ ref: z.string(), repo: z.nullish(z.object({ full_name: z.string() })) });
const pull = z.object({ head: end, base: end });

function listedOf({ number, title, pull_request: request }: z.infer<typeof issue>): Listed {
  return { reference: `#${number}`, title, isRequest: Boolean(request) };
}

export function github({ dialect, api, path: repo }: Endpoint, discussion: Discussion): Tracker {
  const recent = dialect === "gitea" ? "limit=50" : "sort=updated&per_page=100";
  const commentsOn = async (number: number): Promise<z.infer<typeof posted>[]> => {
    const path = `${repo}/issues/${number}/comments`;
    // Gitea sends all of them at once.
    return dialect === "gitea" ? read(z.array(posted), api("GET", path)) : listAt(api, path, posted);
  };
  return {
    recent: async () => (await read(z.array(issue), api("GET", `${repo}/issues?state=open&${recent}`))).map(listedOf),
    async read(number) {
      const found = await read(issue, api("GET", `${repo}/issues/${number}`));
      const { state, body, html_url: url, pull_request: isRequest } = found;
      const [comments, ends] = await Promise.all([
        isRequest
          ? discussion.comments(number)
          : commentsOn(number).then((all) => all.map((one) => commentIn("comment", one))),
        isRequest && state === "open" ? read(pull, api("GET", `${repo}/pulls/${number}`)) : undefined,
      ]);
      const { head, base } = ends ?? {};
      const isFork = head?.repo?.full_name !== base?.repo?.full_name;
      const branch = head && base && { name: head.ref, base: base.ref, isFork };
      return {
        ...listedOf(found),
        url,
        state,
        author: found.user?.login ?? "ghost",
        body: body ?? "",
        comments,
        branch,
      };
    },
  };
}
