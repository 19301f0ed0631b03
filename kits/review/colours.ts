import { useEffect, useState } from "react";
import { highlight } from "tau/kit/view";
import type { Hunk, Line } from "./protocol.ts";

type Coloured = NonNullable<Awaited<ReturnType<typeof highlight>>>[number];

export const MAX_LINE_LENGTH = 5000;
const CHUNK_LINES = 100;
/** Shiki knows most languages by their files' ending. */
const LANGUAGES = new Map(
  Object.entries({ h: "c", cc: "cpp", hpp: "cpp", htm: "html", svg: "xml", pl: "perl", ex: "elixir", exs: "elixir" }),
);

const known = new WeakMap<Line, Coloured[]>();
const asked = new WeakMap<Hunk, Map<string, Promise<void>>>();
let blocks = 0;

export const shownText = ({ text }: Line): string => text.slice(0, MAX_LINE_LENGTH).replace(/\r$/, "");

/** The grammar starts one chunk earlier rather than at the top, so a jump into a long hunk is coloured at once. */
async function colourChunk(path: string, side: readonly Line[], chunk: number): Promise<void> {
  const linesOf = (at: number): Line[] => side.slice(at * CHUNK_LINES, (at + 1) * CHUNK_LINES);
  const ending = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const chunks = (chunk > 0 ? [chunk - 1, chunk] : [0]).map((at) =>
    linesOf(at)
      .map((line) => shownText(line).replaceAll("\r", " "))
      .join("\n"),
  );
  const coloured = await highlight({ block: `review ${++blocks}`, language: LANGUAGES.get(ending) ?? ending, chunks });
  if (!coloured) return;
  const lines: Coloured[][] = [[]];
  for (const [text, kind] of coloured)
    for (const [at, part] of text.split("\n").entries()) {
      if (at > 0) lines.push([]);
      if (part) lines.at(-1)?.push([part, kind]);
    }
  for (const [at, line] of linesOf(chunk).entries()) if (lines[at]) known.set(line, lines[at]);
}

function colour(path: string, hunk: Hunk, line: Line): Promise<void> {
  const side = line.sign === "-" ? "old" : "new";
  const chunk = Math.floor(((line[side] ?? 0) - hunk[side].start) / CHUNK_LINES);
  const chunks = asked.get(hunk) ?? new Map<string, Promise<void>>();
  const key = `${side} ${chunk}`;
  const done =
    chunks.get(key) ??
    colourChunk(
      path,
      hunk.lines.filter((other) => other[side] !== undefined),
      chunk,
    );
  asked.set(hunk, chunks.set(key, done));
  return done;
}

/** Only lines that are drawn are coloured, and not those that a scroll flies past. */
export function useColours(path: string, hunk: Hunk, line: Line): Coloured[] | undefined {
  const [arrived, setArrived] = useState<{ line: Line; colours?: Coloured[] }>(() => ({
    line,
    colours: known.get(line),
  }));
  useEffect(() => {
    const timer = setTimeout(
      () => void colour(path, hunk, line).then(() => setArrived({ line, colours: known.get(line) })),
      30,
    );
    return () => clearTimeout(timer);
  }, [path, hunk, line]);
  // A diff that is read anew keeps its colours meanwhile.
  return arrived.line.text === line.text ? arrived.colours : undefined;
}
