import { createInterface } from "node:readline/promises";
import { MAX_PROMPT_LENGTH } from "../../machines/protocol/prompt.ts";

export async function readStandardInput(): Promise<string> {
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    if ((text += chunk as string).length > MAX_PROMPT_LENGTH) break;
  }
  return text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .replace(/\n$/, "");
}

/** Asks a question with the answers yes and no. Without a terminal, or if the input ends, the answer is no. */
export async function confirmOnTerminal(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  using terminal = createInterface({ input: process.stdin, output: process.stderr });
  return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `).catch(() => "")).trim());
}
