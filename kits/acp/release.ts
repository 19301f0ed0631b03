// Which archive of Antigravity's server Tau downloads, and from where.
import * as z from "zod/mini";
import { isLoopbackName } from "../common/protocol.ts";

const SETTING = "antigravityRelease";
const MAX_ARCHIVE_BYTES = 2 * 1024 ** 3;

const VERSION = "must be a version like 1.4.1";
const SIZE = "must be the archive's bytes, as a number without quotes, up to 2 GB";
const DIGEST = "must be 64 hexadecimal digits";
const release = z.object(
  {
    version: z.string(VERSION).check(z.regex(/^\d[\w.+-]{0,39}$/, VERSION)),
    url: z.url("must be an address"),
    size: z.int(SIZE).check(z.positive(SIZE), z.maximum(MAX_ARCHIVE_BYTES, SIZE)),
    sha256: z.string(DIGEST).check(z.trim(), z.toLowerCase(), z.regex(/^[\da-f]{64}$/, DIGEST)),
  },
  "must be an object with version, url, size and sha256",
);
export type Release = z.infer<typeof release>;

/** 1.4.2 to 1.4.5 write a skill of their own into every project. docs/antigravity.md names these figures' sources. */
const PINNED_VERSION = "1.4.1";
const pinned = (folder: string, target: string, size: number, sha256: string): Release => ({
  version: PINNED_VERSION,
  url: `https://dl.google.com/agy-extensions/releases/${folder}/agy-acp-server-${PINNED_VERSION}-${target}.zip`,
  size,
  sha256,
});
const PINNED: Readonly<Record<string, Release>> = {
  "darwin-arm64": pinned(
    "macos",
    "darwin-arm64",
    112_737_434,
    "f9bdd68291ae78c38d2141e63bc86b84e6cc7b9f60f71652c68435a7943deb17",
  ),
  "darwin-x64": pinned(
    "macos",
    "darwin-x86_64",
    118_349_036,
    "27e31f096874704f14167b07ef9e84cc77134615ee41d024f7b1c957add85307",
  ),
  "linux-arm64": pinned(
    "linux",
    "linux-arm64",
    321_922_507,
    "609336a1c97545487e3ddd55dbd153dc0f40f4e6534486cc1c5f4c0ebb85c2da",
  ),
  "linux-x64": pinned(
    "linux",
    "linux-x86_64",
    336_170_339,
    "2e37012ceb2a5c7fc7309b6e6596234fb637ee3c62a5199f65d4cbe777871384",
  ),
};

export function isLocal({ hostname }: URL): boolean {
  return isLoopbackName(hostname);
}

/** Why Tau sends no request there. */
export function urlProblem(url: URL, offline: boolean): string | undefined {
  if (url.protocol !== "https:" && !(url.protocol === "http:" && isLocal(url)))
    return "The address must start with https://, or with http:// for this machine.";
  if (url.username || url.password) return "The address must not contain a user name or password.";
  return offline && !isLocal(url) ? `Tau does not reach ${url.host} while \`TAU_OFFLINE\` is set.` : undefined;
}

export interface Offer {
  readonly release?: Release;
  readonly obstacle?: string;
}

/** An invalid setting never falls back to the pinned release. */
export function offerFrom(settings: Record<string, unknown>, platform: string, offline: boolean): Offer {
  const named = `\`tau.acp/${SETTING}\``;
  const wanted = settings[SETTING] ?? PINNED[platform];
  if (wanted === undefined)
    return { obstacle: `Tau knows no address, size and SHA-256 for ${platform}. Give them in the setting ${named}.` };
  const { data, error } = release.safeParse(wanted);
  if (data) return { release: data, obstacle: urlProblem(new URL(data.url), offline) };
  const faults = error.issues.map(({ path, message }) => `${path.join(".") || "it"} ${message}`);
  return { obstacle: `The setting ${named} cannot be used: ${faults.join("; ")}.` };
}
