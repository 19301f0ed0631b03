import * as z from "zod/mini";
import { allowed, type Api, checkOf, type Found, installed, isOpen, maybe } from "./forge.ts";
import { type Provider, read, refused, signedOut, type Tools } from "./forge.ts";
import type { Fields } from "./protocol.ts";

const REMEDY = "Run `tea login add`.";
const VERDICTS = { passed: ["success"], pending: ["pending"], skipped: ["skipped"] };
const DRAFT = /^(wip:|\[wip\])\s*/i;
/** Requests cannot be listed by branch, so the search ends somewhere. */
const MAX_OPEN_PAGES = 20;

const login = z.object({ name: z.string(), url: z.string(), ssh_host: maybe, default: z.unknown() });
const repository = z.object({
  default_branch: z.string(),
  allow_merge_commits: z.boolean(),
  allow_squash_merge: z.boolean(),
  allow_rebase: z.boolean(),
});
const pull = z.object({
  number: z.int(),
  html_url: z.string(),
  title: z.string(),
  body: maybe,
  state: z.string(),
  merged: z.boolean(),
  base: z.object({ ref: z.string() }),
  // `label` stays the branch's name once that is deleted.
  head: z.object({ label: z.string(), sha: z.string(), repo: z.nullish(z.object({ full_name: z.string() })) }),
});
const combined = z.object({
  statuses: z.nullish(z.array(z.object({ context: z.string(), status: z.string(), target_url: maybe }))),
});

function foundIn({ number, html_url: url, title, body, state, merged, base, head }: z.infer<typeof pull>): Found {
  return {
    number,
    url,
    title: title.replace(DRAFT, ""),
    body: body ?? "",
    state: merged ? "merged" : state === "closed" ? "closed" : DRAFT.test(title) ? "draft" : "open",
    base: base.ref,
    head: head.sha,
    checks: [],
  };
}

const encode = ({ title, body, draft }: Fields): object => ({ title: draft ? `WIP: ${title}` : title, body });
const hostOf = ({ url }: { url: string }): string => new URL(url).hostname;

async function loginsOf(tools: Tools): Promise<z.infer<typeof login>[]> {
  const { ok, stdout, stderr } = installed(await tools.run(["tea", "logins", "list", "--output=json"]), "tea");
  if (!ok) throw refused("tea", "", stderr || stdout);
  return read(z.array(login), stdout);
}

async function teaApi(tools: Tools, host: string): Promise<Api> {
  const fitting = (await loginsOf(tools)).filter((one) => hostOf(one) === host || one.ssh_host === host);
  const chosen = fitting.find((one) => String(one.default) === "true") ?? fitting[0];
  if (!chosen) throw signedOut(host, REMEDY);
  return async (method, path, body) => {
    const options = [`--login=${chosen.name}`, `--method=${method}`, "--include", ...(body ? ["--data=@-"] : [])];
    const ran = installed(await tools.run(["tea", "api", ...options, path], { input: JSON.stringify(body) }), "tea");
    // The program exits with 0 whatever the server answers.
    const status = /HTTP\/\S+ (\d+)/.exec(ran.stderr);
    if (status?.[1] === "401") throw signedOut(host, REMEDY);
    if (ran.ok && status?.[1]?.startsWith("2")) return ran.stdout;
    throw refused(host, ran.stdout, status?.[0] ?? `\`tea api\` failed. ${ran.stderr}`);
  };
}

export const gitea: Provider = {
  name: "Forgejo and Gitea",
  noun: "pull request",
  sigil: "#",
  forks: true,
  remedy: REMEDY,
  logins: async (tools) => [...new Set((await loginsOf(tools)).map(hostOf))],
  async connect(tools, target) {
    const api = await teaApi(tools, target.host);
    // A server can live in a folder of its host, which its login has already.
    const [into = "", from = ""] = [target.into, target.from].map((path) => path.split("/").slice(-2).join("/"));
    const repo = `/repos/${into}`;
    const search = async (state: string, pages: number): Promise<Found | undefined> => {
      for (let page = 1; page <= pages; page++) {
        const query = `state=${state}&sort=recentupdate&limit=50&page=${page}`;
        const listed = await read(z.array(pull), api("GET", `${repo}/pulls?${query}`));
        const own = listed.find(
          ({ head }) => head.label === target.branch && head.repo?.full_name.toLowerCase() === from.toLowerCase(),
        );
        if (own || listed.length === 0) return own && foundIn(own);
      }
      return undefined;
    };
    return {
      async about() {
        const about = await read(repository, api("GET", repo));
        const { allow_merge_commits: merge, allow_squash_merge: squash, allow_rebase: rebase } = about;
        return { defaultBranch: about.default_branch, methods: allowed({ merge, squash, rebase }) };
      },
      async find() {
        const found = (await search("open", MAX_OPEN_PAGES)) ?? (await search("closed", 1));
        if (!found || !isOpen(found)) return found;
        const path = `${repo}/commits/${encodeURIComponent(found.head)}/status?limit=50`;
        const statuses = (await read(combined, api("GET", path))).statuses ?? [];
        return {
          ...found,
          checks: statuses.map((one) => checkOf(one.context, one.status, one.target_url, VERDICTS)),
        };
      },
      open(base, fields) {
        const head = into === from ? target.branch : `${from.split("/")[0]}:${target.branch}`;
        return api("POST", `${repo}/pulls`, { ...encode(fields), base, head });
      },
      edit: ({ number }, fields) => api("PATCH", `${repo}/pulls/${number}`, encode(fields)),
      merge: ({ number, head }, method) =>
        api("POST", `${repo}/pulls/${number}/merge`, { Do: method, head_commit_id: head }),
    };
  },
};
