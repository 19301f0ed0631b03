import type { ThreadView } from "../../protocol/thread.ts";
import type { Item } from "../../protocol/transcript.ts";

/** A fence longer than any run of backticks in the text, so that nothing in it can end the block. */
function fenced(text: string): string {
  const longest = text.matchAll(/`+/g).reduce((length, [run]) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

function sectionOf(item: Item): string | undefined {
  switch (item.kind) {
    case "user":
    case "assistant":
      return item.text.trim();
    case "notice":
      return item.text.trim().replaceAll(/^/gm, "> ");
    case "tool": {
      const output = item.text.trim() && `\n\n${item.clipped ? "[…]\n" : ""}${item.text}`;
      return fenced(
        `${item.name}${item.status === "done" ? "" : ` (${item.stopped ? "stopped" : item.status})`}: ${item.subject}${output}`,
      );
    }
    case "thinking":
      return undefined;
  }
}

/** The active branch, without thinking, and with the tail of each tool's output. */
export function markdownOf({ info, items }: ThreadView): string {
  const sections = [`# ${info.title || "Untitled thread"}`];
  let speaker = "";
  for (const item of items) {
    const section = sectionOf(item);
    if (section === undefined) continue;
    const sender = item.kind === "user" && item.cause ? `Tau: ${item.cause}` : "User";
    const from = item.kind === "user" ? sender : item.kind === "notice" ? speaker : "Assistant";
    if (from !== speaker || item.kind === "user") sections.push(`## ${from}`);
    speaker = from;
    sections.push(item.forgotten ? `${section}\n\n_The model does not see this part._` : section);
  }
  return `${sections.join("\n\n")}\n`;
}
