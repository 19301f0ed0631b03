// jsonc-parser's own `modify` drops the comments beside a removed key, and moves those beside an added one.
import { createScanner, type Node, parseTree } from "jsonc-parser";

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, put = ""): string => text.slice(0, from) + put + text.slice(to);
const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? "";
const lineStart = (text: string, offset: number): number => text.lastIndexOf("\n", offset - 1) + 1;
const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
const stepOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

/** Returns the last property of that name, since that is the one a JSON parser uses. */
function propertyOf(object: Node | undefined, name: string | undefined): Node | undefined {
  return object?.type === "object"
    ? object.children?.findLast((child) => child.children?.[0]?.value === name)
    : undefined;
}

function nodeAt(text: string, path: readonly string[]): Node | undefined {
  return path.reduce((node, name) => propertyOf(node, name)?.children?.[1], parseTree(text));
}

export function holdsPath(text: string, path: readonly string[]): boolean {
  return nodeAt(text, path) !== undefined;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** The comments inside a node that is about to be removed, each on its own line. */
function commentsIn(text: string, node: Node): string {
  const source = text.slice(node.offset, endOf(node));
  const scanner = createScanner(source);
  let kept = "";
  while (scanner.getPosition() < source.length) {
    scanner.scan();
    const token = source.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (token.startsWith("/")) kept += token + lineEndOf(text) + indentAt(text, node.offset);
  }
  return kept;
}

function written(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, stepOf(text)).replaceAll("\n", lineEndOf(text) + indent);
}

function append(text: string, object: Node, name: string, value: unknown): string {
  const last = object.children?.at(-1);
  const outer = indentAt(text, object.offset);
  const ownLine = last && lineStart(text, last.offset) > object.offset;
  const indent = ownLine ? indentAt(text, last.offset) : outer + stepOf(text);
  const trailing = last && commaAfter(text, last) !== undefined;
  const close = endOf(object) - 1;
  const property = `${JSON.stringify(name)}: ${written(text, value, indent)}${trailing ? "," : ""}`;
  const lines = ["", indent + property, outer].join(lineEndOf(text));
  const added = splice(text, text.slice(0, close).trimEnd().length, close, lines);
  return last && !trailing ? splice(added, endOf(last), endOf(last), ",") : added;
}

/** Sets a value in JSON text, and keeps the comments and layout of the rest. */
export function setIn(text: string, path: readonly string[], value: unknown): string {
  if (!parseTree(text)) return setIn([text.trimEnd(), "{}", ""].join(lineEndOf(text)).trimStart(), path, value);
  const present = nodeAt(text, path);
  if (present?.parent) {
    const replaced = splice(text, present.offset, endOf(present), written(text, value, indentAt(text, present.offset)));
    return splice(replaced, present.parent.offset, present.parent.offset, commentsIn(text, present));
  }
  const [above, name = ""] = [path.slice(0, -1), path.at(-1)];
  const object = nodeAt(text, above);
  if (!object) return setIn(text, above, { [name]: value });
  if (object.type !== "object") throw new Error(`${above.join(".")} must be an object`);
  return append(text, object, name, value);
}

/** Removes a key, and also any object that this leaves empty. */
export function removeIn(text: string, path: readonly string[]): string {
  const property = nodeAt(text, path)?.parent;
  if (!property) return text;
  const siblings = property.parent?.children ?? [];
  const before = siblings[siblings.indexOf(property) - 1];
  const [own, earlier] = [commaAfter(text, property), before && commaAfter(text, before)];
  const comments = commentsIn(text, property);

  let edited = own === undefined ? text : splice(text, own, own + 1);
  edited = splice(edited, property.offset, endOf(property), comments);
  const line = lineStart(edited, property.offset);
  edited = splice(edited, line, line + (/^[ \t]*\r?\n/.exec(edited.slice(line))?.[0].length ?? 0));
  if (own === undefined && earlier !== undefined) edited = splice(edited, earlier, earlier + 1);

  const parent = nodeAt(edited, path.slice(0, -1));
  const emptied = parent && path.length > 1 && /^\{\s*\}$/.test(edited.slice(parent.offset, endOf(parent)));
  return removeIn(edited, emptied ? path.slice(0, -1) : path);
}
