import type { FilePatch, Hunk } from "./protocol.ts";

/** Other changes are staged or reverted whole. */
export function splitsIntoHunks({ status, kind }: FilePatch): boolean {
  return status === "modified" && kind === "text";
}

/** One hunk, to be applied to the file as it is on that side of the change. */
export function patchOfHunk({ header }: FilePatch, hunk: Hunk, onto: "old" | "new"): string {
  // Git searches from where the result would start, which counts on the hunks above. In a file that repeats itself
  // it would then change another place.
  const { start } = hunk[onto];
  const lines = hunk.lines.map(
    ({ sign, text, unended }) => `${sign}${text}\n${unended ? "\\ No newline at end of file\n" : ""}`,
  );
  return `${header}@@ -${start},${hunk.old.count} +${start},${hunk.new.count} @@\n${lines.join("")}`;
}
