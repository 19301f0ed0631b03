/** Unicode's limit for "stream-safe" text, which no writing system exceeds. */
const EXCESS_MARKS = /([\p{M}\p{Cf}]{30})[\p{M}\p{Cf}]+/gu;
const TRAILING_MARKS = /[\p{M}\p{Cf}]{0,30}$/u;

/** A filter for a stream of text. xterm adds each mark without a width to its cell, however many come. */
export function withoutEndlessMarks(): (text: string) => string {
  let run = "";
  return (text) => {
    const all = (run + text).replaceAll(EXCESS_MARKS, "$1");
    const kept = all.slice(run.length);
    run = TRAILING_MARKS.exec(all.slice(-60))?.[0] ?? "";
    return kept;
  };
}
