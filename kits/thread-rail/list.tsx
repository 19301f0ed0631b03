import { AlarmClock, Archive, Check, type LucideIcon, MessagesSquare, SearchX } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useMemo, useRef } from "react";
import { Button, Empty, format, Menu, Skeleton, useStore, useWatched, useWorkbench } from "tau/kit/view";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { MenuEntry, ThreadRow } from "../common/api.ts";
import { type Entry, isShelf } from "./arrange.ts";
import { type DraftRow, useDraftRows } from "./draft-rows.ts";
import { listingMenu, RailHead, selectionMenu } from "./head.tsx";
import { onListKey } from "./keys.ts";
import type { Shelf } from "./protocol.ts";
import { rail } from "./rail.ts";
import { Draft, More, ProjectHead, rowMenu, Thread } from "./rows.tsx";

const ROW_PX = 48;
const LOAD_AHEAD_ROWS = 60;

const EMPTY: Record<Shelf["kind"] | "list" | "filter", { icon: LucideIcon; title: string; hint: string }> = {
  list: { icon: MessagesSquare, title: "No threads yet", hint: "Each conversation with an agent is listed here." },
  filter: { icon: SearchX, title: "No matching threads", hint: "The filter looks at titles, projects and statuses." },
  snoozed: {
    icon: AlarmClock,
    title: "No snoozed threads",
    hint: "A snoozed thread comes back at the time you chose, or when it needs you.",
  },
  settled: {
    icon: Check,
    title: "No threads are marked as done",
    hint: "A thread that you mark as done comes back when it has new activity.",
  },
  archived: {
    icon: Archive,
    title: "No archived threads",
    hint: "An archived thread stays here until you move it back.",
  },
};

function draw(entry: Entry | DraftRow): ReactElement {
  if ("sent" in entry) return <Draft key={entry.id} row={entry} />;
  switch (entry.kind) {
    case "thread":
      return <Thread key={entry.row.id} {...entry} />;
    case "project":
      return <ProjectHead key={`project ${entry.cwd}`} {...entry} />;
    case "more":
      return <More key={`more ${entry.cwd}`} {...entry} />;
    case "heading":
      return (
        <p key={`heading ${entry.title}`} className="rail-heading caption">
          {entry.title}
        </p>
      );
  }
}

export function ThreadRail(): ReactNode {
  const workbench = useWorkbench();
  const { attempt, list, projectFilter, commands } = workbench;
  const { rows, selection } = rail.current;
  const entries = useStore(rail.current.entries);
  const listing = useStore(rail.current.listing);
  const failure = useStore(rail.current.failure);
  const paged = useWatched(list, (state) => state.rows);
  const scan = useWatched(list, (state) => state.scan);
  const hasMore = useWatched(list, (state) => state.more);
  const filter = useStore(rail.current.filter)?.trim();
  const onShelf = isShelf(listing);
  const only = useStore(projectFilter);
  const drafts = useDraftRows().filter(
    ({ id, cwd }) =>
      !onShelf &&
      !filter &&
      (only === undefined || cwd === only) &&
      !entries.some((entry) => entry.kind === "thread" && entry.row.id === id),
  );
  const all = [...drafts, ...entries];
  const pointedAt = useRef<ThreadRow>(undefined);
  const scroller = useRef<VirtualizerHandle>(null);

  // With several projects, each has its own button for more threads, and a shelf is loaded in full.
  const growsByScrolling = useMemo(() => {
    const heads = entries.filter((entry) => entry.kind === "project");
    return !onShelf && heads.length <= 1 && !heads.some(({ cwd }) => rail.current.isFolded(cwd));
  }, [entries, onShelf]);
  const loadAhead = (): void => {
    const { current } = scroller;
    const lastVisibleRow = current ? (current.scrollOffset + current.viewportSize) / ROW_PX : 0;
    if (growsByScrolling && all.length - lastVisibleRow < LOAD_AHEAD_ROWS) attempt(() => rows.loadPage());
  };
  // A page whose threads are all hidden or filtered out adds nothing to scroll through.
  useEffect(loadAhead);
  const point = (target: EventTarget): void => {
    const id = (target as Element).closest<HTMLElement>("[data-thread]")?.dataset.thread;
    pointedAt.current = rail.current.threads.find((row) => row.id === id);
  };

  const isSelected = (): boolean => selection.current.has(pointedAt.current?.id ?? "");
  const menu = (): MenuEntry[] =>
    isSelected() ? selectionMenu(workbench) : pointedAt.current ? rowMenu(workbench, pointedAt.current) : listingMenu();

  const { icon, title, hint } = EMPTY[filter ? "filter" : isShelf(listing) ? listing : "list"];
  return (
    <>
      <RailHead />
      <Menu
        on="context"
        title={() =>
          isSelected()
            ? `${selection.current.size} selected`
            : pointedAt.current && format.title(pointedAt.current.title)
        }
        entries={menu}
      >
        <nav
          key={listing}
          className="thread-rail"
          aria-label="Threads"
          onKeyDown={onListKey}
          onPointerDownCapture={({ target }) => point(target)}
          onContextMenuCapture={({ target }) => point(target)}
        >
          <Virtualizer ref={scroller} data={all} itemSize={ROW_PX} onScroll={loadAhead}>
            {draw}
          </Virtualizer>
          {(!paged || (paged.length === 0 && scan)) && <Skeleton label="Loading the threads" lines={6} />}
          {paged && all.length === 0 && (onShelf || !(scan || hasMore)) && (
            <Empty icon={icon} title={title}>
              {hint}
              {filter && <Button onClick={() => commands.run("threads.search")}>Search messages</Button>}
            </Empty>
          )}
        </nav>
      </Menu>
      {failure !== undefined && (
        <p className="rail-note caption">Pinned, snoozed and unread threads may be out of date. {failure}</p>
      )}
      {scan && scan.total > 0 && (
        <p className="rail-note caption">
          {scan.phase === "listing" ? "Finding" : "Indexing"} threads: {scan.done.toLocaleString()} of{" "}
          {scan.total.toLocaleString()}
        </p>
      )}
    </>
  );
}
