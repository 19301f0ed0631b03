import { File, Image } from "lucide-react";
import type { ReactNode } from "react";
import type { Piece } from "../../machines/client/chips.ts";
import type { Draft } from "../../machines/client/drafts.ts";
import { isImage } from "../../machines/protocol/prompt.ts";

/** The same characters as the textarea over it, so both wrap alike. It gives the field its height, and draws the chips. */
export function Mirror({
  draft: { text, attachments },
  pieces,
}: {
  draft: Draft;
  pieces: readonly Piece[];
}): ReactNode {
  return (
    <div className="mirror" aria-hidden>
      {pieces.map(({ kind, start, end, name }) => {
        if (kind === "text") return text.slice(start, end);
        const Icon = attachments.some((attachment) => attachment.name === name && isImage(attachment)) ? Image : File;
        return (
          <span key={start} className={kind} data-start={start}>
            {kind === "chip" && <Icon />}
            {text.slice(start, end)}
          </span>
        );
      })}
      {"\n"}
    </div>
  );
}
