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
