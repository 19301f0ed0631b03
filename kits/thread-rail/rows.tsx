import {
  ChevronDown,
  ChevronRight,
  CircleAlert,
  CirclePause,
  Ellipsis,
  Hourglass,
  ListTodo,
  type LucideIcon,
  MessageCircleQuestion,
  PencilLine,
  SendHorizontal,
  X,
} from "lucide-react";
import { memo, type MouseEvent, type PointerEvent, type ReactNode } from "react";
import type { ThreadRow } from "tau/kit";
import {
  Button,
  format,
  Later,
  Menu,
  ProjectMark,
  Region,
  Spinner,
  Swipeable,
  useStore,
  useWorkbench,
} from "tau/kit/view";
import { ACTIONS } from "./actions.ts";
import type { Entry, ThreadEntry } from "./arrange.ts";
import type { DraftRow } from "./draft-rows.ts";
import { rowFacts } from "./protocol.ts";
import { rail } from "./rail.ts";

/** What the arrow keys step through. */
export const STOPS = ".thread-row, .rail-line";

const STATUSES: Partial<Record<ThreadRow["status"], { label: string; icon?: LucideIcon }>> = {
  running: { label: "Working" },
  waiting: { label: "Needs you", icon: MessageCircleQuestion },
  limited: { label: "Limited", icon: Hourglass },
  failed: { label: "Failed", icon: CircleAlert },
  interrupted: { label: "Interrupted", icon: CirclePause },
};

const SWIPES = new Set(["settle", "return"]);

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
  const current = useStore(workbench.route, (route) => route.id === id);
  const press = (event: PointerEvent): unknown =>
    event.pointerType === "mouse" && isPlain(event) && workbench.navigation.openThread(id);
  const click = (event: MouseEvent): void => {
    if (!isPlain(event)) return;
    event.preventDefault();
    workbench.navigation.chooseThread(id);
  };
  return (
    <a
      className="thread-row"
      href={workbench.whereabouts.addressOn(workbench.whereabouts.machine, { [isDraft ? "draft" : "thread"]: id })}
      data-thread={id}
      aria-current={current ? "page" : undefined}
      draggable={false}
      onPointerDown={press}
      onClick={click}
    >
      <span className="cut thread-row-title">{title}</span>
      <span className="thread-row-facts hstack caption">{children}</span>
    </a>
  );
}

export const Thread = memo(({ row, unread, inGroup, until }: ThreadEntry): ReactNode => {
  const workbench = useWorkbench();
  const { id, title, cwd, status, queued, held = 0, updatedAt, resetsAt, progress } = row;
  const shown = STATUSES[status];
  const hasDraft = useStore(workbench.drafts, () => workbench.drafts.of(id).text.trim() !== "");
  const hasUnsent = useStore(workbench.outbox, ({ prompts }) =>
    prompts.some(({ thread, late, refusal }) => thread === id && (late || refusal !== undefined)),
  );
  const swipe = ACTIONS.find((action) => SWIPES.has(action.id) && action.available?.(workbench, row));
  return (
    <Swipeable
      action={
        swipe && { title: swipe.title.replace(/ .*/, ""), icon: swipe.icon, run: () => swipe.run(workbench, row) }
      }
    >
      <div className="rail-row" data-lines={inGroup ? 1 : 2} data-unread={unread || undefined}>
        <RowLink id={id} title={format.title(title)}>
          {!inGroup && (
            <>
              <ProjectMark path={row.project ?? cwd} />
              <span className="cut grow">{format.folderName(row.project ?? cwd)}</span>
            </>
          )}
          <Later>
            <Region slot={rowFacts} props={{ thread: id }} />
          </Later>
          {progress && progress.done < progress.total && (
            <span
              className="thread-row-progress"
              role="img"
              aria-label={`${progress.done} of ${progress.total} to-dos done`}
            >
              <ListTodo />
              {progress.done}/{progress.total}
            </span>
          )}
          {hasDraft && <PencilLine className="thread-row-draft" role="img" aria-label="Has a draft" />}
          {hasUnsent && <SendHorizontal className="thread-row-unsent" role="img" aria-label="Has an unsent prompt" />}
          {queued > held && <span>{queued - held} queued</span>}
          {held > 0 && <span>{held} on hold</span>}
          {until !== undefined ? (
            `until ${format.moment(until)}`
          ) : shown ? (
            <span className="thread-row-status hstack" data-status={status}>
              {shown.icon ? <shown.icon /> : <Spinner />}
              {/* Beside the queue's count, the spinner is enough, and leaves room for the title. */}
              <span className={inGroup && queued > 0 && !shown.icon ? "for-readers" : "cut"}>
                {shown.label}
                {resetsAt !== undefined && ` until ${format.moment(resetsAt)}`}
              </span>
            </span>
          ) : (
            queued === 0 && <span className="thread-row-when">{format.when(updatedAt)}</span>
          )}
          {unread && <span className="for-readers">Unread</span>}
        </RowLink>
        <Later>
          <Menu align="end" title={() => format.title(title)} entries={() => workbench.commands.threadMenu(row)}>
            <Button icon={Ellipsis} label="Actions" />
          </Menu>
        </Later>
      </div>
    </Swipeable>
  );
});

export function ProjectHead({ cwd, open, calling }: Extract<Entry, { kind: "project" }>): ReactNode {
  const hidden = open ? 0 : calling;
  return (
    <button
      type="button"
      className="rail-line rail-project hstack"
      aria-label={`Threads of ${format.folderName(cwd)}${hidden > 0 ? `, ${hidden} to look at` : ""}`}
      aria-expanded={open}
      data-tooltip={cwd}
      onClick={() => rail.current.setOpen(cwd, !open)}
    >
      <ProjectMark path={cwd} />
      <span className="cut grow">{format.folderName(cwd)}</span>
      {hidden > 0 && <span className="rail-count">{hidden}</span>}
      {open ? <ChevronDown /> : <ChevronRight />}
    </button>
  );
}

export function More({ cwd, loaded }: Extract<Entry, { kind: "more" }>): ReactNode {
  const show = ({ currentTarget }: MouseEvent<HTMLElement>): void => {
    // This button moves down or disappears, so the focus goes to the last thread before the new ones.
    const stops = [...(currentTarget.closest("nav")?.querySelectorAll<HTMLElement>(STOPS) ?? [])];
    stops[stops.indexOf(currentTarget) - 1]?.focus();
    rail.current.showMore(cwd, loaded);
  };
  return (
    <button
      type="button"
      className="rail-line rail-more caption hstack"
      aria-label={`Show older threads of ${format.folderName(cwd)}`}
      onClick={show}
    >
      Show older
    </button>
  );
}

export function Draft({ row: { id, title, cwd, sent } }: { row: DraftRow }): ReactNode {
  const { navigation } = useWorkbench();
  return (
    <div className="rail-row draft-row" data-lines={2}>
      <RowLink id={id} isDraft={!sent} title={title}>
        {cwd !== undefined && <ProjectMark path={cwd} />}
        <span className="cut grow">
          {cwd !== undefined && `${format.folderName(cwd)} · `}
          {sent ? "not sent yet" : "draft"}
        </span>
      </RowLink>
      {!sent && <Button icon={X} label="Discard the draft" onClick={() => navigation.discardDraft(id)} />}
    </div>
  );
}
