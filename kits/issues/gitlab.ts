import * as z from "zod/mini";
import { type Discussion, type Endpoint, listAt, maybe, read } from "../requests/host-api.ts";
import type { Listed } from "./protocol.ts";
import type { Issue, Tracker } from "./tracker.ts";

const author = z.object({ username: z.string() });
const item = z.object({
  iid: z.int(),
  title: z.string(),
  description: maybe,
  state: z.string(),
  web_url: z.string(),
  updated_at: z.string(),
  author,
  source_branch: z.optional(z.string()),
  target_branch: z.optional(z.string()),
  source_project_id: z.nullish(z.int()),
  target_project_id: z.optional(z.int()),
});
/** With `system`, GitLab wrote it to record an event. */
const note = z.object({ author, body: z.string(), created_at: z.string(), system: z.boolean() });

function listedOf({ iid, title, source_branch: branch }: z.infer<typeof item>): Listed {
  return { reference: `${branch === undefined ? "#" : "!"}${iid}`, title, isRequest: branch !== undefined };
}

export function gitlab({ api, path: project }: Endpoint, discussion: Discussion): Tracker {
  const notesOn = async (number: number): Promise<Issue["comments"]> =>
    (await listAt(api, `${project}/issues/${number}/notes`, note))
      .filter(({ system }) => !system)
      .map(({ author: { username }, created_at: at, body }) => ({ author: username, at: Date.parse(at) || 0, body }));
  return {
    async recent() {
      const lists = ["issues", "merge_requests"].map((kind) =>
        read(z.array(item), api("GET", `${project}/${kind}?state=opened&order_by=updated_at&per_page=100`)),
      );
      const all = (await Promise.all(lists)).flat();
      return all.toSorted((a, b) => b.updated_at.localeCompare(a.updated_at)).map(listedOf);
    },
    async read(number, isRequest) {
      const found = await read(item, api("GET", `${project}/${isRequest ? "merge_requests" : "issues"}/${number}`));
      const { source_branch: name, target_branch: base, source_project_id: from, target_project_id: into } = found;
      const isOpen = found.state === "opened";
      return {
        ...listedOf(found),
        url: found.web_url,
        state: isOpen ? "open" : found.state,
        author: found.author.username,
        body: found.description ?? "",
        comments: await (isRequest ? discussion.comments(number) : notesOn(number)),
        branch: name && base && isOpen ? { name, base, isFork: from !== into } : undefined,
      };
    },
  };
}
