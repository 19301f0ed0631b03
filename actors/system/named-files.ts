import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ItemOf } from "../../machines/protocol/transcript.ts";
import { expandHome } from "./folders.ts";

const PATH_FIELDS = /"(?:\w*_)?[pP]ath":("(?:[^"\\]|\\.)*")/g;

/** Follows the links in as much of a path as exists. */
export const realPathOf = (path: string): string =>
  existsSync(path) || path === dirname(path)
    ? realpathSync.native(path)
    : join(realPathOf(dirname(path)), basename(path));

/**
 * The real paths that a call of an edit tool may mean, the likeliest last. Its input may have been cut short, so it is
 * searched rather than parsed.
 */
export function filesNamedBy({ subject, input }: Pick<ItemOf<"tool">, "subject" | "input">, cwd: string): string[] {
  const fields = [...input.matchAll(PATH_FIELDS)].map(([, text = '""']) => JSON.parse(text) as string);
  return [subject, ...fields]
    .flatMap((name) => [name, name.replace(/^@/, "")])
    .map((name) => (name.startsWith("file:///") ? fileURLToPath(name) : expandHome(name)))
    .filter((name) => !name.includes("\0"))
    .map((name) => realPathOf(resolve(cwd, name)));
}
