import { kitState, Store, StoredValue, type Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import type { KitLife, ThreadRow } from "../common/api.ts";
import { arrange, type Entry, GROUP_ROWS, GROUPINGS, isShelf, type Listing } from "./arrange.ts";
import { FolderSummaries } from "./folder-summaries.ts";
import { LoadedRows } from "./loaded-rows.ts";
import { activeAt, hasWoken, isUnread } from "./marks.ts";
import { followPresence, threadInView } from "./presence.ts";
import { type Mark, type Marks, marks as marksSchema, railMarks } from "./protocol.ts";
import { Selection } from "./selection.ts";

const MORE_ROWS = 25;
/** Fetched at once for a filter. Older ones come as the list is scrolled. */
const FILTERED_ROWS = 100;
const MARKS_AT_ONCE = 50;
const UNDO_STEPS = 20;
const REMEMBERED_ROWS = 100;
/** A timer overflows at 24 days. */
const LONGEST_WAIT_MS = 86_400_000;
const NO_MARKS: Marks = { since: Number.MAX_SAFE_INTEGER, byThread: {} };

/** The rail of this page: what it lists, kept in step with the threads, their marks and the time. */
class Rail {
  readonly entries = new Store<readonly Entry[]>([]);
  readonly listing: Store<Listing>;
  readonly rows: LoadedRows;
  readonly folders: FolderSummaries;
  readonly selection = new Selection(() => this.threads.map(({ id }) => id));
  /** The text of the filter, while its field is open. */
  readonly filter = new Store<string | undefined>(undefined);
  /** Why the marks could not be loaded. */
  readonly failure = new Store<string | undefined>(undefined);
  marks: Marks;
  readonly #workbench: Workbench;
  readonly #signal: AbortSignal;
  readonly #folded: StoredValue<string[]>;
  readonly #lengths = new Map<string, number>();
  readonly #undoable: (() => Promise<void>)[] = [];
  readonly #noted = new Set<string>();
  readonly #remembered: StoredValue<Marks>;
  readonly #isPresent: () => boolean;
  #marking = 0;
  #isLive = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(workbench: Workbench, life: KitLife) {
    const { storage, peer, route, settingsRoute, kits, projectFilter } = workbench;
    const { signal, atEnd } = life;
    const update = (): void => this.#update();
    this.#workbench = workbench;
    this.#signal = signal;
    this.#isPresent = followPresence(life, update);
    this.rows = new LoadedRows(workbench, life, update);
    this.folders = new FolderSummaries(workbench, life);
    this.#folded = new StoredValue(storage, "tau.thread-rail.folded", z.array(z.string()), [], signal);
    const order = new StoredValue(storage, "tau.thread-rail.order", z.enum(GROUPINGS), "projects", signal);
    this.listing = new Store<Listing>(order.current);
    this.listing.subscribe(() => {
      const { current } = this.listing;
      if (!isShelf(current)) order.set(current);
    });

    // The first screen's marks are remembered, so that a start neither waits for the host part nor shuffles its rows.
    this.#remembered = new StoredValue(storage, "tau.thread-rail.marks", marksSchema, NO_MARKS, signal);
    this.marks = this.#remembered.current;
    const watch = peer.watch(railMarks);
    watch.subscribe(() => {
      const { current } = watch;
      this.#isLive = current.status === "ready";
      this.failure.set(current.status === "refused" ? current.refusal.message : undefined);
      if (current.status !== "ready") return;
      this.marks = current.state;
      if (this.#marking === 0) this.#marksChanged();
    });
    atEnd(() => watch.close());
    atEnd(kits.subscribe(() => watch.retry()));
    for (const source of [route, settingsRoute, this.#folded, this.listing, this.filter])
      atEnd(source.subscribe(update));
    atEnd(
      projectFilter.subscribe(() => {
        if (projectFilter.current !== undefined) this.rows.includeProject(projectFilter.current, FILTERED_ROWS);
        update();
      }),
    );
    // Timers stop while a computer sleeps, and a thread is read only while the window has the focus.
    addEventListener("focus", update, { signal });
    document.addEventListener("visibilitychange", update, { signal });
    atEnd(() => clearTimeout(this.#timer));
    update();
  }

  get threads(): ThreadRow[] {
    return this.entries.current.flatMap((entry) => (entry.kind === "thread" ? [entry.row] : []));
  }

  get canUndo(): boolean {
    return this.#undoable.length > 0;
  }

  /** Marks threads for the user, who is told and can undo it all at once. */
  async change(changes: ReadonlyMap<string, Mark>, said: string): Promise<void> {
    const before = new Map(
      changes.entries().map(([thread, changed]) => {
        const { pinned = false, shelf = null, seen = this.marks.since } = this.marks.byThread[thread] ?? {};
        return [thread, Object.fromEntries(Object.entries({ pinned, shelf, seen }).filter(([key]) => key in changed))];
      }),
    );
    await this.#markAll(changes);
    const undo = async (): Promise<void> => {
      if (!this.#undoable.includes(undo)) return;
      this.#workbench.closeToast(said);
      await this.#markAll(before);
      this.#undoable.splice(0, Infinity, ...this.#undoable.filter((other) => other !== undo));
    };
    if (this.#undoable.push(undo) > UNDO_STEPS) this.#undoable.shift();
    this.#workbench.toast(said, { action: { label: "Undo", run: undo } });
  }

  async undo(): Promise<void> {
    await this.#undoable.at(-1)?.();
  }

  isFolded(cwd: string): boolean {
    return this.#folded.current.includes(cwd);
  }

  setOpen(cwd: string, open: boolean): void {
    const others = this.#folded.current.filter((other) => other !== cwd);
    if (open && !this.#lengths.has(cwd)) this.#lengthen(cwd, GROUP_ROWS, GROUP_ROWS);
    this.#folded.set(open ? others : [...others, cwd]);
  }

  showMore(cwd: string, loaded: number): void {
    const shown = this.entries.current.filter(
      (entry) => entry.kind === "thread" && entry.inGroup && (entry.row.project ?? entry.row.cwd) === cwd,
    );
    this.#lengthen(cwd, shown.length + MORE_ROWS, loaded + MORE_ROWS);
    this.#update();
  }

  #lengthen(cwd: string, shown: number, loaded: number): void {
    this.#lengths.set(cwd, shown);
    this.rows.includeProject(cwd, loaded);
  }

  /** Many marks arrive one by one, so the list is arranged once, after the last. */
  async #markAll(changes: ReadonlyMap<string, Mark>): Promise<void> {
    this.#marking++;
    try {
      const all = [...changes];
      for (let at = 0; at < all.length; at += MARKS_AT_ONCE)
        await Promise.all(all.slice(at, at + MARKS_AT_ONCE).map(([thread, changed]) => this.#mark(thread, changed)));
    } finally {
      this.#marking--;
      this.#marksChanged();
    }
  }

  #marksChanged(): void {
    const first = new Set(this.rows.all.slice(0, REMEMBERED_ROWS).map(({ id }) => id));
    const kept = Object.entries(this.marks.byThread).filter(([id, { pinned }]) => pinned || first.has(id));
    this.#remembered.set({ since: NO_MARKS.since, byThread: Object.fromEntries(kept) });
    this.#update();
  }

  #mark(thread: string, changes: Mark): Promise<void> {
    return this.#workbench.peer.ask(railMarks, "mark", { thread, changes });
  }

  #update(): void {
    if (this.#signal.aborted) return;
    const { marks } = this;
    const [now, listing, rows] = [Date.now(), this.listing.current, this.rows.all];
    const marked = Object.entries(marks.byThread);
    const mustLoad = ({ pinned, shelf, seen }: Mark): boolean =>
      pinned === true || seen === 0 || shelf?.kind === "snoozed" || shelf?.kind === listing;
    this.rows.include(marked.filter(([, mark]) => mustLoad(mark)).map(([id]) => id));
    const onScreen = this.#workbench.route.current.id;
    const { projects } = this.rows;
    this.entries.set(
      arrange({
        only: this.#workbench.projectFilter.current,
        filter: this.filter.current,
        listing,
        rows,
        projects,
        marks,
        onScreen,
        now,
        folded: this.#folded.current,
        lengths: this.#lengths,
      }),
    );
    this.selection.dropUnlisted();

    clearTimeout(this.#timer);
    const ends = marked.map(([, { shelf }]) => shelf?.until ?? 0).filter((until) => until > now);
    if (ends.length > 0)
      this.#timer = setTimeout(() => this.#update(), Math.min(Math.min(...ends) - now, LONGEST_WAIT_MS));
    if (this.#isLive && this.#workbench.access.current !== "read") this.#noteWhatHappened(rows, now);
  }

  /** Stores that the thread on screen was read, and that a thread which has woken stays in the list. */
  #noteWhatHappened(rows: readonly ThreadRow[], now: number): void {
    const visibleThread = this.#isPresent() ? threadInView(this.#workbench) : undefined;
    for (const row of rows) {
      const mark = this.marks.byThread[row.id];
      const changes: Mark = {};
      if (mark?.shelf && hasWoken(row, mark.shelf)) changes.shelf = null;
      if (row.id === visibleThread && isUnread(row, this.marks, now)) changes.seen = activeAt(row, mark, now);
      if (Object.keys(changes).length === 0 || this.#noted.has(row.id)) continue;
      this.#noted.add(row.id);
      this.#mark(row.id, changes).then(
        () => {
          this.#noted.delete(row.id);
          // It may have moved on meanwhile.
          if (!this.rows.all.includes(row)) this.#update();
        },
        // The user did not ask for this, so a failure is not shown.
        () => this.#noted.delete(row.id),
      );
    }
  }
}

export const rail = kitState((workbench, life) => new Rail(workbench, life));
