// Reads the kit API's entry files, and follows each export to its declaration and doc comment.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { parseSync } from "oxc-parser";
import { inRoot } from "../../.config/paths.ts";

export interface ApiExport {
  readonly name: string;
  readonly isType: boolean;
  /** From the repository's root. */
  readonly file: string;
  readonly doc?: string;
  /** Of a group of functions, a class or an interface. */
  readonly members: readonly { name: string; doc?: string }[];
}

const LINK = /\{@link (\w+)\}/g;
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

const namesIn = (file: string): string[] =>
  parse(file).module.staticExports.flatMap(({ entries }) => entries.map(({ exportName }) => exportName.name!));

function exportsOf(file: string): ApiExport[] {
  const exports = [...new Set(namesIn(file))].map((name) => ({ name, ...declarationOf(file, name) }));
  return exports.toSorted((a, b) => a.name.localeCompare(b.name, "en"));
}

/** The functions in `const NAME = { a, b }`, for an interface that extends `typeof NAME`. */
function functionsIn(file: string, name: string): ApiExport["members"] {
  const statements: any[] = parse(file).program.body;
  const { init } = statements.flatMap(({ declarations = [] }) => declarations).find(({ id }) => id.name === name);
  return init.properties.map(({ key }: any) => ({ name: key.name, doc: declarationOf(file, key.name).doc }));
}

function membersOf(file: string, { id, body, extends: bases = [] }: any): ApiExport["members"] {
  const own = (body?.type === "ClassBody" || body?.type === "TSInterfaceBody" ? body.body : [])
    .filter(
      ({ key, kind, accessibility }: any) => key?.type === "Identifier" && kind !== "constructor" && !accessibility,
    )
    .map((member: any) => ({
      name: member.static ? `${id.name}.${member.key.name}` : member.key.name,
      doc: docBefore(file, member.start),
    }));
  const inherited = bases.flatMap(({ start, end }: any) =>
    [
      ...read(file)
        .slice(start, end)
        .matchAll(/typeof (\w+)/g),
    ].flatMap((match) => functionsIn(file, match[1]!)),
  );
  const assigned = [...read(file).matchAll(/^(\w+)\.\w+(?= = )/gm)]
    .filter((match) => match[1] === id?.name)
    .map((match) => ({ name: match[0], doc: docBefore(file, match.index) }));
  return [...own, ...inherited, ...assigned];
}

/** The first export of that name counts, since a function's overloads share the comment above the first. */
function declarationOf(file: string, name: string): Omit<ApiExport, "name"> {
  const statements: any[] = parse(file).program.body;
  for (const { type, start, declaration, specifiers, source, exported: group } of statements) {
    if (group?.name === name) {
      const groupFile = join(dirname(file), source.value);
      const members = exportsOf(groupFile).map((member) => ({ name: `${name}.${member.name}`, doc: member.doc }));
      return { file: groupFile, isType: false, doc: docBefore(file, start), members };
    }
    if (type === "ExportNamedDeclaration" && (declaration?.declarations?.[0] ?? declaration)?.id.name === name) {
      const isType = /^TS(Interface|TypeAlias)/.test(declaration.type);
      const doc = docBefore(file, start);
      // A type that is not exported is listed with the export whose comment links to it.
      const linked = [...(doc ?? "").matchAll(LINK)].flatMap(([, other]) =>
        declarationOf(file, other!).members.map((member) => ({ ...member, name: `${other}#${member.name}` })),
      );
      return {
        file,
        isType,
        doc: doc?.replaceAll(LINK, "`$1`"),
        members: [...membersOf(file, declaration), ...linked],
      };
    }
    const passedOn = source && specifiers?.find(({ exported, local }: any) => (exported ?? local).name === name);
    if (passedOn) return declarationOf(join(dirname(file), source.value), (passedOn.imported ?? passedOn.local).name);
  }
  throw new Error(`${file} does not export ${name}.`);
}

/** By the name under which a kit imports it. */
export function kitApi(): Map<string, ApiExport[]> {
  const entries: Record<string, [string]> = JSON.parse(read("tsconfig.json")).compilerOptions.paths;
  return new Map(Object.entries(entries).map(([entry, [path]]) => [entry, exportsOf(join(path))]));
}
