import { type ReactNode, useCallback } from "react";
import { chipsIn, type Span } from "../../machines/client/composer/chips.ts";
import type { Chip } from "../../machines/client/composer/drafts.ts";
import type { PromptContext } from "../../machines/client/composer/prompt-context.ts";
import { isImage } from "../../machines/protocol/prompt.ts";
import { formatBytes } from "../format.ts";
import { useLoaded, useSlot } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Boundary } from "../primitives/feedback.tsx";
import { Popover } from "../primitives/popover.tsx";
import { Region } from "../primitives/region.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { BlobImage } from "../transcript/blob-image.tsx";
import { ContextText, sizeOf } from "../transcript/context-text.tsx";
import { useWorkbench } from "../workbench.ts";
import "./chip-popover.css";
import { applyEdit, composerField, focusComposer } from "./field.ts";
import { checkRoom, PASTED_TEXT } from "./paste.ts";
import { chipDetails, contextKinds } from "./slots.ts";

function ContextDetail({ context }: { context: PromptContext }): ReactNode {
  const { Detail } = useSlot(contextKinds).find(({ kind }) => kind === context.kind) ?? {};
  const text = <ContextText context={context} />;
  return <Boundary name={context.kind}>{Detail ? <Detail context={context}>{text}</Detail> : text}</Boundary>;
}

interface ChipPopoverProps {
  thread: string;
  anchor: Element;
  chip: Chip;
  /** The position of the chip in the text when the popover opened. */
  start: number;
}

export default function ChipPopover({ thread, anchor, chip, start }: ChipPopoverProps): ReactNode {
  const { platform, overlay, drafts } = useWorkbench();
  const { id, name, context } = chip;
  const { value: blob } = useLoaded(useCallback(() => platform.files.get(id), [platform, id]));
  // Another window, or a file that was still being read, may have changed the draft since.
  const spanIn = (text: string): Span | undefined => {
    const tokens = chipsIn(text).filter((token) => token.name === name);
    return tokens.find((token) => token.start === start) ?? tokens[0];
  };
  const remove = (): void => {
    overlay.set(undefined);
    // This waits until the popover has released the focus.
    requestAnimationFrame(() => {
      const field = composerField();
      const span = field && spanIn(field.value);
      if (span) applyEdit(field, { ...span, insert: "" });
    });
  };
  const insertAsText = async (pasted: Blob): Promise<void> => {
    const inserted = (await pasted.text()).replaceAll(/\r\n?/g, "\n");
    const { text } = drafts.of(thread);
    const span = spanIn(text);
    if (!span) throw new Error(`${name} is no longer in the draft.`);
    checkRoom(text.length - (span.end - span.start) + inserted.length);
    overlay.set(undefined);
    // The draft is changed directly, because simulated typing takes a browser minutes for many lines.
    drafts.change(thread, { text: text.slice(0, span.start) + inserted + text.slice(span.end) });
    focusComposer();
  };
  return (
    <Popover title={name} anchor={anchor} side="top">
      <div className="chip-details stack">
        {context && <ContextDetail context={{ ...context, label: name }} />}
        {blob && isImage(chip) && <BlobImage blob={blob} alt={name} />}
        {blob && <Region slot={chipDetails} props={{ attachment: chip, blob }} />}
        <div className="dialog-actions">
          <span className="cut grow">
            {name}{" "}
            {chip.size > 0 && (
              <span className="quiet">· {context ? sizeOf(context.text) : formatBytes(chip.size)}</span>
            )}
          </span>
          {blob && name.startsWith(PASTED_TEXT) && (
            <Button onClick={() => attempt(() => insertAsText(blob))}>Paste as text</Button>
          )}
          <Button onClick={remove}>Remove</Button>
        </div>
      </div>
    </Popover>
  );
}
