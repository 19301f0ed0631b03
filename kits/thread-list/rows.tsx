import { CircleAlert, CirclePause, Hourglass, type LucideIcon, MessageCircleQuestion, X } from "lucide-react";
import { memo, type MouseEvent, type PointerEvent, type ReactNode } from "react";
import type { ThreadRow, ThreadStatus } from "tau/kit";
import {
  discardDraft,
  type DraftRow,
  folderName,
  formatMoment,
  formatWhen,
  IconButton,
  openThread,
  ProjectMark,
  Spinner,
  titleOrUntitled,
  useSelected,
  useWorkbench,
} from "tau/kit/view";

const STATUSES: Partial<Record<ThreadStatus, { label: string; icon?: LucideIcon }>> = {
  running: { label: "Working" },
  waiting: { label: "Needs you", icon: MessageCircleQuestion },
  limited: { label: "Limited", icon: Hourglass },
  failed: { label: "Failed", icon: CircleAlert },
  interrupted: { label: "Interrupted", icon: CirclePause },
};

function isPlain(event: MouseEvent): boolean {
  return event.button === 0 && !event.metaKey && !event.ctrlKey && !event.shiftKey && !event.altKey;
}

/** A link, so that it can open in another tab. A mouse opens it as the button goes down. */
function RowLink({
  id,
  isDraft = false,
  title,
  children,
}: {
  id: string;
  isDraft?: boolean;
  title: string;
  children: ReactNode;
}): ReactNode {
  const workbench = useWorkbench();
  const current = useSelected(workbench.route, (route) => route.id === id);
  const press = (event: PointerEvent): unknown =>
    event.pointerType === "mouse" && isPlain(event) && openThread(workbench, id);
  const click = (event: MouseEvent): void => {
    if (!isPlain(event)) return;
    event.preventDefault();
    openThread(workbench, id);
  };
  return (
    <a
      className="thread-row"
      href={`?${isDraft ? "draft" : "thread"}=${id}`}
      data-thread={id}
      aria-current={current ? "page" : undefined}
      draggable={false}
      onPointerDown={press}
      onClick={click}
    >
      <span className="cut">{title}</span>
      <span className="thread-row-facts">{children}</span>
    </a>
  );
}

export const Thread = memo(
  ({ row: { id, title, cwd, status, queued, updatedAt, resetsAt } }: { row: ThreadRow }): ReactNode => {
    const shown = STATUSES[status];
    return (
      <RowLink id={id} title={titleOrUntitled(title)}>
        <ProjectMark path={cwd} />
        <span className="cut grow">
          {folderName(cwd)}
          {queued > 0 && ` · ${queued} queued`}
        </span>
        {shown ? (
          <span className="thread-row-status" data-status={status}>
            {shown.icon ? <shown.icon /> : <Spinner />}
            {shown.label}
            {resetsAt !== undefined && ` until ${formatMoment(resetsAt)}`}
          </span>
        ) : (
          formatWhen(updatedAt)
        )}
      </RowLink>
    );
  },
);

export function Draft({ row: { id, title, cwd, sent } }: { row: DraftRow }): ReactNode {
  const workbench = useWorkbench();
  return (
    <div className="draft-row">
      <RowLink id={id} isDraft={!sent} title={title}>
        {cwd !== undefined && <ProjectMark path={cwd} />}
        <span className="cut grow">
          {cwd !== undefined && `${folderName(cwd)} · `}
          {sent ? "not sent yet" : "draft"}
        </span>
      </RowLink>
      {!sent && <IconButton icon={X} label="Discard the draft" onClick={() => discardDraft(workbench, id)} />}
    </div>
  );
}
