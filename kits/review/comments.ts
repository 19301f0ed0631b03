import * as z from "zod/mini";
import type { FilePatch, Hunk, Line } from "./protocol.ts";
import { blobsOf } from "./versions.ts";

const MAX_QUOTE_LENGTH = 500;

/** A comment remembers its line's text and neighbours, since the number moves as the file changes. */
export const comment = z.object({
  id: z.string(),
  thread: z.string(),
  /** The added folder whose diff it is on. Without it, that is the thread's own folder. */
  folder: z.optional(z.string()),
  path: z.string(),
  staged: z.boolean(),
  removed: z.boolean(),
  number: z.int(),
  code: z.string(),
  above: z.optional(z.string()),
  below: z.optional(z.string()),
  /** The diff's new version, and the line's number in it. For a removed line, that is the line which follows. */
  source: z.optional(z.object({ blob: z.string(), line: z.int(), turn: z.optional(z.string()) })),
  text: z.string(),
});
export type Comment = z.infer<typeof comment>;
/** With `gone`, the file no longer has the line as it is quoted. */
export type PlacedComment = Comment & { readonly gone: boolean };
type Place = Omit<Comment, "id" | "thread" | "text">;

export interface ShownFile extends FilePatch {
  readonly key: string;
  /** Only in the working tree's scope. */
  readonly group?: "conflicts" | "unstaged" | "staged";
  /** The number of lines in the old version, once that has been fetched. */
  readonly oldLength?: number;
}
type Searched = Pick<ShownFile, "path" | "from" | "group"> & { readonly hunks: readonly Pick<Hunk, "lines">[] };

const quoteOf = ({ text }: Line): string => text.slice(0, MAX_QUOTE_LENGTH).replace(/\r$/, "").toWellFormed();
const numberOf = (line: Line): number => line.new ?? line.old ?? 0;
const sideOf = ({ lines }: Pick<Hunk, "lines">, removed: boolean): Line[] =>
  lines.filter(({ sign }) => sign !== (removed ? "+" : "-"));

export function placeOf(file: ShownFile, hunk: Hunk, line: Line, turn?: string): Place {
  const removed = line.sign === "-";
  const side = sideOf(hunk, removed);
  const at = side.indexOf(line);
  const [above, below] = [side[at - 1], side[at + 1]].map((beside) => beside && quoteOf(beside));
  const staged = file.group === "staged";
  const blob = blobsOf(file).new;
  const linesAbove = hunk.lines.slice(0, hunk.lines.indexOf(line)).filter(({ sign }) => sign !== "-").length;
  const source = blob === undefined ? undefined : { blob, line: Math.max(1, hunk.new.start + linesAbove), turn };
  return { path: file.path, staged, removed, number: numberOf(line), code: quoteOf(line), above, below, source };
}

/** The line that a comment is on now. An identical line elsewhere counts only if a neighbour matches too. */
export function lineOf(place: Place, files: readonly Searched[]): Line | undefined {
  let best: { line: Line; neighbours: number; distance: number } | undefined;
  for (const file of files.filter(({ path, from }) => path === place.path || from === place.path))
    for (const side of file.hunks.map((hunk) => sideOf(hunk, place.removed)))
      for (const [at, line] of side.entries()) {
        if (place.removed !== (line.sign === "-") || !line.text.startsWith(place.code.slice(0, 20))) continue;
        if (quoteOf(line) !== place.code) continue;
        const matchScore = (beside: Line | undefined, text?: string): number =>
          Number(!!beside && quoteOf(beside) === text);
        const neighbours = matchScore(side[at - 1], place.above) + matchScore(side[at + 1], place.below);
        const moved = Math.abs(numberOf(line) - place.number);
        if (neighbours === 0 && moved > 0) continue;
        const distance = moved + ((file.group === "staged") === place.staged ? 0 : 0.5);
        if (!best || (neighbours - best.neighbours || best.distance - distance) > 0)
          best = { line, neighbours, distance };
      }
  return best?.line;
}

/** `root` and `prefix` say where the agent works, so that it can open each path as it is given. */
export function promptOf(
  comments: readonly PlacedComment[],
  { root, prefix }: { root: string; prefix: string },
): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.number - b.number)
    .map(({ folder, path, number, removed, gone, code, text }) => {
      const name = folder === undefined && path.startsWith(prefix) ? path.slice(prefix.length) : `${root}/${path}`;
      const note = removed ? " (a removed line)" : gone ? " (as it was when I commented)" : "";
      const where = /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
      return `${where}:${number}${note}\n> ${code}\n\n${text.trim()}`;
    });
  return [`Please address ${parts.length === 1 ? "this review comment" : "these review comments"}.`, ...parts].join(
    "\n\n",
  );
}
