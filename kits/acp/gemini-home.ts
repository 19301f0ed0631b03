// The folders that Antigravity's server gets in place of the user's ~/.gemini and the system's temporary folder.
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isAlive } from "tau/kit/host";

/** Where Antigravity's editor and CLI, and Gemini CLI, keep skills. Of two with one name, the first counts. */
const SKILL_FOLDERS = ["config/skills", "antigravity-cli/skills", "antigravity/skills", "skills"];

/** Another thread's server may be starting on the same home. */
function unlessDoneMeanwhile(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!["EEXIST", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** Each skill gets its own link. With a link to their folder, the server would add its own skills to the user's. */
export function linkSkills(usersHome: string, ownHome: string): void {
  const wanted = new Map<string, string>();
  for (const folder of SKILL_FOLDERS.map((name) => join(usersHome, name)).toReversed()) {
    if (!existsSync(folder) || !statSync(folder).isDirectory()) continue;
    for (const name of readdirSync(folder))
      if (existsSync(join(folder, name, "SKILL.md"))) wanted.set(name, join(folder, name));
  }
  const links = join(ownHome, "config/skills");
  mkdirSync(links, { recursive: true });
  for (const entry of readdirSync(links, { withFileTypes: true })) {
    const path = join(links, entry.name);
    unlessDoneMeanwhile(() => {
      const target = entry.isSymbolicLink() ? readlinkSync(path) : undefined;
      if (target?.startsWith(`${usersHome}/`) && target !== wanted.get(entry.name)) rmSync(path);
    });
  }
  for (const [name, target] of wanted) unlessDoneMeanwhile(() => symlinkSync(target, join(links, name)));
}

/** The server unpacks itself at each start and leaves that behind if killed, so ended workers' folders are removed. */
export function temporaryFolderIn(parent: string): string {
  const own = join(parent, String(process.pid));
  mkdirSync(own, { recursive: true });
  for (const name of readdirSync(parent))
    if (!isAlive(Number(name))) rmSync(join(parent, name), { recursive: true, force: true, maxRetries: 3 });
  return own;
}
