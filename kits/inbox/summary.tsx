import {
  CircleAlert,
  CircleCheck,
  CirclePause,
  CircleX,
  Clock,
  GitMergeConflict,
  Hourglass,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquareText,
  ShieldQuestion,
} from "lucide-react";
import type { ReactNode } from "react";
import { format, useSlot, useStore, useWorkbench, type Workbench } from "tau/kit/view";
import { inboxReasons } from "./api.ts";
import type { InboxEntry } from "./entries.ts";
import { type InboxItem, REASON_LABELS } from "./protocol.ts";
import "./summary.css";

const LOOKS: Record<InboxItem["reason"], [icon: LucideIcon, tone: "ask" | "bad" | "good"]> = {
  question: [MessageCircleQuestion, "ask"],
  failed: [CircleAlert, "bad"],
  limited: [Hourglass, "ask"],
  interrupted: [CirclePause, "ask"],
  check: [CircleX, "bad"],
  conflict: [GitMergeConflict, "bad"],
  review: [MessageSquareText, "ask"],
  done: [CircleCheck, "good"],
};

/** Whether an answer to the entry's question is still in this device's outbox. */
export function isAnswered({ outbox }: Workbench, { machine, threadId, question }: InboxEntry): boolean {
  return outbox.current.all.some(
    ({ hostId, thread, answer, refusal }) =>
      hostId === machine && thread === threadId && answer && answer.question === question?.id && refusal === undefined,
  );
}

/** The two lines that stand for an entry, in the sidebar and on the inbox's page. */
export function Summary({ entry, withDetail }: { entry: InboxEntry; withDetail?: boolean }): ReactNode {
  const workbench = useWorkbench();
  const { title, reason, question, status = "", project, machineName, detail, at } = entry;
  const answered = useStore(workbench.outbox, () => isAnswered(workbench, entry));
  const [usual, tone] = LOOKS[reason];
  const own = useSlot(inboxReasons).get(status)?.icon;
  const Icon = answered ? Clock : question?.approval ? ShieldQuestion : (own ?? usual);
  const label = answered ? "Answer not sent yet" : question?.approval ? "Approval" : REASON_LABELS[reason];
  const about = question?.detail?.kind === "code" ? question.detail.text : detail;
  const place = format.folderName(project) + (machineName === undefined ? "" : ` on ${machineName}`);
  return (
    <span className="inbox-summary" data-tone={answered ? undefined : tone}>
      <Icon />
      <span className="cut inbox-title">{format.title(title)}</span>
      <span className="inbox-facts hstack caption">
        <span className="inbox-reason">{label}</span>
        <span className="cut inbox-place">{place}</span>
        <span className="cut grow">{withDetail && about?.slice(0, 200)}</span>
        <span>{format.when(at)}</span>
      </span>
    </span>
  );
}
