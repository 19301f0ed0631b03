import type { NewQuestion } from "../protocol/kit-part.ts";

/** A longer diff is shown as plain text, which a page can draw at any length. */
const MAX_DIFF_LINES = 2000;

/** Splits a text into lines, and puts a diff's sign before each. */
export function signed(sign: string, text: string): string[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  return lines.map((line) => sign + line);
}

/** Invisible characters, and those that reverse the text's direction, are written as escapes. */
export const visible = (text: string): string =>
  text.replaceAll(/(?![\n\t]|\r\n|\u200d)[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

/** A long run of blank space could be mistaken for the end of the command. */
const withoutGaps = (text: string): string =>
  text.replaceAll(/\n(?:[^\S\n]*\n){3,}/g, (gap) => `\n⋯ ${gap.split("\n").length - 2} blank lines\n`);

/** Makes the question that asks the user to approve a tool call, with everything that the call would do. */
export function approvalCard(
  title: string,
  kind: "code" | "diff",
  lines: readonly string[],
  why?: string,
): NewQuestion {
  const text = visible(lines.join("\n"));
  return {
    kind: "confirm",
    approval: true,
    title: visible(title),
    message: why ? visible(why) : undefined,
    detail: { kind: lines.length > MAX_DIFF_LINES ? "code" : kind, text: kind === "code" ? withoutGaps(text) : text },
  };
}
