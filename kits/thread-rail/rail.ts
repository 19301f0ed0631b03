import type { ThreadRow } from "tau/kit";
import { type KitLife, kitState, Store, StoredValue, type Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import { arrange, type Entry, GROUP_ROWS, type Listing } from "./arrange.ts";
import { LoadedRows } from "./loaded-rows.ts";
import { activeAt, hasWoken, isUnread } from "./marks.ts";
import { type Mark, type Marks, marks as marksSchema, railMarks } from "./protocol.ts";

const MORE_ROWS = 25;
/** Fetched at once for a filter. Older ones come as the list is scrolled. */
const FILTERED_ROWS = 100;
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
  /** Why the marks cannot be had. */
  readonly failure = new Store<string | undefined>(undefined);
  marks: Marks;
  readonly #workbench: Workbench;
  readonly #signal: AbortSignal;
  readonly #folded: StoredValue<string[]>;
  readonly #lengths = new Map<string, number>();
  readonly #undoable: (() => Promise<void>)[] = [];
  readonly #noted = new Set<string>();
  #isLive = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(workbench: Workbench, life: KitLife) {
    const { storage, peer, route, settingsRoute, kits, projectFilter } = workbench;
    const { signal, atEnd } = life;
    const update = (): void => this.#update();
    this.#workbench = workbench;
    this.#signal = signal;
    this.rows = new LoadedRows(workbench, life, update);
    this.#folded = new StoredValue(storage, "tau.thread-rail.folded", z.array(z.string()), [], signal);
    const order = new StoredValue(storage, "tau.thread-rail.order", z.enum(["projects", "recent"]), "projects", signal);
    this.listing = new Store<Listing>(order.current);
    this.listing.subscribe(() => {
      const { current } = this.listing;
      if (current === "projects" || current === "recent") order.set(current);
    });

    // The first screen's marks are remembered, so that a start neither waits for the host part nor shuffles its rows.
    const remembered = new StoredValue(storage, "tau.thread-rail.marks", marksSchema, NO_MARKS, signal);
    this.marks = remembered.current;
    const watch = peer.watch(railMarks);
    watch.subscribe(() => {
      const { current } = watch;
      this.#isLive = current.status === "ready";
      this.failure.set(current.status === "refused" ? current.refusal.message : undefined);
      if (current.status !== "ready") return;
      this.marks = current.state;
      const first = new Set(this.rows.all.slice(0, REMEMBERED_ROWS).map(({ id }) => id));
      const kept = Object.entries(this.marks.byThread).filter(([id, { pinned }]) => pinned || first.has(id));
      remembered.set({ since: NO_MARKS.since, byThread: Object.fromEntries(kept) });
      update();
    });
    atEnd(() => watch.close());
    atEnd(kits.subscribe(() => watch.retry()));
    for (const source of [route, settingsRoute, this.#folded, this.listing]) atEnd(source.subscribe(update));
    atEnd(
      projectFilter.subscribe(() => {
        if (projectFilter.current !== undefined) this.rows.includeProject(projectFilter.current, FILTERED_ROWS);
        update();
      }),
    );
    // Timers stop while a computer sleeps.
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

  /** Marks a thread for the user, who is told and can take it back. */
  async change(thread: string, changes: Mark, said: string): Promise<void> {
    const { pinned = false, shelf = null, seen = this.marks.since } = this.marks.byThread[thread] ?? {};
    const before = Object.fromEntries(Object.entries({ pinned, shelf, seen }).filter(([key]) => key in changes));
    await this.#mark(thread, changes);
    const undo = async (): Promise<void> => {
      if (!this.#undoable.includes(undo)) return;
      this.#workbench.closeToast(said);
      await this.#mark(thread, before);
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

    clearTimeout(this.#timer);
    const ends = marked.map(([, { shelf }]) => shelf?.until ?? 0).filter((until) => until > now);
    if (ends.length > 0)
      this.#timer = setTimeout(() => this.#update(), Math.min(Math.min(...ends) - now, LONGEST_WAIT_MS));
    if (this.#isLive && this.#workbench.access.current !== "read") this.#noteWhatHappened(rows, now);
  }

  /** Stores that the thread on screen was read, and that a thread which has woken stays in the list. */
  #noteWhatHappened(rows: readonly ThreadRow[], now: number): void {
    const { route, settingsRoute } = this.#workbench;
    const visibleThread = document.hidden || settingsRoute.current ? undefined : route.current.id;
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
