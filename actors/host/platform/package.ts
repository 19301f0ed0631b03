// Reading a kit's folder. Nothing here runs any of it.
import { createHash, hash } from "node:crypto";
import { readdirSync, realpathSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import { type Manifest, manifest, MANIFEST_FILE } from "../../../machines/kit/manifest.ts";
import { claimsOf } from "../../../machines/kit/permissions.ts";
import type { KitInfo } from "../../../machines/protocol/kits.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { isFolder } from "../../system/folders.ts";
import { readJson } from "../config/json-file.ts";

const MAX_FILES = 20_000;
const MAX_BYTES = 200 * 1024 ** 2;
/** Any other unknown key in a manifest is reported as a typing error. */
const IGNORED_KEYS = ["$schema", "author", "homepage", "license"];
/** A linked kit is restarted only when such a file changes, and not for a README or an editor's swap file. */
const BUILT_FROM = /\.([cm]?[jt]sx?|json|css|txt|woff2|png|jpg|webp|svg)$/;
export const PARTS = ["host", "worker", "window", "view", "pi", "cli", "styles"] as const;

export type Place = Pick<KitInfo, "origin" | "project"> & { readonly folder: string };

export interface Package extends Pick<KitInfo, "origin" | "project" | "folder"> {
  readonly manifest: Manifest;
  /** Changes with any of its files. */
  readonly version: string;
  /** What a grant is bound to: its version, or for a linked folder what it asks for. */
  readonly approvalHash: string;
  /** The hash of each file, by its real path. */
  readonly files: ReadonlyMap<string, string>;
}

export function readManifest(folder: string): Manifest {
  try {
    const document = readJson(join(folder, MANIFEST_FILE), "jsonc");
    if (Object.keys(document).length === 0) throw new Error("it is missing or empty");
    const { data, error } = manifest.safeParse(document);
    if (!data) throw new Error(`${error.issues[0]?.path.join(".")} ${error.issues[0]?.message}`);
    const unknown = Object.keys(document).find((key) => !(key in manifest.shape) && !IGNORED_KEYS.includes(key));
    if (unknown !== undefined) throw new Error(`${unknown} is not one of ${Object.keys(manifest.shape).join(", ")}`);
    if (PARTS.every((part) => data[part] === undefined)) throw new Error(`it names none of ${PARTS.join(", ")}`);
    if (data.runtimes && !data.worker) throw new Error("runtimes need a worker part");
    if (!data.cli !== !data.commands) throw new Error("cli and commands must be given together");
    return data;
  } catch (error) {
    throw new Error(`${MANIFEST_FILE}: ${messageOf(error)}.`, { cause: error });
  }
}

/** Links are left out, because their targets do not belong to the kit. */
async function hashFiles(root: string, skipped: readonly string[]): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const folders = [root];
  let bytes = 0;
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (skipped.includes(entry.name)) continue;
      if (entry.isDirectory()) folders.push(path);
      if (entry.isFile()) bytes += (await stat(path)).size;
      if (bytes > MAX_BYTES || files.size + folders.length > MAX_FILES)
        throw new Error("A kit can have up to 20,000 files and 200 MB.");
      if (entry.isFile()) files.set(path, hash("sha256", await readFile(path)));
    }
  }
  return files;
}

export async function readPackage(place: Place): Promise<Package> {
  if (!isFolder(place.folder)) throw new Error("The folder no longer exists.");
  const root = realpathSync(place.folder);
  const read = readManifest(root);
  const isLinked = place.origin === "linked";
  const files = await hashFiles(root, [".git", ".DS_Store", ...(isLinked ? ["node_modules"] : [])]);
  const missing = PARTS.find((part) => read[part] !== undefined && !files.has(join(root, read[part])));
  if (missing)
    throw new Error(`${MANIFEST_FILE} names ${read[missing]} as its ${missing} part, but there is no such file.`);
  // The hash includes the manifest as it was read, in case the file changed before it was hashed.
  const sum = createHash("sha256").update(JSON.stringify(read));
  for (const path of [...files.keys()].toSorted())
    if (!isLinked || BUILT_FROM.test(path)) sum.update(`${relative(root, path)}\0${files.get(path)}\0`);
  const version = sum.digest("hex");
  const approvalHash = isLinked ? hash("sha256", JSON.stringify([read.id, claimsOf(read)])) : version;
  return { ...place, manifest: read, files, version, approvalHash };
}

export function foldersIn(parent: string): string[] {
  const names = isFolder(parent) ? readdirSync(parent).toSorted() : [];
  return names
    .filter((name) => !name.startsWith("."))
    .map((name) => join(parent, name))
    .filter(isFolder);
}
