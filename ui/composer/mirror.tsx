import { File, Image } from "lucide-react";
import type { ReactNode } from "react";
import type { Piece } from "../../machines/client/composer/chips.ts";
import type { Draft } from "../../machines/client/composer/drafts.ts";
import { isImage } from "../../machines/protocol/prompt.ts";
import { useSlot } from "../hooks.ts";
import { contextKinds } from "./slots.ts";

/** Repeats the text under the textarea, so that both wrap alike. It sets the field's height, and draws the chips. */
export function Mirror({
  draft: { text, attachments },
  pieces,
}: {
  draft: Draft;
  pieces: readonly Piece[];
}): ReactNode {
  const kinds = useSlot(contextKinds);
  return (
    <div className="mirror" aria-hidden>
      {pieces.map(({ kind, start, end, name }) => {
        if (kind === "text") return text.slice(start, end);
        const chip = attachments.find((attachment) => attachment.name === name);
        const Icon =
          kinds.find((own) => own.kind === chip?.context?.kind)?.icon ?? (chip && isImage(chip) ? Image : File);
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
