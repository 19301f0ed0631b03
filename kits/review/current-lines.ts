// A comment may be on an old diff, but the agent reads the file as it is now.
import { diffArrays } from "diff";
import { Patch, Refusal } from "tau/kit";
import type { Peer } from "../common/api.ts";
import { rewinding } from "../rewind/protocol.ts";
import { type Comment, lineOf, type PlacedComment } from "./comments.ts";
import { type FilePatch, type Line, review } from "./protocol.ts";
import { type DiffOrigin, fetchBlob, linesIn } from "./versions.ts";

const MAX_EDITS = 1000;

/** A file can be too large by now, and a checkpoint can have expired or its kit be switched off. */
const unavailable = Refusal.ignore("invalid", "not-found");

const renamedIn = (files: readonly FilePatch[], path: string): string =>
  files.find(({ from }) => from === path)?.path ?? path;

/** Where a line of `before` is in `now`. A line that has changed since gets the place of what replaced it. */
function follow(
  number: number,
  before: readonly string[],
  now: readonly string[],
): { number: number; gone: boolean } | undefined {
  const plain = (lines: readonly string[]): string[] => lines.map((line) => line.replace(/\r$/, ""));
  const parts = diffArrays(plain(before), plain(now), { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  let [old, current] = [1, 1];
  for (const [at, { count, added, removed }] of parts.entries()) {
    if (!added && number < old + count) {
      const replacing = parts[at + 1]?.added ? (parts[at + 1]?.count ?? 1) : 1;
      const offset = removed ? Math.min(number - old, replacing - 1) : number - old;
      return { number: Math.max(1, Math.min(current + offset, now.length)), gone: removed };
    }
    if (!added) old += count;
    if (!removed) current += count;
  }
  return { number: Math.max(1, now.length), gone: true };
}

/** `before` is the version that was commented on. Without it, the line is found by its text and its neighbours. */
export function placeIn(comment: Comment, now: readonly string[], before?: readonly string[]): PlacedComment {
  const followed = comment.source && before && follow(comment.source.line, before, now);
  if (followed && (!followed.gone || comment.removed)) return { ...comment, ...followed };
  // A diff takes a moved line for a removed one. It is searched for, unless a twin could be found in its place.
  const hasTwin = followed && before.filter((text) => text.trim() === comment.code.trim()).length > 1;
  const lines = now.map((text, at): Line => ({ sign: " ", text, new: at + 1 }));
  const found =
    comment.removed || hasTwin ? undefined : lineOf(comment, [{ path: comment.path, hunks: [{ lines }] }])?.new;
  return { ...comment, number: found ?? followed?.number ?? comment.source?.line ?? comment.number, gone: !found };
}

/** The patches that may have renamed a file since it was commented on, oldest first. */
async function patchesSince(peer: Peer, { thread, cwd, turn }: DiffOrigin): Promise<string[]> {
  // Only a turn's diff has the rename of a file that Git never tracked, or one that has been committed since.
  const turns =
    turn === undefined ? [] : ((await peer.ask(rewinding, "turns", { thread, cwd }).catch(unavailable)) ?? []);
  const later = turns
    .slice(
      0,
      Math.max(
        0,
        turns.findIndex((row) => row.turn === turn),
      ),
    )
    .filter(({ files }) => files > 0);
  const [working, ...diffs] = await Promise.all([
    peer.ask(review, "working", { cwd }).catch(unavailable),
    ...later
      .toReversed()
      .map((row) => peer.ask(rewinding, "turn-diff", { thread, cwd, turn: row.turn }).catch(unavailable)),
  ]);
  return [...diffs, working?.staged, working?.unstaged].filter((patch) => patch !== undefined);
}

/** Gives each comment the path and number that its line has in the working tree. */
export function placeComments(peer: Peer, cwd: string, comments: readonly Comment[]): Promise<PlacedComment[]> {
  const since = new Map<string | undefined, Promise<FilePatch[][]>>();
  const changesSince = (origin: DiffOrigin): Promise<FilePatch[][]> => {
    const known = since.get(origin.turn) ?? patchesSince(peer, origin).then((all) => all.map((one) => Patch.read(one)));
    since.set(origin.turn, known);
    return known;
  };
  const place = async (comment: Comment): Promise<PlacedComment> => {
    const { thread, source } = comment;
    const origin = { thread, cwd, turn: source?.turn };
    let { path } = comment;
    let now = await peer.ask(review, "file", { cwd, path }).catch(unavailable);
    if (!now) {
      for (const files of await changesSince(origin)) path = renamedIn(files, path);
      now = await peer.ask(review, "file", { cwd, path }).catch(unavailable);
    }
    if (!now) return { ...comment, gone: true };
    const before = source && (await fetchBlob(peer, origin, source.blob).catch(unavailable));
    return placeIn({ ...comment, path }, linesIn(now), before ? linesIn(before) : undefined);
  };
  return Promise.all(comments.map(place));
}
