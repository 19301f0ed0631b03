import { Refusal } from "tau/kit";
import type { Discussion, Forge, Provider } from "./forge.ts";
import type { Comment } from "./protocol.ts";
import { pageAt } from "./request.ts";

/** Tau posts with the user's login, so only this tells its replies from the user's comments on the forge. */
const MARK = "\n\n<!-- Sent from Tau -->";

export function requireDiscussion({ discussion }: Forge, { name }: Provider, refused: string): Discussion {
  if (!discussion) throw new Refusal("invalid", `Tau does not read comments or approvals on ${name}, so ${refused}.`);
  return discussion;
}

/** Oldest first. A review that says nothing besides its comments on lines is left out. */
export async function readComments(discussion: Discussion, number: number): Promise<Comment[]> {
  return (await discussion.comments(number))
    .map((comment) => {
      const text = comment.body.replaceAll("\r\n", "\n").trim();
      const own = text.endsWith(MARK);
      return { ...comment, own, body: own ? text.slice(0, -MARK.length) : text, url: pageAt(comment.url) };
    })
    .filter(({ body, verdict }) => body !== "" || verdict !== undefined)
    .toSorted((a, b) => a.at - b.at);
}

export async function reply(discussion: Discussion, number: number, body: string, id?: string): Promise<void> {
  const to = id === undefined ? undefined : (await discussion.comments(number)).find((one) => one.id === id);
  if (id !== undefined && !to) throw new Refusal("not-found", "That comment has been deleted.");
  await discussion.reply(number, body.trim() + MARK, to);
}

/** Keeps the comments whose authors have write access, and asks once about each author. */
export async function fromWriters(discussion: Discussion, comments: readonly Comment[]): Promise<Comment[]> {
  const writers = new Set<string>();
  for (const [author, comment] of new Map(comments.map((one) => [one.author, one])))
    if (await discussion.canWrite(comment)) writers.add(author);
  return comments.filter(({ author }) => writers.has(author));
}
