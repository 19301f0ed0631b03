import { isAscii, isUtf8 } from "node:buffer";
import { open } from "node:fs/promises";
import type { Git } from "tau/kit/host";
import { declaredEncoding, decode, tryEncode } from "./codec.ts";
import { type Encoding, ENCODINGS, isUtf16 } from "./encodings.ts";
import { plain } from "./line-endings.ts";
import { locate } from "./locate.ts";
import type { Found } from "./protocol.ts";
import { MAX_BYTES } from "./text-file.ts";

const MAX_HITS = 100;
const [SHOWN_BEFORE, SHOWN_LENGTH] = [30, 160];
/** As far as Git looks for a NUL to call a file binary. */
const SNIFFED_BYTES = 8000;
/** With `--no-index`, Git searches any folder and also goes into submodules. */
const GREP = ["grep", "--no-index", "--exclude-standard", "--no-full-name", "--no-color", "-l", "-z", "-F", "-f", "-"];
/** Git cannot search UTF-16, so it only finds such files, by their BOM. */
const UTF_16_BOMS = [Buffer.from("fffe", "hex"), Buffer.from("feff", "hex")];
const LEGACY_ENCODINGS = ENCODINGS.filter((encoding) => encoding !== "utf-8" && !isUtf16(encoding));

interface Spelling {
  readonly encoding: Encoding;
  readonly bytes: Buffer;
}

/** The query's bytes in each legacy encoding that can hold it. Git ignores only the case of ASCII there. */
async function legacySpellings(query: string, anyCase: boolean): Promise<Spelling[]> {
  const capital = (letter: string): string => letter.toUpperCase();
  const cases = anyCase
    ? [query.toUpperCase(), query.replace(/\p{L}/u, capital), query.replaceAll(/(?<!\p{L})\p{L}/gu, capital)]
    : [];
  const spellings: Spelling[] = [];
  for (const encoding of LEGACY_ENCODINGS)
    for (const text of new Set([query, ...cases])) {
      const bytes = await tryEncode(text, encoding);
      if (bytes) spellings.push({ encoding, bytes });
    }
  return spellings;
}

/** `undefined` for a file that is binary or too large. */
async function bytesOf(path: string): Promise<Buffer | undefined> {
  await using file = await open(path);
  const stats = await file.stat();
  if (!stats.isFile() || stats.size > MAX_BYTES) return undefined;
  const { buffer, bytesRead } = await file.read(Buffer.alloc(SNIFFED_BYTES), 0, SNIFFED_BYTES, 0);
  const start = buffer.subarray(0, bytesRead);
  if (start.includes(0) && declaredEncoding(start) === "utf-8") return undefined;
  return bytesRead === stats.size ? start : await file.readFile();
}

/** A file that is not UTF-8 is read in the first encoding in which it holds the query, else with U+FFFD for what is unknown. */
async function textOf(bytes: Buffer, encodings: Set<Encoding>, matches: (text: string) => boolean): Promise<string> {
  if (isUtf8(bytes)) return bytes.toString();
  const declared = declaredEncoding(bytes);
  for (const encoding of declared === "utf-8" ? encodings : [declared]) {
    const text = await decode(bytes, encoding);
    if (text !== undefined && matches(text)) return text;
  }
  return bytes.toString();
}

/** Case counts once the query has a capital. Git names the files that may match, and their lines are searched here. */
export async function search(git: Git, root: string, query: string, signal?: AbortSignal): Promise<Found> {
  const anyCase = query === query.toLowerCase();
  const indexIn = (text: string): number => (anyCase ? text.toLowerCase() : text).indexOf(query);
  const grep = async (locale: string, binaries: "-a" | "-I", patterns: Buffer[]): Promise<string[]> => {
    const input = Buffer.from(
      [...new Set(patterns.map((bytes) => `${bytes.toString("latin1")}\n`))].join(""),
      "latin1",
    );
    const args = [...GREP, binaries, ...(anyCase ? ["-i"] : []), "--", "."];
    return (await git.runWithoutHooks(root, args, { input, also: [1], signal, env: { LC_ALL: locale } })).entries;
  };
  const utf8 = Buffer.from(query);
  const spellings = isAscii(utf8) ? [] : await legacySpellings(query, anyCase);
  const passes = isAscii(utf8)
    ? [grep("C", "-a", [utf8, ...UTF_16_BOMS])]
    : [grep("C.UTF-8", "-I", [utf8]), grep("C", "-a", [...spellings.map(({ bytes }) => bytes), ...UTF_16_BOMS])];
  const encodings = new Set(spellings.map(({ encoding }) => encoding));

  const hits: Found["hits"] = [];
  for (const path of new Set((await Promise.all(passes)).flat())) {
    signal?.throwIfAborted();
    // A file that has gone since, cannot be read or is outside the project has no hits.
    const bytes = await locate(root, path)
      .then(bytesOf)
      .catch(() => undefined);
    const text = bytes && (await textOf(bytes, encodings, (whole) => indexIn(whole) >= 0));
    if (!text || text.includes("\0")) continue;
    for (const [index, line] of plain(text).split("\n").entries()) {
      const at = indexIn(line);
      if (at < 0) continue;
      if (hits.length === MAX_HITS) return { hits, more: true };
      const from = Math.max(0, at - SHOWN_BEFORE);
      const cut = line.slice(0, from).trim() === "" ? "" : "…";
      hits.push({ path, line: index + 1, text: cut + line.slice(from, from + SHOWN_LENGTH).trim() });
    }
  }
  return { hits, more: false };
}
