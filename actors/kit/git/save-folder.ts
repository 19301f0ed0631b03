import { lstatSync } from "node:fs";
import { basename, dirname } from "node:path";
import { SavedCopies } from "./saved-copies.ts";
import { filesAt } from "./uncommitted-files.ts";

/** Saves a copy of a package's folder that is about to be deleted, without its installed dependencies. */
export async function saveFolder(stateFolder: string, folder: string, title: string): Promise<void> {
  // Deleting a link loses nothing.
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  const root = dirname(folder);
  const found = await Array.fromAsync(
    filesAt(root, [`${basename(folder)}/`], (path) => path.endsWith("/node_modules/")),
  );
  const paths = found.filter((path) => !path.endsWith("/"));
  if (paths.length > 0) await new SavedCopies(() => stateFolder).save(title, root, paths);
}
