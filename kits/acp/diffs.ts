import { structuredPatch, type StructuredPatchHunk } from "diff";
import { Patch } from "tau/kit";

const CONTEXT_LINES = 3;
/** Two texts that take longer to compare are shown as one in place of the other. */
const COMPARE_MS = 1000;

/** A change to a file, as a transcript and an approval card show it. */
interface FileChange {
  /** For a tool's `diff`: each line has a sign and its number. */
  readonly diff: string;
  /** For a card: each line has a sign. */
  readonly lines: string[];
}

type Hunk = Pick<StructuredPatchHunk, "oldStart" | "newStart" | "lines">;

function patchOf({ oldStart, newStart, lines }: Hunk): string {
  const count = (other: string): number => lines.filter((line) => line[0] !== other && line[0] !== "\\").length;
  return [`@@ -${Math.max(1, oldStart)},${count("+")} +${Math.max(1, newStart)},${count("-")} @@`, ...lines].join("\n");
}

function hunksBetween(before: string, after: string): Hunk[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: CONTEXT_LINES, timeout: COMPARE_MS });
  return (
    patch?.hunks ?? [{ oldStart: 1, newStart: 1, lines: [...Patch.signed("-", before), ...Patch.signed("+", after)] }]
  );
}

/** Describes a change that is given as a unified diff, as its hunks, or as a file's text before and after. */
export function describeChange(change: string | readonly Hunk[] | { before: string; after: string }): FileChange {
  const patch = typeof change !== "string" && "before" in change ? hunksBetween(change.before, change.after) : change;
  const lines = Patch.linesOf(Patch.read(typeof patch === "string" ? patch : `${patch.map(patchOf).join("\n")}\n`));
  return {
    diff: lines.map(({ sign, number, text }) => (number ? `${sign}${number} ${text}` : sign + text)).join("\n"),
    lines: lines.map(({ sign, text }) => sign + text),
  };
}
