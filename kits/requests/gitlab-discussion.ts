import * as z from "zod/mini";
import { listAt } from "./cli-api.ts";
import { type Api, type Discussion, maybe, read } from "./forge.ts";
import { HttpError } from "./http.ts";
import type { Comment } from "./protocol.ts";

const DEVELOPER = 30;

const user = z.object({ id: z.int(), username: z.string() });
const line = z.nullish(z.int());
const note = z.object({
  id: z.int(),
  author: user,
  body: z.string(),
  created_at: z.string(),
  system: z.boolean(),
  resolved: z.nullish(z.boolean()),
  position: z.nullish(z.object({ new_path: z.string(), new_line: line, old_line: line })),
});
const discussion = z.object({ id: z.string(), notes: z.array(note) });
const approvals = z.object({ approved_by: z.nullish(z.array(z.object({ user }))) });
const reviewer = z.object({ user, state: maybe });

const by = ({ id, username }: z.infer<typeof user>): Pick<Comment, "author" | "authorId"> => ({
  author: username,
  authorId: id,
});

function commentIn(conversation: string, { position, ...one }: z.infer<typeof note>): Comment {
  const place = position && {
    path: position.new_path,
    line: position.new_line ?? position.old_line ?? undefined,
    removed: !position.new_line && Boolean(position.old_line),
  };
  return {
    id: `note ${one.id}`,
    ...by(one.author),
    body: one.body,
    at: Date.parse(one.created_at) || 0,
    conversation,
    place: place ?? undefined,
    resolved: one.resolved ?? undefined,
  };
}

/** An approval names no commit, but the request's history has a note for it, and one for each push. */
function approvalBy(approver: z.infer<typeof user>, history: readonly z.infer<typeof note>[]): Comment {
  const given = history.findLast(({ author, body }) => author.id === approver.id && body.startsWith("approved this "));
  const pushed = history.findLast(({ body }) => /^added \d+ commit/.test(body));
  const commit = (pushed?.id ?? 0) > (given?.id ?? 0) ? "" : undefined;
  return { id: `approved ${approver.id} ${given?.id}`, ...by(approver), body: "", at: 0, verdict: "approved", commit };
}

export function discussionOn(api: Api, project: string): Discussion {
  return {
    async comments(number) {
      const request = `${project}/merge_requests/${number}`;
      const [discussions, approved, reviewers] = await Promise.all([
        listAt(api, `${request}/discussions`, discussion),
        read(approvals, api("GET", `${request}/approvals`)),
        listAt(api, `${request}/reviewers`, reviewer).catch(HttpError.unlessHidden),
      ]);
      const history = discussions
        .flatMap(({ notes }) => notes.filter((one) => one.system))
        .toSorted((a, b) => a.id - b.id);
      const objecting = reviewers?.filter(({ state }) => state === "requested_changes") ?? [];
      return [
        ...discussions.flatMap(({ id, notes }) => notes.filter((one) => !one.system).map((one) => commentIn(id, one))),
        ...(approved.approved_by ?? []).map((one) => approvalBy(one.user, history)),
        ...objecting.map((one): Comment => ({
          id: `changes ${one.user.id}`,
          ...by(one.user),
          body: "",
          at: 0,
          verdict: "changes",
        })),
      ];
    },
    async canWrite({ authorId }) {
      const asked = api("GET", `${project}/members/all/${authorId}`);
      const member = await read(z.object({ access_level: z.int() }), asked).catch(HttpError.unlessHidden);
      return (member?.access_level ?? 0) >= DEVELOPER;
    },
    reply(number, body, to) {
      const within = to?.conversation ? `/discussions/${encodeURIComponent(to.conversation)}` : "";
      return api("POST", `${project}/merge_requests/${number}${within}/notes`, { body });
    },
  };
}
