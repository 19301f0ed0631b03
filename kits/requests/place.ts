import { Refusal } from "tau/kit";
import { Git } from "tau/kit/host";
import type { Provider, Target, Tools } from "./forge.ts";
import { canonicalHost, parseRemote, providerOf, type Remote } from "./remote.ts";

/** A folder's branch, and where its requests are. */
export interface Place extends Target {
  readonly provider: Provider;
  /** The names of the remotes behind `into` and `from`. */
  readonly remotes: { readonly into: string; readonly from: string };
  /** For one of Tau's worktrees: the full ref or the commit that it was made from. */
  readonly rememberedBase: () => Promise<string | undefined>;
  readonly runGit: (args: readonly string[]) => Promise<string>;
}

async function remotesAndBranches(runGit: Place["runGit"]): Promise<Map<string, string>> {
  const listed = await runGit(["config", "-z", "--get-regexp", "^(remote|branch)\\."]);
  const entries = listed.split("\0").map((entry) => entry.split("\n", 2));
  // A remote fetches from its first address.
  const ordered = [...entries, ...entries.filter(([key]) => key?.endsWith(".url")).toReversed()];
  return new Map(ordered.map(([key = "", value = ""]) => [key, value]));
}

/** The one that Review pushes the branch to. */
function pushRemote(config: Map<string, string>, branch: string): string {
  const names = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const isOwn = config.get(`branch.${branch}.merge`) === `refs/heads/${branch}`;
  const chosen = [`branch.${branch}.pushremote`, "remote.pushdefault", ...(isOwn ? [`branch.${branch}.remote`] : [])]
    .map((key) => config.get(key) ?? "")
    .concat("origin", names.length === 1 ? names : [])
    .find((name) => names.includes(name));
  if (chosen) return chosen;
  if (names.length === 0)
    throw new Refusal("not-found", "This repository has no remote. Add one with `git remote add origin <url>`.");
  throw new Refusal("invalid", `Choose one of ${names.join(", ")} with \`git config remote.pushDefault <name>\`.`);
}

/** Follows an alias in the SSH configuration, such as one for a second account. It connects to nothing. */
async function unaliased(remote: Remote, tools: Tools, servers: unknown): Promise<Remote> {
  if (!remote.ssh || providerOf(remote.host, servers)?.certain) return remote;
  const real = /^hostname (\S+)/m.exec((await tools.run(["ssh", "-G", "--", remote.host]))?.stdout ?? "")?.[1];
  const behind = real && providerOf(canonicalHost(real), servers) && parseRemote(`${real}:${remote.path}`);
  return behind || remote;
}

/** Asks Git alone, and refuses with what is missing. */
export async function placeOf(cwd: string, git: Git, tools: Tools, servers: unknown, wanted?: string): Promise<Place> {
  const runGit: Place["runGit"] = async (args) => (await git.runWithoutHooks(cwd, args, { also: [1] })).line;
  const head = await runGit(["symbolic-ref", "--quiet", "HEAD"]).catch((error: unknown) => {
    const outside = error instanceof Git.Error && error.stderr.includes("not a git repository");
    throw outside ? new Refusal("not-found", "This project is not in a Git repository.") : error;
  });
  const branch = wanted ?? head.replace(/^refs\/heads\//, "");
  if (!branch) throw new Refusal("invalid", "HEAD is detached. Create a branch with `git switch -c <name>`.");
  const config = await remotesAndBranches(runGit);

  const remoteAt = async (name: string): Promise<Remote | undefined> => {
    // `insteadOf` may spell a short name out, or lead from the forge to a mirror.
    const addresses = [await runGit(["remote", "get-url", "--", name]), config.get(`remote.${name}.url`) ?? ""];
    const parsed = [...new Set(addresses)].flatMap((address) => parseRemote(address) ?? []);
    const remotes = await Promise.all(parsed.map((remote) => unaliased(remote, tools, servers)));
    return remotes.find(({ host }) => providerOf(host, servers)) ?? remotes[0];
  };
  const name = pushRemote(config, branch);
  const from = await remoteAt(name);
  if (!from) throw new Refusal("not-found", `The remote ${name} is not a repository on a forge.`);
  const known = providerOf(from.host, servers);
  if (!known)
    throw new Refusal(
      "invalid",
      `Tau does not know which Git provider runs on ${from.host}. Add the server in Settings → Workspace → Pull requests.`,
    );

  const upstream = known.provider.forks && config.has("remote.upstream.url") ? await remoteAt("upstream") : undefined;
  const isFork = upstream?.host === from.host;
  return {
    provider: known.provider,
    named: known.named,
    host: from.host,
    branch,
    from: from.path,
    into: isFork ? upstream.path : from.path,
    remotes: { from: name, into: isFork ? "upstream" : name },
    rememberedBase: async () => (await git.at(cwd).base())?.ref,
    runGit,
  };
}
