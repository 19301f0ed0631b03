import * as z from "zod/mini";
import { listAt } from "./cli-api.ts";
import { type Api, type Discussion, lastLineOf, maybe, read } from "./forge.ts";
import { HttpError } from "./http.ts";
import type { Comment } from "./protocol.ts";

const VERDICTS: Record<string, Comment["verdict"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes",
  DISMISSED: "dismissed",
};

/** Gitea writes a comment as GitHub does. */
export const posted = z.object({
  id: z.int(),
  user: z.nullish(z.object({ login: z.string() })),
  body: maybe,
  html_url: maybe,
  created_at: maybe,
  submitted_at: maybe,
});
const review = z.extend(posted, { state: z.string(), commit_id: maybe });
const onLine = z.extend(posted, {
  path: z.string(),
  line: z.nullish(z.int()),
  original_line: z.nullish(z.int()),
  side: maybe,
  diff_hunk: maybe,
  in_reply_to_id: z.nullish(z.int()),
  pull_request_review_id: z.nullish(z.int()),
});

export function commentIn(kind: string, one: z.infer<typeof posted>): Comment {
  const at = Date.parse(one.submitted_at ?? one.created_at ?? "") || 0;
  const author = one.user?.login ?? "ghost";
  return { id: `${kind} ${one.id}`, author, body: one.body ?? "", url: one.html_url ?? undefined, at };
}

export function discussionOn(api: Api, repo: string): Discussion {
  return {
    async comments(number) {
      const [general, reviews, lines] = await Promise.all([
        listAt(api, `${repo}/issues/${number}/comments`, posted),
        listAt(api, `${repo}/pulls/${number}/reviews`, review),
        listAt(api, `${repo}/pulls/${number}/comments`, onLine),
      ]);
      // The user's own review shows before it is submitted.
      const unsent = new Set(reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id));
      return [
        ...general.map((one) => commentIn("comment", one)),
        ...reviews
          .filter(({ id }) => !unsent.has(id))
          .map((one) => ({ ...commentIn("review", one), verdict: VERDICTS[one.state], commit: one.commit_id ?? "" })),
        ...lines
          .filter((one) => !unsent.has(one.pull_request_review_id ?? 0))
          .map((one) => ({
            ...commentIn("line", one),
            conversation: String(one.in_reply_to_id ?? one.id),
            place: {
              path: one.path,
              line: one.line ?? one.original_line ?? undefined,
              removed: one.side === "LEFT",
              code: lastLineOf(one.diff_hunk),
            },
          })),
      ];
    },
    async canWrite({ author }) {
      const asked = api("GET", `${repo}/collaborators/${encodeURIComponent(author)}/permission`);
      const answer = await read(z.object({ permission: z.string() }), asked).catch(HttpError.unlessHidden);
      return answer?.permission === "admin" || answer?.permission === "write";
    },
    reply: (number, body, to) =>
      to?.conversation
        ? api("POST", `${repo}/pulls/${number}/comments/${to.conversation}/replies`, { body })
        : api("POST", `${repo}/issues/${number}/comments`, { body }),
  };
}
