// The files that an agent may not read unasked.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { Folder, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { filesMeantBy, fitsGlob, realPathOf } from "./paths.ts";

const MAC_APPS = "Library/Application Support";

/** Files and folders, relative to the home folder. */
export const HOME_SECRETS: readonly string[] = [
  // Keys and keyrings.
  [".ssh", ".gnupg", ".password-store", ".pki", ".local/share/keyrings", ".local/share/kwalletd"],
  ["Library/Keychains", ".config/op", ".config/sops/age", ".vault-token"],
  // Clouds and clusters.
  [".aws", ".azure", ".config/gcloud", ".oci", ".config/doctl", ".fly", ".kube", ".docker/config.json"],
  [".config/containers/auth.json", ".terraform.d/credentials.tfrc.json", ".config/rclone", ".s3cfg"],
  // Forges, package registries and databases.
  [".netrc", "_netrc", ".git-credentials", ".config/git/credentials", ".config/gh", ".config/glab-cli"],
  [".config/tea", ".config/hub", ".npmrc", ".yarnrc.yml", ".pypirc", ".gem/credentials", ".cargo/credentials"],
  [".cargo/credentials.toml", ".m2/settings.xml", ".gradle/gradle.properties", ".pgpass", ".my.cnf"],
  // Browser profiles, which also hold the token of a browser that is signed in to Tau.
  [".mozilla", ".config/mozilla", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware"],
  [".config/microsoft-edge", ".config/vivaldi", "snap/firefox", "snap/chromium", ".var/app"],
  ["Google/Chrome", "Chromium", "Firefox", "BraveSoftware", "Microsoft Edge", "Arc"].map((app) => `${MAC_APPS}/${app}`),
  ["Library/Safari", "Library/Cookies", "Library/Containers/com.apple.Safari"],
  ["AppData/Local/Google/Chrome", "AppData/Local/Microsoft/Edge", "AppData/Roaming/Mozilla"],
  // Agents that have no variable for their folder.
  [".cursor/auth.json", ".config/cursor/auth.json", ".grok/auth.json", ".config/github-copilot"],
].flat();

/** The secrets in the folder that a variable names, or in the usual folder in the home. `""` is that path itself. */
const BY_VARIABLE: Readonly<Record<string, { usual?: string; files: readonly string[] }>> = {
  CLAUDE_CONFIG_DIR: { usual: ".claude", files: [".credentials.json", ".claude.json", "../.claude.json"] },
  CODEX_HOME: { usual: ".codex", files: ["auth.json", ".credentials.json"] },
  GEMINI_CLI_HOME: {
    usual: "",
    files: ["oauth_creds.json", "mcp-oauth-tokens.json", "gemini-credentials.json", ".env"].map(
      (name) => `.gemini/${name}`,
    ),
  },
  XDG_DATA_HOME: { usual: ".local/share", files: ["opencode/auth.json", "opencode/mcp-auth.json", "keyrings"] },
  XDG_CONFIG_HOME: { files: HOME_SECRETS.flatMap((path) => /^\.config\/(.+)/.exec(path)?.[1] ?? []) },
  DOCKER_CONFIG: { files: ["config.json"] },
  ...Object.fromEntries(
    [
      ["GNUPGHOME", "GH_CONFIG_DIR", "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "KUBECONFIG", "NETRC"],
      ["AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "NPM_CONFIG_USERCONFIG"],
    ]
      .flat()
      .map((name) => [name, { files: [""] }]),
  ),
};

/** These match in any folder of a project. `.env` is not among them, since development usually needs it. */
export const PROJECT_SECRETS: readonly string[] = [".env.production", ".env.production.local", ".env.prod"];

export interface Secrets {
  /** Absolute files and folders, as written and with their links resolved. Most of them do not exist. */
  readonly paths: readonly string[];
  /** Absolute globs. One that matches a folder covers all that is in it. */
  readonly globs: readonly string[];
  /** Folders inside `paths` that agents need to read, such as the files that the user attached to prompts. */
  readonly readable: readonly string[];
}

export interface SecretSources {
  readonly home: string;
  readonly state: string;
  readonly piAgent: string;
  /** The login shell's variables, and those of each runtime that has its own. */
  readonly environments: readonly Readonly<Record<string, string | undefined>>[];
  /** The setting `access.secrets`. */
  readonly globs: readonly string[];
}

const withRealPaths = (paths: readonly string[]): string[] => [
  ...new Set(paths.flatMap((path) => [path, realPathOf(path)])),
];
const escaped = (folder: string): string => folder.replaceAll(/[*?[\]{}()]/g, "[$&]");

/** As in .gitignore, a glob without a slash matches in any folder. */
function absoluteGlobs(given: string, home: string, folders: readonly string[]): string[] {
  const glob = given.trim().replace(/\/+$/, "");
  if (glob === "") return [];
  if (glob.startsWith("~/")) return withRealPaths([home]).map((folder) => join(escaped(folder), glob.slice(2)));
  if (isAbsolute(glob)) return [glob];
  return folders.map((folder) => join(escaped(folder), glob.includes("/") ? "" : "**", glob));
}

/** A thread may work in one package of a repository. A repository that holds the whole home folder is no project. */
function checkoutsAbove(folder: string, home: string): string[] {
  const parent = dirname(folder);
  if (parent === folder || withRealPaths([home]).some((path) => Folder.isWithin(path, parent))) return [];
  return existsSync(join(parent, ".git")) ? [parent, ...checkoutsAbove(parent, home)] : checkoutsAbove(parent, home);
}

export function listSecrets(
  { home, state, piAgent, environments, globs }: SecretSources,
  folders: readonly string[],
): Secrets {
  const byVariable = Object.entries(BY_VARIABLE).flatMap(([name, { usual, files }]) =>
    [usual, ...environments.map((env) => env[name] || undefined)]
      .flatMap((folder) => (folder === undefined ? [] : resolve(home, folder.replace(/^~(?=$|\/)/, "."))))
      .flatMap((folder) => files.map((file) => join(folder, file))),
  );
  // Tau's config can hold the variables of a runtime, and Pi's list of models can hold API keys.
  const own = [
    state,
    join(home, ".tau", "config.json"),
    ...["auth.json", "models.json"].map((name) => join(piAgent, name)),
  ];
  const projects = folders.flatMap((folder) => [folder, Folder.projectOf(folder)]);
  const roots = withRealPaths(projects.flatMap((folder) => [folder, ...checkoutsAbove(folder, home)]));
  return {
    paths: withRealPaths([...new Set([...HOME_SECRETS.map((path) => join(home, path)), ...byVariable, ...own])]),
    globs: [...new Set([...PROJECT_SECRETS, ...globs].flatMap((glob) => absoluteGlobs(glob, home, roots)))],
    readable: withRealPaths([join(state, "attachments")]),
  };
}

/** The secret list for a thread's folders, its own first. The kit needs the permission `subprocess`. */
export async function secretsFor(peer: Peer, folders: readonly [string, ...string[]]): Promise<Secrets> {
  return listSecrets(await peer.ask(services, "secret-sources", { folders: [...folders] }), folders);
}

/** For an absolute path, taken as it is. */
export function isListed({ paths, globs, readable }: Secrets, path: string): boolean {
  if (readable.some((folder) => Folder.isWithin(path, folder))) return false;
  // A process's entries show its variables, and its files under other names.
  if (/^\/proc\/\d+(\/|$)/.test(path)) return true;
  const lowered = path.toLowerCase();
  return (
    paths.some((secret) => Folder.isWithin(lowered, secret.toLowerCase())) ||
    globs.some((glob) => fitsGlob(path, glob) || fitsGlob(path, `${glob}/**`))
  );
}

/** Returns whether a path is a secret, by its own name or by where its links lead. It may be relative, or start with `~`. */
export function isSecret(secrets: Secrets, path: string, cwd: string): boolean {
  return [resolve(cwd, path), ...filesMeantBy(path, cwd)].some((file) => isListed(secrets, file));
}
