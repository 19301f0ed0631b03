import { Store, whileWritable, type Workbench } from "tau/kit/view";
import type { KitLife } from "../common/api.ts";
import { workspace } from "../workspace/protocol.ts";
import { type FolderSummary, railMarks } from "./protocol.ts";

/** Rows that are only scrolled past are not asked about, and the page's start comes first. */
const GATHER_MS = 600;

/** The branch and diff size of the folders whose rows are on screen. Rows in one folder share one request. */
export class FolderSummaries extends Store<ReadonlyMap<string, FolderSummary | null>> {
  readonly #workbench: Workbench;
  readonly #wanted = new Set<{ cwd: string; since: number }>();
  /** For each folder, the latest `since` that the host has been asked for. */
  readonly #asked = new Map<string, number>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(workbench: Workbench, { signal, atEnd }: KitLife) {
    super(new Map());
    this.#workbench = workbench;
    const askAgain = (): void => {
      this.#asked.clear();
      this.#askSoon();
    };
    addEventListener("focus", askAgain, { signal });
    atEnd(
      whileWritable(workbench, () => {
        // Its feed tells of commits, switches and merges.
        const watch = workbench.peer.watch(workspace);
        watch.subscribe(askAgain);
        askAgain();
        return () => watch.close();
      }),
    );
    atEnd(() => clearTimeout(this.#timer));
  }

  /** Keeps a folder's summary at least as new as `since`, until the returned function is called. */
  want(cwd: string, since: number): () => void {
    const row = { cwd, since };
    this.#wanted.add(row);
    if (since > (this.#asked.get(cwd) ?? -1)) this.#askSoon();
    return () => this.#wanted.delete(row);
  }

  #askSoon(): void {
    this.#timer ??= setTimeout(() => this.#ask(), GATHER_MS);
  }

  #ask(): void {
    const { peer, access, logged } = this.#workbench;
    this.#timer = undefined;
    if (access.current === "read") return;
    for (const [cwd, rows] of Map.groupBy(this.#wanted, (row) => row.cwd)) {
      const since = Math.max(...rows.map((row) => row.since));
      if (since <= (this.#asked.get(cwd) ?? -1)) continue;
      this.#asked.set(cwd, since);
      peer
        .ask(railMarks, "summarize", { cwd, since })
        .then((summary) => this.set(new Map(this.current).set(cwd, summary)))
        .catch(logged("A thread's branch could not be read"));
    }
  }
}
