import { File, Image } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type ReactNode, type SyntheticEvent, useRef, useState } from "react";
import { chipsIn, type Piece, piecesOf, wholeChips } from "../../machines/client/composer/chips.ts";
import type { Draft } from "../../machines/client/composer/drafts.ts";
import { isImage } from "../../machines/protocol/prompt.ts";
import { useSlot } from "../hooks.ts";
import { deferred } from "../primitives/deferred.tsx";
import { useWorkbench } from "../workbench.ts";
import { FIELD_ID } from "./field.ts";
import { contextKinds } from "./slots.ts";
import type { ComposerState } from "./state.ts";

/** Repeats the text under the textarea, so that both wrap alike. It sets the field's height, and draws the chips. */
function Mirror({ draft: { text, attachments }, pieces }: { draft: Draft; pieces: readonly Piece[] }): ReactNode {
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

const ChipPopover = deferred(() => import("./chip-popover.tsx"));

interface TextFieldProps extends ComponentProps<"textarea"> {
  composer: ComposerState;
  /** `undefined` while there is a selection, or no focus. */
  onCaret: (caret: number | undefined) => void;
}

let hadFocus = false;

/** The next thread's field takes over the focus, with the caret at the end of its draft. */
function keepFocus(field: HTMLTextAreaElement): () => void {
  field.setSelectionRange(field.value.length, field.value.length);
  if (hadFocus) field.focus();
  return () => {
    hadFocus = field === document.activeElement;
    queueMicrotask(() => (hadFocus = false));
  };
}

/**
 * The textarea, over a mirror that draws its chips. The caret never stops inside a chip. Give it a key for each thread,
 * because a browser's undo history belongs to the element.
 */
export function TextField({ composer, onCaret, ...textarea }: TextFieldProps): ReactNode {
  const { id, draft, isForQuestion, question } = composer;
  const { drafts, overlay } = useWorkbench();
  const [composing, setComposing] = useState(false);
  const lastCaret = useRef(0);
  const pieces = piecesOf(draft.text, draft.skill);

  const selected = ({ currentTarget: field }: SyntheticEvent<HTMLTextAreaElement>): void => {
    const { selectionStart: start, selectionEnd: end } = field;
    const whole = wholeChips(field.value, { start, end });
    if (whole.start !== start || whole.end !== end) {
      const side = start > lastCaret.current ? whole.end : whole.start;
      if (start === end) field.setSelectionRange(side, side);
      else field.setSelectionRange(whole.start, whole.end, field.selectionDirection);
    }
    lastCaret.current = field.selectionEnd;
    onCaret(start === end ? field.selectionEnd : undefined);
  };

  const openChip = (anchor: Element | null | undefined): void => {
    const chip = pieces.find(({ start }) => String(start) === anchor?.getAttribute("data-start"));
    const attachment = draft.attachments.find(({ name }) => name === chip?.name);
    if (anchor && chip && attachment)
      overlay.set(<ChipPopover thread={id} anchor={anchor} chip={attachment} start={chip.start} />);
  };

  const keyDown = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    const { altKey, key, currentTarget: field } = event;
    const chip =
      altKey && key === "Enter" && chipsIn(field.value).findLast(({ start }) => start <= field.selectionStart);
    if (!chip) return textarea.onKeyDown?.(event);
    event.preventDefault();
    openChip(document.querySelector(`.mirror [data-start="${chip.start}"]`));
  };

  return (
    <div className="text-scroll">
      <div
        className="text-stack"
        data-mirrored={(!composing && pieces.some(({ kind }) => kind !== "text")) || undefined}
      >
        <Mirror draft={draft} pieces={pieces} />
        <textarea
          {...textarea}
          ref={keepFocus}
          id={FIELD_ID}
          data-default-focus
          aria-label="Message"
          rows={1}
          value={draft.text}
          onChange={({ target }) => {
            drafts.change(id, { text: target.value, answerTo: isForQuestion ? question?.id : undefined });
            onCaret(target.selectionEnd);
          }}
          onSelect={selected}
          onBlur={() => onCaret(undefined)}
          onKeyDown={keyDown}
          onClick={({ clientX, clientY }) =>
            openChip(document.elementsFromPoint(clientX, clientY).find((under) => under.matches(".mirror .chip")))
          }
          onCompositionStart={() => setComposing(true)}
          onCompositionEnd={() => setComposing(false)}
        />
      </div>
    </div>
  );
}
