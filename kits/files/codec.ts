// Bytes to text and back. A BOM stays in the text, and no character is ever replaced by another.
import { isUtf8 } from "node:buffer";
import { Refusal } from "tau/kit";
import { type Encoding, ENCODING_LABELS } from "./encodings.ts";

const loadIconv = (): Promise<typeof import("iconv-lite")> => import("iconv-lite");

/** The encoding that the file's BOM names, else UTF-8. */
export function declaredEncoding(bytes: Buffer): Encoding {
  const start = bytes.toString("hex", 0, 2);
  return start === "fffe" ? "utf-16le" : start === "feff" ? "utf-16be" : "utf-8";
}

/** `undefined` if the bytes are not valid in that encoding. */
export async function decode(bytes: Buffer, encoding: Encoding): Promise<string | undefined> {
  if (encoding === "utf-8") return isUtf8(bytes) ? bytes.toString() : undefined;
  const iconv = await loadIconv();
  try {
    return iconv.decode(bytes, encoding, { fatal: true, stripBOM: false });
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

/** `undefined` if the encoding cannot hold all of the text. */
export async function tryEncode(text: string, encoding: Encoding): Promise<Buffer | undefined> {
  const bytes = encoding === "utf-8" ? Buffer.from(text) : Buffer.from((await loadIconv()).encode(text, encoding));
  return (await decode(bytes, encoding)) === text ? bytes : undefined;
}

/** Refuses text that the encoding cannot hold, and names the first such character. */
export async function encode(text: string, encoding: Encoding): Promise<Buffer> {
  const bytes = await tryEncode(text, encoding);
  if (bytes) return bytes;
  const label = ENCODING_LABELS[encoding];
  for (const character of new Set(text)) {
    if (await tryEncode(character, encoding)) continue;
    const line = text.slice(0, text.indexOf(character)).split(/\r\n?|\n/).length;
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    const remedy = encoding === "utf-8" ? "Remove it." : "Remove it, or save the file as UTF-8.";
    throw new Refusal(
      "invalid",
      `${label} cannot encode “${character.toWellFormed()}” (U+${code}) on line ${line}. ${remedy}`,
    );
  }
  throw new Refusal("invalid", `${label} cannot encode this text. Save the file as UTF-8.`);
}
