// Reads the kit API's entry files, and follows each export to its declaration and doc comment.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { parseSync } from "oxc-parser";
import { inRoot } from "../../.config/paths.ts";

export interface ApiExport {
  readonly name: string;
  readonly isType: boolean;
  /** From the repository's root, or the name of an npm package. */
  readonly file: string;
  readonly doc?: string;
}

const parsed = new Map<string, ReturnType<typeof parseSync>>();
const read = (file: string) => readFileSync(inRoot(file), "utf8");

function parse(file: string) {
  if (!parsed.has(file)) parsed.set(file, parseSync(file, read(file)));
  return parsed.get(file)!;
}

function docBefore(file: string, start: number): string | undefined {
  const comment = parse(file).comments.findLast(({ end }) => end <= start);
  if (!comment?.value.startsWith("*") || read(file).slice(comment.end, start).trim() !== "") return undefined;
  return comment.value
    .slice(1)
    .replaceAll(/\s*\n\s*\*?\s*/g, " ")
    .trim();
}

/** The first export of that name counts, since a function's overloads share the comment above the first. */
function declarationOf(file: string, name: string): Omit<ApiExport, "name"> {
  const statements: any[] = parse(file).program.body;
  for (const { type, start, declaration, specifiers, source } of statements) {
    if (type === "ExportNamedDeclaration" && (declaration?.declarations?.[0] ?? declaration)?.id.name === name)
      return { file, isType: /^TS(Interface|TypeAlias)/.test(declaration.type), doc: docBefore(file, start) };
    const passedOn = source && specifiers?.find(({ exported, local }: any) => (exported ?? local).name === name);
    if (!passedOn) continue;
    const original = (passedOn.imported ?? passedOn.local).name;
    if (source.value.startsWith(".")) return declarationOf(join(dirname(file), source.value), original);
    return { file: source.value, isType: passedOn.exportKind === "type", doc: `From the package ${source.value}.` };
  }
  throw new Error(`${file} does not export ${name}.`);
}

/** By the name under which a kit imports it. */
export function kitApi(): Map<string, ApiExport[]> {
  const entries: Record<string, [string]> = JSON.parse(read("tsconfig.json")).compilerOptions.paths;
  return new Map(
    Object.entries(entries).map(([entry, [path]]) => {
      const file = join(path);
      const names = parse(file).module.staticExports.flatMap((statement) =>
        statement.entries.map(({ exportName }) => exportName.name!),
      );
      const exports = names.map((name) => ({ name, ...declarationOf(file, name) }));
      return [entry, exports.toSorted((a, b) => a.name.localeCompare(b.name, "en"))];
    }),
  );
}
