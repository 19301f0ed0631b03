import { createElement, memo, type ReactNode } from "react";
import type { Row } from "../../machines/client/transcript/rows.ts";
import { formatDuration } from "../../machines/client/transcript/work-labels.ts";
import type { ItemOf } from "../../machines/protocol/transcript.ts";
import { useSlot } from "../hooks.ts";
import { Boundary } from "../primitives/feedback.tsx";
import { Region } from "../primitives/region.tsx";
import { toolCards } from "../slots.ts";
import { Disclosure } from "./disclosure.tsx";
import { NoticeRow, PromptRow, TextRow, ThinkingRow } from "./message-rows.tsx";
import { turnFooters } from "./slots.ts";
import { useTranscript } from "./thread-context.ts";
import { ToolRow } from "./tool-row.tsx";

function Card({ calls }: { calls: readonly ItemOf<"tool">[] }): ReactNode {
  const card = useSlot(toolCards).views.get(calls[0]?.name ?? "");
  const { thread, readOnly } = useTranscript();
  return card && createElement(card, { calls, thread, readOnly });
}

function Footer({ at }: { at: number }): ReactNode {
  const { thread, readOnly } = useTranscript();
  return !readOnly && <Region slot={turnFooters} props={{ thread, at }} />;
}

function content(row: Row, revealed: boolean): ReactNode {
  switch (row.kind) {
    case "prompt":
      return <PromptRow item={row.item} revealed={revealed} />;
    case "text":
      return <TextRow item={row.item} answer={row.answer} />;
    case "thinking":
      return <ThinkingRow item={row.item} open={row.open} ongoing={row.ongoing} />;
    case "notice":
      return <NoticeRow item={row.item} open={row.open} />;
    case "tool":
      return <ToolRow tool={row.item} open={row.open} nested={row.nested} />;
    case "card":
      return <Card calls={row.items} />;
    case "footer":
      return <Footer at={row.at} />;
    default:
      return (
        <div className="work-line">
          <Disclosure name={row.key} open={row.open}>
            {row.kind === "group"
              ? row.label
              : row.durationMs >= 1000
                ? `Worked for ${formatDuration(row.durationMs)}`
                : "Worked for a moment"}
          </Disclosure>
        </div>
      );
  }
}

/** Rows are derived anew for each frame of the running turn. Their fields stay the same objects until they change. */
function sameRow(before: Row, after: Row): boolean {
  return Object.entries(after).every(([field, value]) => Reflect.get(before, field) === value);
}

export const TranscriptRow = memo(
  ({ row, revealed }: { row: Row; revealed: boolean }): ReactNode => (
    <div className="row" data-row={row.key} data-kind={row.kind} data-revealed={revealed || undefined}>
      <Boundary name="This message">{content(row, revealed)}</Boundary>
    </div>
  ),
  (before, after) => before.revealed === after.revealed && sameRow(before.row, after.row),
);
