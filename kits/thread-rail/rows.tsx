import { ChevronDown, ChevronRight, Ellipsis, Square, SquareCheck, X } from "lucide-react";
import { memo, type MouseEvent, type PointerEvent, type ReactNode } from "react";
import {
  Button,
  format,
  Later,
  Menu,
  ProjectMark,
  Swipeable,
  useStore,
  useWorkbench,
  type Workbench,
} from "tau/kit/view";
import type { MenuEntry, ThreadRow } from "../common/api.ts";
import { ACTIONS } from "./actions.ts";
import type { Entry, ThreadEntry } from "./arrange.ts";
import type { DraftRow } from "./draft-rows.ts";
import { rail } from "./rail.ts";
import { ProjectFact, RowFacts } from "./row-facts.tsx";

/** What the arrow keys step through. */
export const STOPS = ".thread-rail :is(.thread-row, .rail-line)";

/** A swipe has room for one word. */
const SWIPES: Record<string, string> = { settle: "Done", return: "Restore" };

function isPlain(event: MouseEvent): boolean {
  return event.button === 0 && !event.metaKey && !event.ctrlKey && !event.shiftKey && !event.altKey;
}

export function rowMenu({ commands }: Workbench, row: ThreadRow): MenuEntry[] {
  return commands.threadMenu(row, [
    { label: "Select", icon: SquareCheck, run: () => rail.current.selection.toggle(row.id) },
  ]);
}

interface RowLinkProps {
  id: string;
  /** A thread that the host does not have yet cannot be selected. */
  kind: "thread" | "unsent" | "draft";
  title: string;
  children: ReactNode;
}

/** A link, which a mouse opens as the button goes down. While threads are selected, it is a checkbox. */
function RowLink({ id, kind, title, children }: RowLinkProps): ReactNode {
  const { route, navigation, whereabouts } = useWorkbench();
  const { selection } = rail.current;
  const current = useStore(route, (shown) => shown.id === id);
  const checked = useStore(selection, (ids) => (kind === "thread" && ids.size > 0 ? ids.has(id) : undefined));
  const press = (event: PointerEvent): unknown =>
    event.pointerType === "mouse" && isPlain(event) && checked === undefined && navigation.openThread(id);
  const click = (event: MouseEvent): void => {
    if (checked === undefined && isPlain(event)) navigation.chooseThread(id);
    else if (kind !== "thread" || event.altKey) return;
    else if (event.shiftKey) selection.extend(id, route.current.id);
    else selection.toggle(id);
    event.preventDefault();
  };
  return (
    <a
      className="thread-row"
      href={whereabouts.addressOn(whereabouts.machine, { [kind === "draft" ? "draft" : "thread"]: id })}
      data-thread={id}
      role={checked === undefined ? undefined : "checkbox"}
      aria-checked={checked}
      aria-current={current ? "page" : undefined}
      draggable={false}
      onPointerDown={press}
      onClick={click}
    >
      {checked !== undefined && (checked ? <SquareCheck /> : <Square />)}
      <span className="cut thread-row-title">{title}</span>
      <span className="thread-row-facts hstack caption">{children}</span>
    </a>
  );
}

export const Thread = memo((entry: ThreadEntry): ReactNode => {
  const workbench = useWorkbench();
  const { row, unread } = entry;
  const title = format.title(row.title);
  const swipe = ACTIONS.find((action) => action.id in SWIPES && action.available?.(workbench, row));
  return (
    <Swipeable
      action={swipe && { title: SWIPES[swipe.id] ?? "", icon: swipe.icon, run: () => swipe.run(workbench, row) }}
    >
      <div className="rail-row" data-unread={unread || undefined}>
        <RowLink id={row.id} kind="thread" title={title}>
          <RowFacts {...entry} />
          {unread && <span className="for-readers">Unread</span>}
        </RowLink>
        <Later>
          <Menu align="end" title={() => title} entries={() => rowMenu(workbench, row)}>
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
      aria-label={`Threads of ${format.folderName(cwd)}${hidden > 0 ? `, ${hidden} unread or waiting` : ""}`}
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
    <div className="rail-row draft-row">
      <RowLink id={id} kind={sent ? "unsent" : "draft"} title={title}>
        <span className="thread-facts-line">
          <span>{sent ? "Not sent yet" : "Draft"}</span>
          {cwd !== undefined && <ProjectFact path={cwd} />}
        </span>
      </RowLink>
      {!sent && <Button icon={X} label="Discard the draft" onClick={() => navigation.discardDraft(id)} />}
    </div>
  );
}
