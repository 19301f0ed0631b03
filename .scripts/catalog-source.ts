// A model catalog as its publisher writes it.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { checkCatalog, type SignedCatalog, strictCatalog, describeFault } from "../kits/model-catalog/format.ts";

/** JSON would keep the last of two equal names, and say nothing. */
function repeatedNames({ type, children = [] }: Node): Node[] {
  const names = type === "object" ? children.flatMap((property) => property.children?.[0] ?? []) : [];
  const repeats = names.filter((name, at) => names.findIndex(({ value }) => value === name.value) < at);
  return [...repeats, ...children.flatMap(repeatedNames)];
}

function nodeAt(root: Node, path: readonly PropertyKey[]): Node | undefined {
  return findNodeAtLocation(root, path as (string | number)[]);
}

/** Throws every fault, each with its line. */
export function readSource(text: string, name: string): SignedCatalog {
  const at = ({ offset }: { offset: number }): string => `${name}:${text.slice(0, offset).split(/\r\n?|\n/).length}`;
  if (text.includes("\0")) throw new Error(`${name} is not UTF-8 text. Save it as UTF-8.`);
  if (text.trim() === "") throw new Error(`${name} is empty.`);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [broken] = errors;
  if (broken) {
    const what = printParseErrorCode(broken.error).replaceAll(/\B[A-Z]/g, " $&");
    // Such as a no-break space, which looks like any other.
    const unseen = /[^ -~]/u.exec(text.slice(broken.offset, broken.offset + broken.length))?.[0].codePointAt(0);
    const hint =
      unseen === undefined ? "" : `, at the character U+${unseen.toString(16).toUpperCase().padStart(4, "0")}`;
    throw new Error(`${at(broken)}: ${what.toLowerCase()}${hint}`);
  }
  if (!root) throw new Error(`${name} is empty.`);
  const { catalog, faults } = checkCatalog(getNodeValue(root), strictCatalog);
  const lines = [
    ...repeatedNames(root).map((node) => `${at(node)}: ${String(node.value)} is given twice`),
    ...faults.map(({ path, message }) => {
      const found = nodeAt(root, path);
      const near = found ?? nodeAt(root, path.slice(0, -1)) ?? root;
      return `${at(near)}: ${describeFault({ path, message: found ? message : "is missing" })}`;
    }),
  ];
  if (!catalog || lines.length > 0) throw new Error(lines.join("\n"));
  return catalog;
}
