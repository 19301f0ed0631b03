// Fetches the versions of a file that a diff compares.
import type { Peer } from "../common/api.ts";
import { rewinding } from "../rewind/protocol.ts";
import { type FilePatch, review } from "./protocol.ts";

const LFS_VERSION = "version https://git-lfs.github.com/spec/v1";
const MAX_POINTER_BYTES = 1024;

/** Where a diff comes from. A turn's versions are in Rewind's checkpoints, and all others in the repository. */
export interface DiffOrigin {
  readonly thread: string;
  readonly cwd: string;
  readonly turn?: string;
}

/** A side that has no file has no id, and neither side of a plain rename has one. */
export function blobsOf({ version }: FilePatch): { old?: string; new?: string } {
  const [, before, after] = /index (?:0+|([\da-f]+))\.\.(?:0+|([\da-f]+))\b/.exec(version) ?? [];
  return { old: before, new: after };
}

export function fetchBlob(
  peer: Peer,
  { thread, cwd, turn }: DiffOrigin,
  id: string,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  return turn === undefined
    ? peer.ask(review, "blob", { cwd, id })
    : peer.ask(rewinding, "turn-blob", { thread, cwd, turn, id });
}

/** As in a patch, a line keeps its carriage return, and the first one its BOM. */
export function linesIn(bytes: Uint8Array): string[] {
  const lines = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes).split("\n");
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Whether the lines of the change are those of Git LFS pointers. */
export function isLfsPointer({ hunks }: FilePatch): boolean {
  return hunks[0]?.lines[0]?.text === LFS_VERSION;
}

/** The id of the file that those bytes stand for, if they are a Git LFS pointer. */
export function lfsIdIn(bytes: Uint8Array): string | undefined {
  const lines = bytes.length > MAX_POINTER_BYTES ? [] : linesIn(bytes);
  return lines[0] === LFS_VERSION ? /^oid sha256:([\da-f]{64})$/m.exec(lines.join("\n"))?.[1] : undefined;
}
