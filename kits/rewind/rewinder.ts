import { counted, readOnce, Refusal, threadAt, Transcript } from "tau/kit";
import { type GitContext, TreeChange } from "tau/kit/git";
import type { ThreadInfo } from "../common/api.ts";
import { type JobKind, namesOf } from "../common/host-api.ts";
import type { Checkouts } from "./checkouts.ts";
import { shownPath } from "./flags.ts";
import { type JobPlan, opensTurn, rewindJobs } from "./job.ts";
import type { Change } from "./objects.ts";
import { planFor, type Step } from "./plan.ts";
import type { PreviewedFile, RewindPreview } from "./protocol.ts";
import { type Records, repositoriesOf, type RepositoryRewind, type Rewind, withRepositories } from "./records.ts";
import { checkResting, type Span, spanOf } from "./span.ts";

/** The changes to take back in one of the thread's repositories. */
type Selection = Pick<RepositoryRewind, "root" | "added" | "changes">;

/** A mistyped name would take back the very file that was to be kept. */
function checkNames(names: readonly string[], all: readonly Selection[]): void {
  const known = new Set(all.flatMap((one) => one.changes.map(({ path }) => shownPath(one, path))));
  const unknown = new Set(names).difference(known);
  if (unknown.size > 0)
    throw new Refusal(
      "invalid",
      `These files are not part of the rewind: ${namesOf([...unknown])}. Use the paths that the preview shows.`,
    );
}

const withoutChanges = (rewind: Omit<Rewind, "changes">, all: readonly RepositoryRewind[]): Rewind =>
  withRepositories(
    rewind,
    all.map((one) => ({ ...one, changes: [] })),
  );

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
    const { entry, title, turns, stamp, notes, repositories } = await this.#span(thread, to);
    const files = repositories.map(async (repository) =>
      (await this.#stepsFor(repository)).map(({ path, effect }): PreviewedFile => {
        const [file, flag] = [{ path: shownPath(repository, path), effect }, repository.flags.get(path)];
        return flag ? { ...file, flag } : { ...file, basis: repository.inferred.has(path) ? "inferred" : "certain" };
      }),
    );
    return { entry, title, turns, stamp, notes, files: (await Promise.all(files)).flat() };
  }

  async previewUndo(thread: string): Promise<{ files: PreviewedFile[]; conversation: boolean }> {
    const rewind = await this.#lastRewind(thread);
    const files = repositoriesOf(rewind).map(async (repository) =>
      (await this.#stepsFor(repository)).map(({ path, effect }) => ({ path: shownPath(repository, path), effect })),
    );
    return { files: (await Promise.all(files)).flat(), conversation: rewind.position !== undefined };
  }

  async rewind(
    thread: string,
    { entry, stamp, include, keep }: { entry: string; stamp: string; include: string[]; keep: string[] },
    id: string,
  ): Promise<{ files: number; text: string }> {
    const { jobs, peer } = this.#context;
    return jobs.run(this.jobs.rewind, await this.#request(thread, id, "rewinding this thread"), async () => {
      const span = await this.#span(thread, { entry });
      if (span.stamp !== stamp)
        throw new Refusal("busy", "The thread has continued since that preview. Review it again.");
      checkNames([...include, ...keep], span.repositories);
      const [included, kept] = [new Set(include), new Set(keep)];
      const chosen = span.repositories.map(async ({ root, added, flags, taken, changes: all }) => {
        const changes = all.filter(({ path }) => {
          const name = shownPath({ root, added }, path);
          return !kept.has(name) && (included.has(name) || !flags.has(path));
        });
        const oldest = taken.at(-1);
        return {
          root,
          added,
          changes,
          since: oldest?.at,
          staged: await this.#unstaging(root, changes, oldest?.staged),
        };
      });
      const selections = await Promise.all(chosen);
      // Refused before the runtime is closed, which would end what the agent has left running.
      await this.#writesFor(selections);
      const position = await peer.ask(threadAt(thread), "position", { entry });
      const title = `Rewound ${counted(span.turns, "turn")}`;
      const { repositories, files } = await this.#planFiles(selections, { title, thread });
      const turns = span.repositories.flatMap(({ taken }) => taken.map(({ at }) => at));
      const rewind = withoutChanges({ at: Date.now(), turns, entry, position }, selections);
      return {
        plan: { thread, repositories, rewind, lastPrompts: span.lastPrompts },
        answer: { files, text: span.text },
      };
    });
  }

  async undo(thread: string, keep: readonly string[], id: string): Promise<{ files: number; conversation: boolean }> {
    const { jobs, peer } = this.#context;
    return jobs.run(this.jobs.undo, await this.#request(thread, id, "undoing this thread's rewind"), async () => {
      const rewind = await this.#lastRewind(thread);
      const all = repositoriesOf(rewind);
      checkNames(keep, all);
      const kept = new Set(keep);
      const selections = all.map((one) => {
        const isChosen = ({ path }: Change): boolean => !kept.has(shownPath(one, path));
        const staged = (one.staged ?? []).filter(isChosen).map(TreeChange.reversed);
        return { ...one, changes: one.changes.filter(isChosen), staged, since: rewind.at };
      });
      const { repositories, files } = await this.#planFiles(selections, { title: "Undid a rewind", thread });
      const rewound = (await Transcript.readWhole(peer, thread)).items.findLast(opensTurn)?.entry;
      const plan = { thread, repositories, rewind: withoutChanges(rewind, all), lastPrompts: { rewound } };
      return { plan, answer: { files, conversation: rewind.position !== undefined } };
    });
  }

  #span(thread: string, to: { entry?: string; turns?: number }): Promise<Span> {
    return spanOf({ peer: this.#context.peer, checkouts: this.#checkouts, records: this.#records }, thread, to);
  }

  async #request(thread: string, id: string, doing: string): Promise<Parameters<GitContext["jobs"]["run"]>[1]> {
    const { info } = await readOnce(this.#context.peer, threadAt(thread));
    const [checkout, ...otherCheckouts] = await this.#rootsOf(info);
    return { id, doing, thread, checkout, otherCheckouts };
  }

  async #rootsOf(info: ThreadInfo): Promise<string[]> {
    return (await this.#checkouts.placesOf(info)).flatMap(({ root }) => root ?? []);
  }

  async #lastRewind(thread: string): Promise<Rewind> {
    const view = await readOnce(this.#context.peer, threadAt(thread));
    checkResting(view);
    const rewind = this.#records.of(thread).rewinds.at(-1);
    if (!rewind) throw new Refusal("not-found", "The thread has no rewind to undo.");
    // A removed worktree's path may be another thread's by now.
    const roots = await this.#rootsOf(view.info);
    const left = repositoriesOf(rewind).find(({ root, changes }) => changes.length > 0 && !roots.includes(root));
    if (left) throw new Refusal("invalid", `That rewind was made in ${left.root}, which the thread has left.`);
    return rewind;
  }

  #stepsFor({ root, changes }: Selection): Promise<Step[]> {
    const checkout = this.#checkouts.at(root);
    return checkout.alone(() => planFor(checkout, changes));
  }

  /** What must be written in each repository, unless a file is in conflict in any of them. */
  async #writesFor<One extends Selection>(all: readonly One[]): Promise<(One & { writes: Step[] })[]> {
    const planned = await Promise.all(
      all.map(async (one) => ({
        ...one,
        writes: (await this.#stepsFor(one)).filter(({ effect }) => effect !== "none"),
      })),
    );
    const conflicts = planned.flatMap((one) =>
      one.writes.filter(({ effect }) => effect === "conflict").map(({ path }) => shownPath(one, path)),
    );
    if (conflicts.length > 0)
      throw new Refusal(
        "failed",
        `Nothing was changed, because later changes conflict in ${namesOf(conflicts)}. Undo those, or keep such a file as it is with \`tau rewind --keep\`.`,
      );
    return planned;
  }

  async #planFiles(
    all: readonly (Selection & { staged: Change[]; since?: number })[],
    details: { title: string; thread: string },
  ): Promise<{ repositories: JobPlan["repositories"]; files: number }> {
    const repositories: JobPlan["repositories"] = [];
    let count = 0;
    try {
      for (const { root, added, writes, staged, since } of await this.#writesFor(all)) {
        const expected = new Map(writes.map(({ path, before }) => [path, before?.oid]));
        const { copy, files } = await this.#context.files.plan({
          ...details,
          root,
          keepsFoldersBefore: since,
          paths: writes.map(({ path }) => path),
          write: (folder) => this.#checkouts.at(root).objects.writeInto(folder, writes),
          verify(copied) {
            const saved = copied
              .filter(({ path, before }) => before?.oid !== expected.get(path))
              .map(({ path }) => shownPath({ root, added }, path));
            if (saved.length > 0)
              throw new Refusal("busy", `Nothing was changed, because ${namesOf(saved)} has just been saved.`);
          },
        });
        repositories.push({ root, copy, staged });
        count += files.length;
      }
    } catch (error) {
      for (const { copy } of repositories) if (copy !== undefined) await this.#context.copies.remove(copy);
      throw error;
    }
    return { repositories, files: count };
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
