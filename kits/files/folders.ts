import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { locate } from "./locate.ts";
import type { Entry } from "./protocol.ts";

const MAX_ENTRIES = 20_000;

export async function list(root: string, folder: string): Promise<Entry[]> {
  const found = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => name !== ".git");
  if (found.length > MAX_ENTRIES)
    throw new Refusal("invalid", `${folder} contains more than 20,000 items. Use search instead.`);
  const leadsToFolder = (name: string): Promise<boolean> =>
    locate(root, join(folder, name))
      .then(async (real) => (await stat(real)).isDirectory())
      .catch(() => false);
  const entries = await Promise.all(
    found.map(async (entry) => ({
      name: entry.name,
      isFolder: entry.isSymbolicLink() ? await leadsToFolder(entry.name) : entry.isDirectory(),
    })),
  );
  const names = new Intl.Collator("en", { numeric: true });
  return entries.toSorted((a, b) => Number(b.isFolder) - Number(a.isFolder) || names.compare(a.name, b.name));
}
