// Who may push to a repository on Gitea, which tells that directly only to the repository's administrators.
import * as z from "zod/mini";
import { type Api, read } from "./forge.ts";
import { HttpError } from "./http.ts";

const user = z.object({ login: z.string() });
const team = z.object({ id: z.int(), permission: z.string(), units_map: z.nullish(z.record(z.string(), z.string())) });

const allowsPush = (level?: string): boolean => level === "write" || level === "admin" || level === "owner";

async function teamsOf(api: Api, repo: string): Promise<z.infer<typeof team>[] | undefined> {
  try {
    return await read(z.array(team), api("GET", `${repo}/teams`));
  } catch (error) {
    // The repository belongs to a user, and not to an organization.
    if (error instanceof HttpError && error.status === 405) return [];
    return HttpError.unlessHidden(error);
  }
}

/** Returns `undefined` if the server does not tell this login. */
export async function canWrite(api: Api, repo: string, author: string): Promise<boolean | undefined> {
  const ask = <Value>(schema: z.ZodMiniType<Value>, path: string): Promise<Value | undefined> =>
    read(schema, api("GET", path)).catch(HttpError.unlessHidden);
  const name = encodeURIComponent(author);
  const direct = await ask(z.object({ permission: z.string() }), `${repo}/collaborators/${name}/permission`);
  if (direct) return allowsPush(direct.permission);

  // Those who can be assigned are all who can write, and also the members of teams that can only read.
  const assignees = await read(z.array(user), api("GET", `${repo}/assignees`));
  if (!assignees.some(({ login }) => login === author)) return false;
  const teams = await teamsOf(api, repo);
  if (!teams) return undefined;
  const writing = teams.filter(({ permission, units_map: units }) => allowsPush(units?.["repo.code"] ?? permission));
  if (writing.length === teams.length) return true;

  // A team's members are shown only to each other.
  for (const { id } of writing) if (await ask(user, `/teams/${id}/members/${name}`)) return true;
  const role = await ask(z.object({ is_owner: z.boolean() }), `/users/${name}/orgs/${repo.split("/")[2]}/permissions`);
  return role?.is_owner ? true : undefined;
}
