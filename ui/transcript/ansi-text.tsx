import Anser from "anser";
import type { ReactNode } from "react";

/** A carriage return starts a line over, as progress bars use it. */
function lastDrawn(text: string): string {
  return text.includes("\r")
    ? text
        .split("\n")
        .map((line) => line.split("\r").findLast(Boolean) ?? "")
        .join("\n")
    : text;
}

/** Terminal output. Its colours map to the theme's, so they can be read on both grounds; backgrounds are left out. */
export function AnsiText({ text }: { text: string }): ReactNode {
  const drawn = lastDrawn(text);
  if (!drawn.includes("\u001b")) return drawn;
  return Anser.ansiToJson(drawn, { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }, index) => {
      const classes = [...decorations.map((name) => `ansi-${name}`), fg && fg.replace("bright-", "")]
        .filter(Boolean)
        .join(" ");
      return classes ? (
        <span key={index} className={classes}>
          {content}
        </span>
      ) : (
        content
      );
    },
  );
}
