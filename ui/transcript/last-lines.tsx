import type { ReactNode } from "react";
import { AnsiText } from "./ansi-text.tsx";

const SHOWN_LINES = 4;

/** The end of an output that is folded away. */
export function LastLines({ text }: { text: string }): ReactNode {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return (
    lines.length > 0 && (
      <pre className="glimpse">
        <AnsiText text={lines.slice(-SHOWN_LINES).join("\n")} />
      </pre>
    )
  );
}
