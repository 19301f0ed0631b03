/** Unicode's bound for "stream-safe" text, which every script keeps within. */
const PAST_THIRTY = /([\p{M}\p{Cf}]{30})[\p{M}\p{Cf}]+/gu;
const AT_THE_END = /[\p{M}\p{Cf}]{0,30}$/u;

/** A filter for a stream of text. xterm adds each mark without a width to its cell, however many come. */
export function withoutEndlessMarks(): (text: string) => string {
  let run = "";
  return (text) => {
    const all = (run + text).replaceAll(PAST_THIRTY, "$1");
    const kept = all.slice(run.length);
    run = AT_THE_END.exec(all.slice(-60))?.[0] ?? "";
    return kept;
  };
}
