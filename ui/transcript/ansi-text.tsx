import Anser from "anser";
import type { ReactNode } from "react";

/** Titles, hyperlinks, character sets and modes: all that is not a colour or a cursor move, which Anser drops itself. */
// oxlint-disable-next-line no-control-regex -- escape sequences are what it is for
const OTHER_ESCAPES = /\u001b(?:\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)?|[()].|[=>78M])/g;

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
  const drawn = lastDrawn(text.replaceAll(OTHER_ESCAPES, ""));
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
