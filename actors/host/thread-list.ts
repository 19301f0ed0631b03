import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { ThreadRow } from "../../machines/protocol/thread.ts";
import type { ListEvent, RowPage, ScanProgress, ThreadList } from "../../machines/protocol/threads.ts";
import { Feed } from "../../transports/feed.ts";
import { isWithin } from "../system/folders.ts";
import { projectOf } from "../system/worktree-folders.ts";
import type { KitHooks } from "./platform/hooks.ts";
import type { ThreadRecord, ThreadTable } from "./store/thread-table.ts";
import { rowOf, type Thread } from "./thread/thread.ts";

/** Watchers get this many rows unasked, however many threads there are. */
const FIRST_ROWS = 100;
const SHOWN_MATCHES = 4;

/** The list of all threads: rows from the store, with the live status of those that are loaded. */
export class ThreadLister {
  readonly feed = new Feed<ThreadList, ListEvent>(() => ({ ...this.page(FIRST_ROWS), scan: this.#scan }));
  readonly #table: ThreadTable;
  readonly #kits: KitHooks;
  readonly #loaded: (id: string) => Thread | undefined;
  #scan: ScanProgress = { phase: "listing", done: 0, total: 0 };
  #lastPublished: ThreadRow | undefined;

  constructor(table: ThreadTable, kits: KitHooks, loaded: (id: string) => Thread | undefined) {
    this.#table = table;
    this.#kits = kits;
    this.#loaded = loaded;
  }

  /** By their last use. A worktree's threads count for its project. */
  projects(): { path: string; threads: number; folders: string[] }[] {
    return [...Map.groupBy(this.#table.projects(), ({ path }) => projectOf(path))].map(([path, members]) => ({
      path,
      threads: members.reduce((sum, { threads }) => sum + threads, 0),
      folders: members.map((member) => member.path),
    }));
  }

  page(
    limit: number,
    after?: Pick<ThreadRow, "updatedAt" | "id">,
    project?: string,
    { children = false, added = false } = {},
  ): RowPage {
    const folders = project ? (this.projects().find(({ path }) => path === project)?.folders ?? [project]) : undefined;
    const isInProject = (folder: string): boolean => project !== undefined && isWithin(projectOf(folder), project);
    const guests = added
      ? this.#table.withAddedFolders().filter(({ addedFolders }) => addedFolders.some(isInProject))
      : [];
    const records = this.#table.newestFirst(
      limit + 1,
      after,
      folders,
      children,
      guests.map(({ id }) => id),
    );
    return { rows: records.slice(0, limit).map((record) => this.rowOf(record)), more: records.length > limit };
  }

  /** Returns the id of the one thread whose id starts with that text. */
  resolve(start: string): string {
    const found = start === "" ? [] : this.#table.startingWith(start, SHOWN_MATCHES + 1);
    const [first] = found;
    if (!first) throw new Refusal("not-found", `There is no thread ${start || "with an empty id"}.`);
    if (found.length === 1 || first.id === start) return first.id;
    const shown = found.slice(0, SHOWN_MATCHES).map(({ id, title }) => `${id} (${title.slice(0, 40)})`);
    const more = found.length > SHOWN_MATCHES ? " and more" : "";
    throw new Refusal("invalid", `Several threads have an id that starts with ${start}: ${shown.join(", ")}${more}.`);
  }

  changed(id: string): void {
    const record = this.#table.get(id);
    const row = record?.trashedAt === null ? this.rowOf(record) : undefined;
    if (row && isDeepStrictEqual(row, this.#lastPublished)) return;
    this.#lastPublished = row;
    this.feed.publish(row ? { type: row.parent ? "child-changed" : "row-changed", row } : { type: "row-removed", id });
  }

  manyChanged(ids: readonly string[]): void {
    if (ids.length <= FIRST_ROWS / 4) return ids.forEach((id) => this.changed(id));
    this.#lastPublished = undefined;
    this.feed.publish({ type: "rows-replaced", page: this.page(FIRST_ROWS) });
  }

  progressed(scan: ScanProgress): void {
    this.#scan = scan;
    this.feed.publish({ type: "scan-progressed", scan });
  }

  rowOf(record: ThreadRecord): ThreadRow {
    const row = rowOf(record, this.#kits);
    const info = this.#loaded(record.id)?.viewer.view.info;
    if (!info) return row;
    const { status, resetsAt, startedAt } = info;
    return { ...row, status, resetsAt, ...(startedAt !== undefined && { startedAt }) };
  }
}
