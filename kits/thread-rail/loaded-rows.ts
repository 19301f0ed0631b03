import { threads } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import type { KitLife, ThreadRow } from "../common/api.ts";
import type { Project } from "./arrange.ts";

const PAGE_ROWS = 200;
/** The most that the host gives at once. */
const MAX_ROWS = 5000;

/** The pages of core's list, and the older threads that the rail has asked for by id or by project. */
export class LoadedRows {
  /** Known only while the list is not whole. */
  projects: readonly Project[] = [];
  readonly #workbench: Workbench;
  readonly #changed: () => void;
  readonly #older = new Map<string, ThreadRow>();
  readonly #asked = new Set<string>();
  readonly #projectLengths = new Map<string, number>();
  #askedAfter: ThreadRow | undefined;

  constructor(workbench: Workbench, { atEnd }: KitLife, changed: () => void) {
    this.#workbench = workbench;
    this.#changed = changed;
    let known = new Set<string>();
    const follow: Parameters<Workbench["list"]["subscribe"]>[0] = (event) => {
      if (event?.type === "scan-progressed" || event?.type === "child-changed") return;
      if (event?.type === "row-removed") this.#older.delete(event.id);
      // One that is back from the trash may lie past the loaded pages.
      else if (event?.type === "row-changed") this.#older.set(event.row.id, event.row);
      else if (event?.type !== "older-loaded") this.#askAgain();
      const keepsCounts = event?.type === "older-loaded" || (event?.type === "row-changed" && known.has(event.row.id));
      if (!keepsCounts) this.#countProjects();
      known = new Set(this.all.map(({ id }) => id));
      changed();
    };
    atEnd(workbench.list.subscribe(follow));
    this.#countProjects();
  }

  get all(): ThreadRow[] {
    const paged = this.#list?.rows ?? [];
    const isPaged = new Set(paged.map(({ id }) => id));
    return [...paged, ...this.#older.values().filter(({ id }) => !isPaged.has(id))];
  }

  /** Fetches those of the threads that no page has brought. */
  include(wanted: readonly string[]): void {
    if (!this.#list?.more) return;
    const ids = wanted.filter((id) => !this.#asked.has(id));
    for (const id of ids) this.#asked.add(id);
    for (let at = 0; at < ids.length; at += MAX_ROWS) {
      const some = ids.slice(at, at + MAX_ROWS);
      this.#take(this.#workbench.peer.ask(threads, "rows", { ids: some }), some);
    }
  }

  /** Fetches a project's newest threads. */
  includeProject(cwd: string, length: number): void {
    this.#projectLengths.set(cwd, length);
    const fetch = async (): Promise<ThreadRow[]> => {
      const rows: ThreadRow[] = [];
      for (let more = true; more && rows.length < length;) {
        const limit = Math.min(length - rows.length, MAX_ROWS);
        const page = await this.#workbench.peer.ask(threads, "list", { cwd, limit, after: rows.at(-1) });
        rows.push(...page.rows);
        more = page.more;
      }
      return rows;
    };
    if (this.#list?.more) this.#take(fetch());
  }

  async loadPage(): Promise<void> {
    const { list, peer } = this.#workbench;
    const after = this.#list?.rows.at(-1);
    if (!after || !this.#list?.more || this.#askedAfter === after) return;
    this.#askedAfter = after;
    // Each page has all rows arranged again, so pages grow with the list.
    const limit = Math.min(PAGE_ROWS + (this.#list.rows.length >> 3), MAX_ROWS);
    list.foldLocally({
      type: "older-loaded",
      after: after.id,
      page: await peer.ask(threads, "list", { after, limit }),
    });
  }

  get #list(): { rows: ThreadRow[]; more: boolean } | undefined {
    const { current } = this.#workbench.list;
    return current.status === "ready" ? current.state : undefined;
  }

  #take(asking: Promise<ThreadRow[]>, replaced: readonly string[] = []): void {
    this.#workbench.attempt(async () => {
      const rows = await asking;
      for (const id of replaced) this.#older.delete(id);
      for (const row of rows) if (!row.parent) this.#older.set(row.id, row);
      this.#changed();
    });
  }

  /** After a new first page, the older pages may be out of date, so they are requested again. */
  #askAgain(): void {
    // Rows that were requested by id stay until the answer, so that a pinned thread does not flicker.
    for (const id of this.#older.keys()) if (!this.#list?.more || !this.#asked.has(id)) this.#older.delete(id);
    this.#asked.clear();
    for (const [cwd, length] of this.#projectLengths) this.includeProject(cwd, length);
  }

  #countProjects(): void {
    if (!this.#list?.more) return void (this.projects = []);
    this.#workbench.attempt(async () => {
      this.projects = await this.#workbench.peer.ask(threads, "projects", {});
      this.#changed();
    });
  }
}
