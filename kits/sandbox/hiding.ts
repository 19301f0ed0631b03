// Linux hides a path by mounting over it, and that mount is lost when a program outside replaces the file, as most do
// to save a token. So a secret file's whole folder is hidden, and what else is in it is shown again.
import { type Dirent, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Folder } from "tau/kit/host";
import type { Limits } from "./messages.ts";

export type Hiding = Pick<Limits, "hidden" | "visible" | "links">;

const isFolder = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The nearest folder above a path that exists. */
const folderAbove = (path: string): string => (isFolder(dirname(path)) ? dirname(path) : folderAbove(dirname(path)));

/** Hides the secrets, where those in `home` stay hidden even if they are created or replaced later. `scratch` are emptied too. */
export function hide(
  secrets: readonly string[],
  home: string,
  writable: readonly string[],
  scratch: readonly string[] = [],
): Hiding {
  if (process.platform !== "linux") return { hidden: secrets, visible: [], links: [] };
  const hidden = new Set<string>();
  const emptied = new Set(scratch);
  for (const secret of secrets) {
    if (secrets.some((other) => other !== secret && Folder.isWithin(secret, other))) continue;
    const folder = folderAbove(secret);
    const canEmpty = Folder.isWithin(folder, home) && !writable.some((one) => Folder.isWithin(folder, one));
    if (canEmpty && (folder === home || !isFolder(secret))) emptied.add(folder);
    else hidden.add(secret);
  }
  for (const secret of hidden) if (emptied.has(dirname(secret))) hidden.delete(secret);
  const others = [...emptied].filter(isFolder).flatMap((folder) => readdirSync(folder, { withFileTypes: true }));
  const pathOf = ({ parentPath, name }: Dirent): string => join(parentPath, name);
  // A lock that is shown would stay for as long as the sandbox does.
  const isLock = ({ parentPath, name }: Dirent): boolean =>
    scratch.includes(parentPath) && name.startsWith("packed-refs.");
  const shown = others.filter(
    (entry) => !secrets.includes(pathOf(entry)) && !emptied.has(pathOf(entry)) && !isLock(entry),
  );
  // Each of these takes a mount, so the loose documents of a home folder are left out.
  const isNeeded = (entry: Dirent): boolean =>
    entry.isDirectory() || (entry.isFile() && (entry.parentPath !== home || entry.name.startsWith(".")));
  return {
    hidden: [...emptied, ...hidden],
    visible: shown.filter(isNeeded).map(pathOf),
    links: shown.filter((entry) => entry.isSymbolicLink()).map((entry) => [pathOf(entry), readlinkSync(pathOf(entry))]),
  };
}
