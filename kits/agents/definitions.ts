// Named agents: Markdown files whose front matter says how to run them, and whose text they are told first.
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, extname, join, relative } from "node:path";
import { messageOf } from "tau/kit";
import { Folder, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { type FrontMatter, KEYS, parseFrontMatter } from "./front-matter.ts";

const MAX_BYTES = 100_000;

export type Definition = FrontMatter & { name: string; path: string; instructions: string };

export interface Definitions {
  readonly byName: ReadonlyMap<string, Definition>;
  readonly problems: readonly string[];
  /** Why, for each name whose file cannot be used. */
  readonly unusable: ReadonlyMap<string, string>;
}

export async function parseDefinition(path: string, bytes: Uint8Array): Promise<Definition> {
  const whole = new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll(/\r\n?/g, "\n").trim();
  if (whole === "") throw new Error("it is empty");
  const [, head, body = whole] = /^---[ \t]*\n(.*?)^---[ \t]*$(.*)/ms.exec(whole.startsWith("---") ? whole : "") ?? [];
  if (head === undefined && whole.startsWith("---")) throw new Error("its front matter has no closing line of ---");
  if (head === undefined && new RegExp(`^---[ \\t]*\\n(${KEYS.join("|")}):`, "m").test(whole))
    throw new Error("its front matter must come first");
  const data = await parseFrontMatter(head?.replaceAll("\u00A0", " ") ?? "");
  return { ...data, name: data.name ?? basename(path, extname(path)), path, instructions: body.trim() };
}

async function readDefinitionFile(path: string): Promise<Buffer> {
  const found = await stat(path);
  if (!found.isFile()) throw new Error("it is not a file");
  if (found.size > MAX_BYTES) throw new Error("it is larger than 100,000 bytes");
  return readFile(path);
}

async function filesIn(folder: string, recursive = false): Promise<string[]> {
  // With file types, it enters no linked subfolder. A cloned project's links could form loops that never end.
  const entries = await readdir(folder, { recursive, withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return [];
    throw error;
  });
  return entries
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)))
    .filter((name) => /^[^.].*\.md$/i.test(name) && !/^readme\.md$/i.test(basename(name)))
    .toSorted()
    .map((name) => join(folder, name));
}

/** Tau's own come last, so that they win. Claude Code also reads subfolders. */
async function filesOf(root: string, claudeFolder = join(root, ".claude")): Promise<string[]> {
  return [...(await filesIn(join(claudeFolder, "agents"), true)), ...(await filesIn(join(root, ".tau/agents")))];
}

/** The user's, then a trusted project's, which win. They are read at each use. */
export async function definitionsIn(peer: Peer, cwd: string): Promise<Definitions> {
  const { home } = await peer.ask(services, "folders", {});
  const { CLAUDE_CONFIG_DIR } = await peer.ask(services, "environment", {});
  const project = Folder.projectOf(cwd);
  const [byName, unusable] = [new Map<string, Definition>(), new Map<string, string>()];
  const problems: string[] = [];
  const refuse = (path: string, why: string, name = basename(path, extname(path))): void => {
    const problem = `${path} was ignored: ${why.replace(/[.:]?\n.*|\.$/s, "")}.`;
    problems.push(problem);
    unusable.set(name, problem);
  };
  const own = project === home ? [] : await filesOf(project);
  const trusted = own.length > 0 && (await peer.ask(services, "is-trusted", { cwd }));
  for (const path of [...(await filesOf(home, CLAUDE_CONFIG_DIR || undefined)), ...(trusted ? own : [])]) {
    let bytes: Buffer | undefined;
    try {
      bytes = await readDefinitionFile(path);
      const definition = await parseDefinition(path, bytes);
      byName.set(definition.name, definition);
      if (definition.ignored)
        problems.push(`${path} is used without ${definition.ignored.join(", ")}, which Tau ignores.`);
    } catch (error) {
      // The user's of that name may allow what this one was written to forbid.
      const name = /^name:\s*["']?([\w.-]+)/m.exec(bytes?.toString() ?? "")?.[1] ?? basename(path, extname(path));
      byName.delete(name);
      refuse(path, messageOf(error), name);
    }
  }
  if (!trusted) for (const path of own) refuse(path, "the project is not trusted");
  return { byName, problems, unusable };
}
