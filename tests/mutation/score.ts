import { basename } from "node:path";

const REQUIRED_PERCENT = 85;

interface Position {
  readonly line: number;
  readonly column: number;
}

/** The parts of Stryker's report that the score needs. */
export interface Report {
  readonly files: Record<
    string,
    { source: string; mutants: { status: string; replacement: string; location: { start: Position; end: Position } }[] }
  >;
}

interface Survivor {
  readonly file: string;
  /** The line on which the change begins. */
  readonly line: string;
  readonly description: string;
}

export interface Score {
  readonly caught: number;
  /** With the mutants that no test reaches. */
  readonly survivors: Survivor[];
  /** The mutants that broke the run outside any test, as by failing an import. */
  readonly broken: number;
  readonly percent: number;
}

/** Each reason, with the places that it accounts for. A place is a file's name, a colon and a space, and part of a line. */
export type Reasons = Readonly<Record<string, readonly string[]>>;

export function scoreOf({ files }: Report): Score {
  const survivors: Survivor[] = [];
  let [caught, broken] = [0, 0];
  for (const [path, { source, mutants }] of Object.entries(files)) {
    const lines = source.split("\n");
    for (const { status, replacement, location } of mutants) {
      if (status === "Killed" || status === "Timeout") caught++;
      else if (status === "RuntimeError") broken++;
      else {
        const { start, end } = location;
        const line = lines[start.line - 1]!;
        const original = line.slice(start.column - 1, end.line === start.line ? end.column - 1 : undefined);
        const description = `${path}:${start.line}: ${original} → ${replacement.replaceAll(/\s+/g, " ")}`;
        survivors.push({ file: basename(path), line, description });
      }
    }
  }
  return { caught, survivors, broken, percent: (100 * caught) / (caught + survivors.length) };
}

/** Why the run fails, if it does. A survivor with a reason still counts as not caught. */
export function complaintsAbout({ survivors, percent }: Score, reasons: Reasons): string[] {
  const places = Object.values(reasons).flat();
  const isAt = ({ file, line }: Survivor, place: string): boolean =>
    place.startsWith(`${file}: `) && line.includes(place.slice(file.length + 2));
  return [
    ...survivors
      .filter((survivor) => !places.some((place) => isAt(survivor, place)))
      .map(({ description }) => `Survived, and is not listed: ${description}`),
    ...places
      .filter((place) => !survivors.some((survivor) => isAt(survivor, place)))
      .map((place) => `Listed, but nothing survived there: ${place}`),
    ...(percent >= REQUIRED_PERCENT ? [] : [`Fewer than ${REQUIRED_PERCENT}% of the mutants were caught.`]),
  ];
}
