import { AlarmClock, Archive, Check, ChevronDown, type LucideIcon, MessagesSquare } from "lucide-react";
import { type KeyboardEvent, type ReactElement, type ReactNode, useEffect, useMemo, useRef } from "react";
import type { ThreadRow } from "tau/kit";
import {
  Button,
  Empty,
  format,
  Menu,
  type MenuEntry,
  Skeleton,
  useStore,
  useWatched,
  useWorkbench,
} from "tau/kit/view";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Entry, Listing } from "./arrange.ts";
import { type DraftRow, useDraftRows } from "./draft-rows.ts";
import { rail } from "./rail.ts";
import { Draft, More, ProjectHead, STOPS, Thread } from "./rows.tsx";

const ROW_PX = 32;
const LOAD_AHEAD_ROWS = 60;

const NO_THREADS = {
  icon: MessagesSquare,
  none: "No threads here",
  hint: "New threads and your Pi sessions are listed here.",
};
const LISTINGS: Record<Listing, { label: string; icon: LucideIcon; none: string; hint: string }> = {
  projects: { label: "By project", ...NO_THREADS },
  recent: { label: "By recency", ...NO_THREADS },
  snoozed: {
    label: "Snoozed",
    icon: AlarmClock,
    none: "Nothing is snoozed",
    hint: "A snoozed thread comes back at its time, or when it needs you.",
  },
  settled: {
    label: "Settled",
    icon: Check,
    none: "Nothing is settled",
    hint: "A settled thread comes back when something happens in it.",
  },
  archived: {
    label: "Archived",
    icon: Archive,
    none: "Nothing is archived",
    hint: "An archived thread stays here until you return it.",
  },
};

function listingMenu(): MenuEntry[] {
  const { listing } = rail.current;
  const entries = (Object.keys(LISTINGS) as Listing[]).map((id): MenuEntry => ({
    label: LISTINGS[id].label,
    checked: id === listing.current,
    run: () => listing.set(id),
  }));
  return entries.toSpliced(2, 0, "separator");
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>(STOPS)];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0 || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
  stops[at + (event.key === "ArrowUp" ? -1 : 1)]?.focus();
  event.preventDefault();
}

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
  const { attempt, list, projectFilter, commands } = useWorkbench();
  const { rows } = rail.current;
  const entries = useStore(rail.current.entries);
  const listing = useStore(rail.current.listing);
  const failure = useStore(rail.current.failure);
  const paged = useWatched(list, (state) => state.rows);
  const scan = useWatched(list, (state) => state.scan);
  const isShelf = listing !== "projects" && listing !== "recent";
  const only = useStore(projectFilter);
  const drafts = useDraftRows().filter(
    ({ id, cwd }) =>
      !isShelf &&
      (only === undefined || cwd === only) &&
      !entries.some((entry) => entry.kind === "thread" && entry.row.id === id),
  );
  const all = [...drafts, ...entries];
  const pointedAt = useRef<ThreadRow>(undefined);
  const scroller = useRef<VirtualizerHandle>(null);

  // With several projects, each has its own button for more threads, and a shelf is loaded in full.
  const growsByScrolling = useMemo(() => {
    const heads = entries.filter((entry) => entry.kind === "project");
    return !isShelf && heads.length <= 1 && !heads.some(({ cwd }) => rail.current.isFolded(cwd));
  }, [entries, isShelf]);
  const loadAhead = (): void => {
    const { current } = scroller;
    const lastVisibleRow = current ? (current.scrollOffset + current.viewportSize) / ROW_PX : 0;
    if (growsByScrolling && all.length - lastVisibleRow < LOAD_AHEAD_ROWS) attempt(() => rows.loadPage());
  };
  // A page whose threads are all put away adds nothing to scroll through.
  useEffect(loadAhead);
  const point = (target: EventTarget): void => {
    const id = (target as Element).closest<HTMLElement>("[data-thread]")?.dataset.thread;
    pointedAt.current = rail.current.threads.find((row) => row.id === id);
  };

  const { label, icon, none, hint } = LISTINGS[listing];
  return (
    <>
      <div className="rail-head hstack caption">
        <span className="grow">Threads</span>
        <Menu align="end" entries={listingMenu}>
          <Button look="ghost" aria-label={`List: ${label}`} data-shelf={isShelf || undefined}>
            {label}
            <ChevronDown />
          </Button>
        </Menu>
      </div>
      <Menu
        on="context"
        title={() => pointedAt.current && format.title(pointedAt.current.title)}
        entries={() => (pointedAt.current ? commands.threadMenu(pointedAt.current) : listingMenu())}
      >
        <nav
          key={listing}
          className="thread-rail"
          aria-label="Threads"
          onKeyDown={moveFocus}
          onPointerDownCapture={({ target }) => point(target)}
          onContextMenuCapture={({ target }) => point(target)}
        >
          <Virtualizer ref={scroller} data={all} itemSize={ROW_PX} onScroll={loadAhead}>
            {draw}
          </Virtualizer>
          {(!paged || (paged.length === 0 && scan)) && <Skeleton label="Loading the threads" lines={6} />}
          {paged && all.length === 0 && (!scan || isShelf) && (
            <Empty icon={icon} title={none}>
              {hint}
            </Empty>
          )}
        </nav>
      </Menu>
      {failure !== undefined && <p className="rail-note caption">Pins and other marks may be out of date. {failure}</p>}
      {scan && scan.total > 0 && (
        <p className="rail-note caption">
          {scan.phase === "listing" ? "Finding" : "Indexing"} threads: {scan.done.toLocaleString()} of{" "}
          {scan.total.toLocaleString()}
        </p>
      )}
    </>
  );
}
