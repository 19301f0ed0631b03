import type { ReactNode } from "react";
import { jsonOf } from "../../machines/json.ts";
import type { DiffLine } from "../../machines/kit/patch.ts";
import type { ItemOf } from "../../machines/protocol/transcript.ts";

export type { DiffLine };

function writtenText({ input }: ItemOf<"tool">): string | undefined {
  // The input may be cut short.
  const { content } = Object(jsonOf(input)) as { content?: unknown };
  return typeof content === "string" ? content : undefined;
}

/** An edit's diff has a sign, a line number and the text on each line. A written file is all new lines. */
export function diffOf(tool: ItemOf<"tool">): DiffLine[] | undefined {
  if (tool.status !== "done" || (tool.action !== "write" && tool.diff === undefined)) return undefined;
  if (tool.diff === undefined)
    return writtenText(tool)
      ?.replace(/\n$/, "")
      .split("\n")
      .map((text, index) => ({ sign: "+", number: String(index + 1), text }));
  return tool.diff.split("\n").map((line) => {
    const [, sign = " ", number = "", text = line] = /^([-+ ]) *(\d+) (.*)$/s.exec(line) ?? [];
    // 0 stands for a number that the agent did not record.
    return { sign, number: number === "0" ? "" : number, text: number ? text : line.trim() };
  });
}

export function DiffStat({
  lines,
  changes,
}: {
  lines: readonly DiffLine[];
  changes: ItemOf<"tool">["changes"];
}): ReactNode {
  const count = (wanted: string): number => lines.filter(({ sign }) => sign === wanted).length;
  const { added, removed } = changes ?? { added: count("+"), removed: count("-") };
  return (
    <span className="diff-stat">
      {added > 0 && <span className="added">+{added}</span>}
      {removed > 0 && <span className="removed">−{removed}</span>}
    </span>
  );
}

export function Diff({ lines, takesFocus }: { lines: readonly DiffLine[]; takesFocus?: boolean }): ReactNode {
  return (
    <pre className="output diff" data-takes-focus={takesFocus} tabIndex={0}>
      {lines.map(({ sign, number, text }, index) => {
        const Line = sign === "+" ? "ins" : sign === "-" ? "del" : "span";
        return <Line key={index} data-number={number} data-sign={sign}>{`${text}\n`}</Line>;
      })}
    </pre>
  );
}
