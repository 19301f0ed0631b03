import Anser from "anser";
import type { ReactNode } from "react";

/** The colours map to the theme's, so that they are readable in light and dark. Backgrounds are left out. */
export default function AnsiColours({ text }: { text: string }): ReactNode {
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(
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
