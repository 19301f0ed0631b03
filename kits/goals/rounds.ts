// What a failed check leads to: another round with this prompt, or giving up.
import { quoted } from "../triggers/host-api.ts";
import type { Result } from "./protocol.ts";

/** Times, durations, addresses, process ids and temporary names, which differ between two runs that fail alike. */
const VARYING = [
  /\b\d+:\d\d:\d\d(?:[.,_]\d+)?|\d{4}-\d\d-\d\dT[\d:._]+/g,
  /\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|m|min)\b|duration_ms:? [\d.]+/g,
  /\b0x[\da-f]+|\b(?:pid|node|seed)[ :=]+\d+/gi,
  /[\\/](?:tmp|temp|var\/folders)[\\/]\S+/gi,
];

function failureOf({ problem, output = "" }: Pick<Result, "problem" | "output">): string {
  const lines = VARYING.reduce((text, pattern) => text.replaceAll(pattern, ""), output).split("\n");
  // Tests that run in parallel report in any order.
  return [problem, ...lines.map((line) => line.trim()).toSorted()].join("\n");
}

/** Gives the reason to give up if the last two rounds changed no file and failed alike. */
export function stalled(results: readonly Omit<Result, "round">[]): string | undefined {
  const [before, last] = results.slice(-2);
  if (before?.changed !== 0 || last?.changed !== 0 || failureOf(before) !== failureOf(last)) return undefined;
  return "Two rounds in a row changed no file and failed in the same way.";
}

/** The cause and the text of the prompt that begins `round`, after that failure. */
export function failurePrompt(
  check: string,
  { problem = "", output = "" }: Pick<Result, "problem" | "output">,
  { round, rounds }: { round: number; rounds: number },
): { cause: string; content: { text: string } } {
  const paragraphs = [
    `${problem} Find the cause and fix it. Do not weaken the tests or the check to make it pass. Tau runs it again after your turn.`,
    /[`\n]/.test(check) ? quoted("The check", check) : `The check is \`${check}\`.`,
    output.trim() === "" ? "It printed nothing." : quoted("Its output", output),
  ];
  return { cause: `The check failed (round ${round} of ${rounds})`, content: { text: paragraphs.join("\n\n") } };
}
