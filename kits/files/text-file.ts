// Reading a file as the editor shows it.
import { hash } from "node:crypto";
import { readFileSync, type Stats, statSync } from "node:fs";
import { declaredEncoding, decode } from "./codec.ts";
import { type Encoding, ENCODING_LABELS } from "./encodings.ts";
import { plain } from "./line-endings.ts";
import type { Content, TextContent } from "./protocol.ts";

export const MAX_BYTES = 4 * 1024 ** 2;

export type Stored = Exclude<Content, TextContent> | { kind: "stored"; bytes: Buffer; version: string; stats: Stats };

export const versionOf = (bytes: Buffer): string => hash("sha256", bytes);

/** Synchronous, so that nothing in this process comes between a save's last look and its rename. */
export function load(path: string): Stored {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return { kind: "missing", path };
  if (!stats.isFile())
    return { kind: "note", text: stats.isDirectory() ? "This is a folder" : "This is not a regular file" };
  if (stats.size > MAX_BYTES) return { kind: "note", text: "This file is over 4 MB, too large to show" };
  const bytes = readFileSync(path);
  return { kind: "stored", bytes, version: versionOf(bytes), stats };
}

export function textContent(exact: string, version: string, encoding: Encoding): TextContent {
  const text = plain(exact);
  return { kind: "text", text, exact: exact === text ? undefined : exact, version, encoding };
}

export async function contentOf(file: Stored, picked?: Encoding): Promise<Content> {
  if (file.kind !== "stored") return file;
  const encoding = picked ?? declaredEncoding(file.bytes);
  const exact = await decode(file.bytes, encoding);
  return exact === undefined || exact.includes("\0")
    ? { kind: "note", text: `This file is not ${ENCODING_LABELS[encoding]} text`, needsEncoding: true }
    : textContent(exact, file.version, encoding);
}

export const read = (path: string, picked?: Encoding): Promise<Content> => contentOf(load(path), picked);
