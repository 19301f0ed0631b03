// Works out the limits of one thread's sandbox.
import { hash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Refusal } from "tau/kit";
import { Folder, Git, services } from "tau/kit/host";
import { realPathOf, type Secrets, secretsFor } from "../access/api.ts";
import type { Peer } from "../common/api.ts";
import { cacheVariables } from "./caches.ts";
import { hide } from "./hiding.ts";
import type { Limits, SandboxPlan } from "./messages.ts";
import type { Placeholder } from "./placeholders.ts";
import { projectPathsOf } from "./project-paths.ts";
import { markUsed } from "./pruning.ts";
import { filesMatching } from "./secret-files.ts";
import { readSettings, type Settings } from "./settings.ts";
import type { SandboxRequest, ThreadFolders } from "./thread-folders.ts";

const ON_LINUX = process.platform === "linux";

/** These files of the home folder are not secrets by purpose, but people keep keys in them, and no command needs them. */
const OFTEN_SECRET = [
  [".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".config/fish", ".env", ".envrc"],
  [".bash_history", ".zsh_history", ".local/share/fish", ".python_history", ".psql_history", ".Xauthority"],
  [".claude/settings.json", ".claude/backups", ".codex/config.toml", ".codex/shell_snapshots", ".gemini/settings.json"],
  [
    ".config/opencode/opencode.json",
    ".config/opencode/opencode.jsonc",
    ".pi/agent/mcp.json",
    ".pi/agent/mcp-auth.json",
  ],
  [".tau/state", ".tau/worktrees"],
].flat();
/** An X server compiles its keymap here, or else in /tmp. Each sandbox gets an empty folder of its own in memory. */
const KEYMAP_FOLDER = "/var/lib/xkb";
/** The sandbox library would let every command write to these. */
const libraryFolders = (home: string): string[] => [
  "/tmp/claude",
  "/private/tmp/claude",
  join(home, ".npm/_logs"),
  join(home, ".claude/debug"),
];

export interface Plan {
  readonly forSupervisor: SandboxPlan;
  /** The protected paths that need a placeholder if they do not exist. */
  readonly reserved: readonly Placeholder[];
  /** What file tools that run outside the sandbox are checked against. */
  readonly secrets: Secrets;
  readonly settings: Settings;
  /** Differs between two plans if the sandbox must be started again. */
  readonly signature: string;
  readonly env: NodeJS.ProcessEnv;
}

/** Git could not commit in a worktree in which a tracked file is hidden, and its history shows that file anyway. */
async function withoutTracked(git: Git, worktree: string, files: readonly string[]): Promise<string[]> {
  const inside = files.filter((file) => Folder.isWithin(file, worktree));
  if (inside.length === 0) return [...files];
  const tracked = (
    await git.runWithoutHooks(worktree, ["ls-tree", "-r", "-z", "--name-only", "HEAD", "--", ...inside], {
      also: [128],
    })
  ).text.split("\0");
  return files.filter((file) => !tracked.some((name) => name && Folder.isWithin(join(worktree, name), file)));
}

/** Splits the addresses that an agent's settings name into hosts, and ports of this computer. */
function reachedBy(addresses: readonly string[], tauPorts: readonly number[]): Pick<Limits, "hosts" | "localPorts"> {
  const urls = addresses.flatMap((address) => URL.parse(address) ?? []);
  const isLocal = ({ hostname }: URL): boolean => ["localhost", "127.0.0.1", "0.0.0.0"].includes(hostname);
  return {
    hosts: urls.filter((url) => !isLocal(url) && url.hostname.includes(".")).map(({ hostname }) => hostname),
    localPorts: urls
      .filter(isLocal)
      .map(({ port }) => Number(port))
      .filter((port) => port >= 1024 && !tauPorts.includes(port)),
  };
}

export async function planFor(peer: Peer, { folders, program }: SandboxRequest, own: ThreadFolders): Promise<Plan> {
  const [cwd = "", ...added] = folders;
  const [places, env, settings, secrets, { ports: tauPorts }] = await Promise.all([
    peer.ask(services, "folders", {}),
    peer.ask(services, "environment", {}),
    readSettings(peer),
    secretsFor(peer, [cwd, ...added]),
    peer.ask(services, "own-listeners", {}),
  ]);
  const home = realPathOf(places.home);
  const tooWide = folders.find(
    (folder) => Folder.isWithin(home, folder) || Folder.isWithin(folder, realPathOf(places.state)),
  );
  if (tooWide)
    throw new Refusal(
      "invalid",
      `The sandbox cannot protect you in ${tooWide}, which contains your own settings and keys. Use a project's folder, or choose another access level.`,
    );

  const git = new Git(() => Promise.resolve(env));
  const [projects, matches] = await Promise.all([
    Promise.all(folders.map((folder) => projectPathsOf(git, folder))),
    ON_LINUX ? filesMatching(secrets.globs, env) : [],
  ]);
  let secretFiles: string[] = matches;
  for (const { worktree } of projects) if (worktree) secretFiles = await withoutTracked(git, worktree, secretFiles);
  const inProjects = projects.flatMap((project) => project.writable);
  // Git locks packed-refs to delete any ref, also those that mark a rebase in progress. Linux cannot allow one new file,
  // so there the Git folder is replaced by one in memory, in which its present entries are shown read-only.
  const gitFolders = [...new Set(projects.flatMap(({ common }) => common ?? []))].filter(
    (common) => !inProjects.some((folder) => Folder.isWithin(common, folder)),
  );
  const writable = [...inProjects, ...(ON_LINUX ? [] : gitFolders.map((common) => join(common, "packed-refs.lock")))];
  const reserved = projects.flatMap((project) => project.reserved);
  // Tau's own files lie in the project if that is a checkout of Tau.
  const guarded = [
    ...projects.flatMap((project) => project.guarded),
    realPathOf(places.built),
    ...libraryFolders(home),
  ];
  const readOnly = [
    ...new Set([...reserved.map(({ path }) => path), ...guarded.filter((path) => !ON_LINUX || existsSync(path))]),
  ];
  const secretPaths = [
    ...new Set([...secrets.paths, ...OFTEN_SECRET.map((name) => join(home, name))].map((path) => realPathOf(path))),
  ];
  const caches = join(own.caches, hash("sha256", Folder.projectOf(cwd)).slice(0, 16));
  const keymaps = ON_LINUX && existsSync(KEYMAP_FOLDER) ? [KEYMAP_FOLDER] : [];

  const limitsWith = (
    cache: string,
    extra: { writes?: string[]; reads?: string[]; scratch?: string[] } = {},
  ): Limits => {
    const { writes = [], reads = [], scratch = [] } = extra;
    const existing = (paths: string[]): string[] =>
      paths.map((path) => realPathOf(path)).filter((path) => existsSync(path));
    const allWritable = [...writable, own.temporary, cache, ...existing(writes)];
    const isNeeded = (path: string): boolean =>
      existing([...reads, ...writes]).some((one) => Folder.isWithin(path, one));
    markUsed(cache);
    const { hidden, visible, links } = hide(
      secretPaths.filter((path) => !isNeeded(path)),
      home,
      allWritable,
      [...scratch, ...gitFolders],
    );
    return {
      writable: allWritable,
      readOnly: readOnly.filter((path) => !ON_LINUX || !scratch.includes(path)),
      hidden: [...hidden, ...secretFiles, ...keymaps],
      scratch: [...gitFolders, ...keymaps],
      hiddenGlobs: ON_LINUX ? [] : secrets.globs,
      visible: [...visible, own.attachments, ...existing(reads)],
      links,
      hosts: [],
      localPorts: settings.localPorts.filter((port) => !tauPorts.includes(port)),
      variables: { ...cacheVariables(cache), TMPDIR: own.temporary, NODE_USE_ENV_PROXY: "1" },
    };
  };
  const commands = limitsWith(caches);
  const agentLimits = ({
    hosts = [],
    writes = [],
    reads = [],
    scratch = [],
    addresses,
    mcpUrl,
  }: NonNullable<typeof program>): SandboxPlan["agent"] => {
    // A name with an extension is a file, which the program makes when it needs it.
    for (const path of writes) if (!/[^/]\.\w+$/.test(path)) mkdirSync(path, { recursive: true, mode: 0o700 });
    // The program loads code from its cache, so commands must not share that.
    const roots = [cwd, ...projects.flatMap(({ worktree }) => worktree ?? [])];
    const scratchFolders = scratch.flatMap((path) => roots.map((root) => realPathOf(resolve(root, path))));
    const limits = limitsWith(`${caches}-agent`, {
      writes,
      scratch: scratchFolders,
      reads: [...reads, dirname(own.shell)],
    });
    const named = reachedBy(addresses, tauPorts);
    return {
      ...limits,
      mcpUrl,
      keepsScratchFiles: true,
      hosts: [...hosts, ...named.hosts],
      localPorts: [...new Set(named.localPorts)],
      variables: { ...limits.variables, SHELL: own.shell, PATH: `${dirname(own.shell)}:${env.PATH}` },
    };
  };
  const isInWritable = (path: string): boolean => writable.some((folder) => Folder.isWithin(path, folder));
  const masked = commands.hidden.filter((path) => secretPaths.includes(path) || secretFiles.includes(path));
  const packedRefs = gitFolders.map((common) => join(common, "packed-refs"));
  const mounted = ON_LINUX ? [...writable, ...readOnly.filter(isInWritable), ...masked, ...packedRefs] : [];
  const { localServers } = settings;
  return {
    forSupervisor: { commands, agent: program && agentLimits(program), mounted, localServers },
    signature: JSON.stringify([
      writable,
      readOnly.filter(isInWritable).toSorted(),
      masked,
      secrets.globs,
      commands.localPorts,
      localServers,
      program,
    ]),
    secrets: {
      ...secrets,
      paths: [...secrets.paths, ...secretPaths],
      readable: [own.temporary, own.attachments, caches],
    },
    reserved: ON_LINUX ? reserved : [],
    settings,
    env,
  };
}
