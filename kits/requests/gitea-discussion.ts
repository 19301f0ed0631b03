import { Refusal } from "tau/kit";
import * as z from "zod/mini";
import { type Api, type Discussion, lastLineOf, maybe, read } from "./forge.ts";
import { canWrite } from "./gitea-access.ts";
import { commentIn, posted } from "./github-discussion.ts";
import { allPages } from "./http.ts";
import type { Comment } from "./protocol.ts";
import { PAGE } from "./tea-api.ts";

const VERDICTS: Record<string, Comment["verdict"]> = {
  APPROVED: "approved",
  REQUEST_CHANGES: "changes",
  REQUEST_REVIEW: "asked",
};

const review = z.extend(posted, {
  state: z.string(),
  commit_id: maybe,
  dismissed: z.boolean(),
  comments_count: z.int(),
  updated_at: maybe,
});
const onLine = z.extend(posted, {
  path: z.string(),
  position: z.int(),
  original_position: z.int(),
  diff_hunk: maybe,
  resolver: z.optional(z.unknown()),
});

function lineCommentIn(one: z.infer<typeof onLine>): Comment {
  const { path, position, original_position: old } = one;
  return {
    ...commentIn("line", one),
    conversation: `${path}:${position || -old}`,
    place: { path, line: position || old, removed: position === 0, code: lastLineOf(one.diff_hunk) },
    resolved: Boolean(one.resolver),
  };
}

export function discussionOn(api: Api, repo: string): Discussion {
  /** Gitea has no conditional requests, so a review's comments are read again only once the review has changed. */
  const known = new Map<string, Comment[]>();
  async function linesOf(number: number, one: z.infer<typeof review>): Promise<Comment[]> {
    if (one.comments_count === 0) return [];
    const key = `${one.id} ${one.comments_count} ${one.updated_at}`;
    const path = `${repo}/pulls/${number}/reviews/${one.id}/comments`;
    const comments = known.get(key) ?? (await read(z.array(onLine), api("GET", path))).map(lineCommentIn);
    known.set(key, comments);
    return comments;
  }
  return {
    async comments(number) {
      const [general, reviews] = await Promise.all([
        read(z.array(posted), api("GET", `${repo}/issues/${number}/comments`)),
        allPages(PAGE, (page) =>
          read(z.array(review), api("GET", `${repo}/pulls/${number}/reviews?limit=${PAGE}&page=${page}`)),
        ),
      ]);
      const comments = general.map((one) => commentIn("comment", one));
      for (const one of reviews.filter(({ state }) => state !== "PENDING")) {
        const verdict = one.dismissed ? "dismissed" : VERDICTS[one.state];
        comments.push(
          { ...commentIn("review", one), verdict, commit: one.commit_id ?? "" },
          ...(await linesOf(number, one)),
        );
      }
      return comments;
    },
    canWrite: ({ author }) => canWrite(api, repo, author),
    async reply(number, body, to) {
      const onWhole = (text: string): Promise<string> =>
        api("POST", `${repo}/issues/${number}/comments`, { body: text });
      if (!to?.place) return onWhole(body);
      // A comment on the same line joins that line's conversation. An old `tea` cannot send one.
      const { path, line, removed } = to.place;
      const comments = [{ path, body, [removed ? "old_position" : "new_position"]: line }];
      const posting = api("POST", `${repo}/pulls/${number}/reviews`, { event: "COMMENT", comments });
      return (
        (await posting.catch(Refusal.ignore("invalid"))) ?? onWhole(`@${to.author}, in reply to ${to.url}:\n\n${body}`)
      );
    },
  };
}
