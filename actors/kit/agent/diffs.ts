import { structuredPatch, type StructuredPatchHunk } from "diff";
import { signed } from "../../../machines/kit/approval.ts";
import { diffLinesOf, readPatch } from "../../../machines/kit/patch.ts";

const CONTEXT_LINES = 3;
/** Two texts that take longer to compare are shown as one in place of the other. */
const COMPARE_MS = 1000;

/** A change to a file, as a transcript and an approval card show it. */
export interface FileChange {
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

/** Describes the change between two versions of a file's text. */
export function changeBetween(before: string, after: string): FileChange {
  const patch = structuredPatch("", "", before, after, "", "", { context: CONTEXT_LINES, timeout: COMPARE_MS });
  const whole = (): Hunk[] => [{ oldStart: 1, newStart: 1, lines: [...signed("-", before), ...signed("+", after)] }];
  return changeFromPatch(patch?.hunks ?? whole());
}

/** Describes the change in a unified diff, or in its hunks. */
export function changeFromPatch(patch: string | readonly Hunk[]): FileChange {
  const lines = diffLinesOf(readPatch(typeof patch === "string" ? patch : `${patch.map(patchOf).join("\n")}\n`));
  return {
    diff: lines.map(({ sign, number, text }) => (number ? `${sign}${number} ${text}` : sign + text)).join("\n"),
    lines: lines.map(({ sign, text }) => sign + text),
  };
}
