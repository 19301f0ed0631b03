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

/** Says of each author whether they have write access, or `undefined` if the forge does not tell. */
export async function accessOf(
  discussion: Discussion,
  comments: readonly Comment[],
): Promise<Map<string, boolean | undefined>> {
  const access = new Map<string, boolean | undefined>();
  for (const comment of comments)
    if (!access.has(comment.author)) access.set(comment.author, await discussion.canWrite(comment));
  return access;
}
