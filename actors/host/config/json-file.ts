import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { isRecord } from "../../../machines/protocol/settings.ts";
import { resolveLink } from "../../system/folders.ts";
import { MAX_SMALL_FILE_BYTES, readSmallFile } from "../../system/small-file.ts";

const BOM = "\uFEFF";

/** Pi reads plain JSON; Tau also takes comments and trailing commas. */
export type Dialect = "json" | "jsonc";

type Edit = (text: string, document: Record<string, unknown>) => string;

function parseDocument(text: string, dialect: Dialect): Record<string, unknown> {
  const errors: ParseError[] = [];
  const lenient = dialect === "jsonc";
  const options = { allowTrailingComma: lenient, disallowComments: !lenient, allowEmptyContent: true };
  const document: unknown = parse(text, errors, options);
  const [first] = errors;
  if (first) {
    const what = printParseErrorCode(first.error)
      .replaceAll(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new Error(`line ${text.slice(0, first.offset).split(/\r\n?|\n/).length}: ${what}`);
  }
  if (document === undefined) return {};
  if (!isRecord(document)) throw new Error("it must contain one JSON object");
  return document;
}

/** Reads a JSON object of at most 1 MB. A missing file reads as an empty object, and an error never quotes the file. */
export function readJson(path: string, dialect: Dialect): Record<string, unknown> {
  return parseDocument(new TextDecoder().decode(readSmallFile(path)), dialect);
}

/** Changes a JSON file's text atomically, unless the file is broken or would be. It keeps its mode, unless one is given. */
export function editJson(path: string, dialect: Dialect, edit: Edit, mode?: number): void {
  // Decoding is strict, since bytes that are not UTF-8 would be written back as something else.
  const whole = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readSmallFile(path));
  const mark = whole.startsWith(BOM) ? BOM : "";
  const before = whole.slice(mark.length);
  const after = edit(before, parseDocument(before, dialect));
  if (after === before) return;
  parseDocument(after, dialect);
  if (Buffer.byteLength(after) > MAX_SMALL_FILE_BYTES) throw new Error("it would grow past 1 MB");
  const target = resolveLink(path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileAtomic.sync(target, mark + after, { mode });
}

/** Edits one of Pi's files under the lock that Pi takes for it. */
export async function editPiJson(path: string, edit: Edit): Promise<void> {
  const { lock } = await import("proper-lockfile");
  mkdirSync(dirname(path), { recursive: true });
  const release = await lock(path, { realpath: false, retries: { retries: 20, minTimeout: 20, maxTimeout: 100 } });
  try {
    editJson(path, "json", edit);
  } finally {
    await release();
  }
}
