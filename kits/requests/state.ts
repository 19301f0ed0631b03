import { kitState, Store } from "tau/kit/view";
import type { Fields, Status, Summary, Where } from "./protocol.ts";

/** What this page knows of requests. */
export class Known {
  readonly onScreen = new Store<Where | undefined>(undefined);
  /** By thread. */
  readonly summaries = new Store<Readonly<Record<string, Summary>>>({});
  /** By folder. */
  readonly statuses = new Store<ReadonlyMap<string, Status>>(new Map());
  /** What was typed into forms that were closed unsent. */
  readonly unsent = new Map<string, Partial<Fields>>();
  /** Grows with each comment that this page posts. */
  readonly replies = new Store(0);
  readonly #newest = new Map<string, number>();
  #questions = 0;

  /** A slow answer does not replace that of a later question. */
  async learn(cwd: string, answer: Promise<Status>): Promise<Status> {
    const question = ++this.#questions;
    const status = await answer;
    if (question < (this.#newest.get(cwd) ?? 0)) return status;
    this.#newest.set(cwd, question);
    this.statuses.set(new Map(this.statuses.current).set(cwd, status));
    return status;
  }
}

export const known = kitState((workbench, life) => {
  const state = new Known();
  // No start waits for it. If the host is away by then, the user's own actions still ask.
  import("./following.ts").then(
    ({ follow }) => life.signal.aborted || follow(workbench, life, state),
    workbench.logged("Pull requests could not be followed"),
  );
  return state;
});
