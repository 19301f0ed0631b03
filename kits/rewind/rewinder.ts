import { counted, readOnce, Refusal, threadAt, Transcript } from "tau/kit";
import { type GitContext, namesOf, TreeChange } from "tau/kit/git";
import type { JobKind } from "tau/kit/host";
import type { Checkout } from "./checkout.ts";
import type { Checkouts } from "./checkouts.ts";
import { type JobPlan, opensTurn, rewindJobs } from "./job.ts";
import type { Change } from "./objects.ts";
import { planFor } from "./plan.ts";
import type { PreviewedFile, RewindPreview } from "./protocol.ts";
import type { Records, Rewind } from "./records.ts";
import { checkResting, type Span, spanOf } from "./span.ts";

/** A mistyped name would take back the very file that was to be kept. */
function checkNames(names: readonly string[], changes: readonly Change[]): void {
  const unknown = new Set(names).difference(new Set(changes.map(({ path }) => path)));
  if (unknown.size > 0)
    throw new Refusal(
      "invalid",
      `Not among the files to take back: ${namesOf([...unknown])}. Give paths as the preview does.`,
    );
}

/** Takes a thread's files and conversation back together, and forward again. */
export class Rewinder {
  readonly jobs: Record<"rewind" | "undo", JobKind<JobPlan>>;
  readonly #context: GitContext;
  readonly #checkouts: Checkouts;
  readonly #records: Records;

  constructor(context: GitContext, checkouts: Checkouts, records: Records) {
    this.#context = context;
    this.#checkouts = checkouts;
    this.#records = records;
    this.jobs = rewindJobs(context, records, checkouts);
  }

  async preview(thread: string, to: { entry?: string; turns?: number }): Promise<RewindPreview> {
    const { entry, title, turns, stamp, notes, checkout, changes, flags, inferred } = await this.#span(thread, to);
    const steps = (await checkout?.alone(() => planFor(checkout, changes))) ?? [];
    const files = steps.map(({ path, effect }): PreviewedFile => {
      const flag = flags.get(path);
      return flag ? { path, effect, flag } : { path, effect, basis: inferred.has(path) ? "inferred" : "certain" };
    });
    return { entry, title, turns, stamp, notes, files };
  }

  async previewUndo(thread: string): Promise<{ files: PreviewedFile[]; conversation: boolean }> {
    const { rewind, checkout } = await this.#lastRewind(thread);
    const steps = (await checkout?.alone(() => planFor(checkout, rewind.changes))) ?? [];
    return { files: steps.map(({ path, effect }) => ({ path, effect })), conversation: rewind.position !== undefined };
  }

  async rewind(
    thread: string,
    { entry, stamp, include, keep }: { entry: string; stamp: string; include: string[]; keep: string[] },
    id: string,
  ): Promise<{ files: number; text: string }> {
    const { jobs, peer } = this.#context;
    return jobs.run(this.jobs.rewind, await this.#request(thread, id, "rewinding this thread"), async () => {
      const { checkout, changes, flags, taken, lastPrompts, ...span } = await this.#span(thread, { entry });
      if (span.stamp !== stamp)
        throw new Refusal("busy", "The thread has gone on since that preview. Look at it again.");
      checkNames([...include, ...keep], changes);
      const [included, kept] = [new Set(include), new Set(keep)];
      const chosen = changes.filter(({ path }) => !kept.has(path) && (included.has(path) || !flags.has(path)));
      // Refused before the runtime is closed, which would end what the agent has left running.
      if (checkout) await this.#writesFor(checkout, chosen);
      const position = await peer.ask(threadAt(thread), "position", { entry });
      const title = `Rewound ${counted(span.turns, "turn")}`;
      const { copy, files } = await this.#planFiles(checkout, chosen, { title, thread, since: taken.at(-1)?.at });
      const staged = checkout ? await this.#unstaging(checkout.root, chosen, taken.at(-1)?.staged) : [];
      const turns = taken.map(({ at }) => at);
      const rewind: Rewind = { at: Date.now(), root: checkout?.root, turns, changes: [], staged, entry, position };
      return { plan: { thread, copy, staged, rewind, lastPrompts }, answer: { files, text: span.text } };
    });
  }

  async undo(thread: string, keep: readonly string[], id: string): Promise<{ files: number; conversation: boolean }> {
    const { jobs, peer } = this.#context;
    return jobs.run(this.jobs.undo, await this.#request(thread, id, "undoing this thread's rewind"), async () => {
      const { rewind, checkout } = await this.#lastRewind(thread);
      checkNames(keep, rewind.changes);
      const kept = new Set(keep);
      const chosen = (changes: readonly Change[] = []): Change[] => changes.filter(({ path }) => !kept.has(path));
      const details = { title: "Undid a rewind", thread, since: rewind.at };
      const { copy, files } = await this.#planFiles(checkout, chosen(rewind.changes), details);
      const rewound = (await Transcript.readWhole(peer, thread)).items.findLast(opensTurn)?.entry;
      const staged = chosen(rewind.staged).map(TreeChange.reversed);
      const plan = { thread, copy, staged, rewind: { ...rewind, changes: [] }, lastPrompts: { rewound } };
      return { plan, answer: { files, conversation: rewind.position !== undefined } };
    });
  }

  #span(thread: string, to: { entry?: string; turns?: number }): Promise<Span> {
    return spanOf({ peer: this.#context.peer, checkouts: this.#checkouts, records: this.#records }, thread, to);
  }

  async #request(thread: string, id: string, doing: string): Promise<Parameters<GitContext["jobs"]["run"]>[1]> {
    const { info } = await readOnce(this.#context.peer, threadAt(thread));
    return { id, doing, thread, checkout: await this.#checkouts.findRoot(info.cwd) };
  }

  async #lastRewind(thread: string): Promise<{ rewind: Rewind; checkout?: Checkout }> {
    const view = await readOnce(this.#context.peer, threadAt(thread));
    checkResting(view);
    const rewind = this.#records.of(thread).rewinds.at(-1);
    if (!rewind) throw new Refusal("not-found", "The thread has no rewind to undo.");
    // A removed worktree's path may be another thread's by now.
    if (rewind.changes.length > 0 && rewind.root !== (await this.#checkouts.findRoot(view.info.cwd)))
      throw new Refusal("invalid", `That rewind was made in ${rewind.root}, which the thread has left.`);
    return { rewind, checkout: rewind.root === undefined ? undefined : this.#checkouts.at(rewind.root) };
  }

  /** What must be written, unless any file is in conflict. */
  async #writesFor(checkout: Checkout, changes: readonly Change[]): Promise<Change[]> {
    const steps = await checkout.alone(() => planFor(checkout, changes));
    const conflicts = steps.filter(({ effect }) => effect === "conflict").map(({ path }) => path);
    if (conflicts.length > 0)
      throw new Refusal(
        "failed",
        `Nothing was changed, because later changes conflict in ${namesOf(conflicts)}. Undo those, or keep such a file as it is with \`tau rewind --keep\`.`,
      );
    return steps.filter(({ effect }) => effect !== "none");
  }

  async #planFiles(
    checkout: Checkout | undefined,
    changes: readonly Change[],
    { title, thread, since }: { title: string; thread: string; since?: number },
  ): Promise<{ copy?: string; files: number }> {
    if (!checkout) return { files: 0 };
    const writes = await this.#writesFor(checkout, changes);
    const expected = new Map(writes.map(({ path, before }) => [path, before?.oid]));
    const { copy, files } = await this.#context.files.plan({
      title,
      thread,
      root: checkout.root,
      keepsFoldersBefore: since,
      paths: writes.map(({ path }) => path),
      write: (folder) => checkout.objects.writeInto(folder, writes),
      verify(copied) {
        const saved = copied.filter(({ path, before }) => before?.oid !== expected.get(path)).map(({ path }) => path);
        if (saved.length > 0)
          throw new Refusal("busy", `Nothing was changed, because ${namesOf(saved)} has just been saved.`);
      },
    });
    return { copy, files: files.length };
  }

  /**
   * Puts the rewound files' index entries back as they were before the first of the turns. Left staged, the work would
   * go into the next commit although no file has it. Without a record of those entries, only new and deleted files count.
   */
  async #unstaging(
    root: string,
    rewound: readonly Change[],
    atStart: readonly Change[] | undefined,
  ): Promise<Change[]> {
    if (rewound.length === 0) return [];
    const paths = new Set(rewound.map(({ path }) => path));
    const earlier = new Map(atStart?.map((change) => [change.path, change]));
    return (await this.#context.git.at(root).stagedChanges())
      .filter(({ path, before, after }) => paths.has(path) && (atStart !== undefined || !before || !after))
      .map(({ path, before: committed, after: staged }) => ({
        path,
        before: staged,
        after: earlier.has(path) ? earlier.get(path)?.after : committed,
      }))
      .filter(({ before, after }) => !TreeChange.isSameFile(before, after));
  }
}
