import { azure } from "./azure.ts";
import { bitbucket } from "./bitbucket.ts";
import type { Provider } from "./forge.ts";
import { gitea } from "./gitea.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";

export const PROVIDERS = [github, gitlab, gitea, bitbucket, azure];
const SELF_HOSTED = new Map(Object.entries({ github, gitlab, gitea }));
const PUBLIC = new Map(
  Object.entries({
    "github.com": github,
    "gitlab.com": gitlab,
    "codeberg.org": gitea,
    "gitea.com": gitea,
    "bitbucket.org": bitbucket,
    "dev.azure.com": azure,
  }),
);

export interface Remote {
  readonly host: string;
  /** As it is written in an address. For Azure DevOps, `organization/project/repository`. */
  readonly path: string;
  readonly ssh: boolean;
}

function azurePath(host: string, segments: string[]): string[] {
  if (segments[0] === "v3") return segments.slice(1);
  const [organization = "", ...rest] = host === "dev.azure.com" ? segments : [host.split(".")[0], ...segments];
  const [project, , name = ""] = ["DefaultCollection", ...rest].slice(-3);
  // A repository with its project's name can leave the project out.
  return [organization, !project || project === "DefaultCollection" ? name : project, name];
}

/** The public hosts have second names for SSH. */
export function canonicalHost(host: string): string {
  const plain = host.toLowerCase().replace(/^(www|ssh|altssh)\./, "");
  return PUBLIC.has(plain) ? plain : host.toLowerCase();
}

/** `undefined` for a folder. A login in the address is dropped. */
export function parseRemote(address: string): Remote | undefined {
  const url = URL.parse(address.includes("://") ? address : address.replace(/^([^/:]+):\/?/, "ssh://$1/"));
  if (!url || !/^(https?|ssh|git|git\+ssh):$/.test(url.protocol) || !/^\w[\w.-]*$/.test(url.hostname)) return undefined;
  const host = canonicalHost(url.hostname);
  const segments = url.pathname
    .replace(/(\.git)?\/*$/, "")
    .split("/")
    .filter(Boolean);
  // A colon or a brace is a placeholder to `gh api`.
  if (segments.length < 2 || !segments.every((part) => /^([\w.~+@()-]|%[\da-f]{2})+$/i.test(part))) return undefined;
  const ssh = url.protocol.includes("ssh");
  return host === "dev.azure.com" || host.endsWith(".visualstudio.com")
    ? { host: "dev.azure.com", path: azurePath(host, segments).join("/"), ssh }
    : { host, path: segments.join("/"), ssh };
}

/** `servers` is the user's setting. `certain` is false if the provider is only guessed from the host's name. */
export function providerOf(
  host: string,
  servers: unknown,
): { provider: Provider; named: boolean; certain: boolean } | undefined {
  const known = PUBLIC.get(host);
  if (known) return { provider: known, named: false, certain: true };
  const entry = Object.entries<unknown>(typeof servers === "object" ? { ...servers } : {}).find(
    ([name]) => name.toLowerCase() === host,
  );
  const named = SELF_HOSTED.get(String(entry?.[1]));
  if (named) return { provider: named, named: true, certain: true };
  const word = /(?<![a-z])(github|gitlab|gitea|forgejo)(?![a-z])/.exec(host)?.[0];
  return word ? { provider: SELF_HOSTED.get(word) ?? gitea, named: false, certain: false } : undefined;
}

export function isLocal(host: string): boolean {
  return /^((.*\.)?localhost|127(\.\d+){3})$/.test(host);
}
