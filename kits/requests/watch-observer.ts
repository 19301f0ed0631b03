// One look at a watched request: what has to be fixed, or else what the request waits for.
import { counted, Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import type { KitStatus } from "../common/api.ts";
import { conflictOf, fetched } from "./branch.ts";
import { accessOf, readComments } from "./discussion.ts";
import { type Forge, type Found, isOpen } from "./forge.ts";
import type { Place } from "./place.ts";
import { aboutChecks, aboutComments, aboutConflict } from "./prompts.ts";
import type { Comment } from "./protocol.ts";
import type { Finding } from "./watch-machine.ts";
import { approves, obstacleOf, remembered, verdictsIn } from "./watch-readiness.ts";
import type { StoredRecord, Wake, WatchRecord } from "./watch-record.ts";

const MAX_COMMENTS_PER_PROMPT = 30;
/** How many poll intervals a new commit is given for its checks to appear, once it has one and while it has none. */
const GRACE = { some: 2, none: 8 };

export function endOf({ state, base }: Found, label: string): KitStatus {
  return state === "merged"
    ? { state: "passed", label: `Merged ${label}`, detail: `${label} was merged into ${base}.`, untilNextTurn: true }
    : {
        state: "failed",
        label: `${label} was closed`,
        detail: `${label} was closed without a merge.`,
        untilNextTurn: true,
      };
}

/** An approval's text asks for nothing. */
const asksForWork = ({ body, own, resolved, verdict }: Comment): boolean =>
  body !== "" && !own && !resolved && verdict !== "approved" && verdict !== "dismissed";

/** Keeps one connection to a request's forge, and what it has seen there. */
export class Observer {
  readonly place: Place;
  readonly forge: Forge;
  readonly #context: GitContext;
  /** The project's own checkout, which has the branch's refs even if the thread's worktree is gone. */
  readonly #cwd: string;
  readonly #now: () => number;
  /** Comments of people without write access. They are not stored, so that no stranger can fill the store. */
  readonly #ignored = new Set<string>();
  #head = { commit: "", since: 0 };
  #seen = "";

  constructor(context: GitContext, cwd: string, place: Place, forge: Forge, now: () => number) {
    this.#context = context;
    this.#cwd = cwd;
    this.place = place;
    this.forge = forge;
    this.#now = now;
  }

  async find(number: number): Promise<Found> {
    const found = await this.forge.find(number);
    if (found?.number !== number) throw new Refusal("not-found", `The ${this.place.provider.noun} is gone.`);
    return found;
  }

  async assess(found: Found, label: string, stored: StoredRecord, pollMs: number): Promise<Finding> {
    const record = stored.read();
    if (!isOpen(found)) return { kind: "over", status: endOf(found, label) };
    if (await this.#lags(found, record))
      return { kind: "waiting", note: { label: `${label} waits for checks` }, isNews: false };
    const { discussion } = this.forge;
    const comments = discussion ? await readComments(discussion, found.number) : [];
    const handled = new Set(record.handled);
    const earlier = remembered(record.earlier, found, comments);
    if (JSON.stringify(earlier) !== JSON.stringify(record.earlier)) await stored.update({ earlier });
    const conflict =
      found.conflicts === false ? undefined : await conflictOf(this.#context, this.#cwd, this.place, found);
    const { feedback, verdicts, unverified } = await this.#byAccess(comments, handled);
    const wake = await this.#wakeFor(found, label, { feedback, verdicts }, handled, conflict);
    if (wake) return { kind: "problem", wake };

    const seen = JSON.stringify([found, comments.length]);
    const isNews = seen !== this.#seen;
    this.#seen = seen;
    const approvals = verdicts.filter((one) => approves(one, found));
    const age = this.#now() - this.#head.since;
    const isFresh = age < pollMs * GRACE[found.checks.length > 0 ? "some" : "none"];
    const mayLackChecks = found.checks.length === 0 && !isFresh;
    const note = obstacleOf({
      label,
      found,
      verdicts,
      conflicts: Boolean(conflict?.files.length),
      unanswered: record.commentedOn === found.head && approvals.every(({ id }) => handled.has(id)),
      unverified,
      isFresh,
      isOverdue: age >= pollMs * GRACE.none,
      ...earlier,
      hadChecks: earlier.hadChecks || (mayLackChecks && Boolean(await this.forge.hasChecks?.(found.base))),
    });
    if (note) return { kind: "waiting", note, isNews };
    const ready =
      approvals.length > 0
        ? {
            label: `${label} is approved`,
            detail: `${label} is approved and ready to merge.`,
            reason: "review" as const,
          }
        : { label: `Watching ${label}` };
    return { kind: found.obstacle === "behind" ? "behind" : "ready", head: found.head, note: ready, isNews };
  }

  /** After a push, the forge may still show the commit before it, and that commit's checks. */
  async #lags({ head }: Found, { pushed }: WatchRecord): Promise<boolean> {
    // Bitbucket shortens a commit's id.
    if (head === "" || !pushed?.startsWith(head)) {
      const { remotes, branch } = this.place;
      const { commit } = await fetched(this.#context, this.#cwd, remotes.from, branch);
      if (head === "" || !commit.startsWith(head)) return true;
    }
    if (head !== this.#head.commit) this.#head = { commit: head, since: this.#now() };
    return false;
  }

  /** Sorts the new comments and the verdicts by whether their authors have write access. */
  async #byAccess(
    comments: readonly Comment[],
    handled: ReadonlySet<string>,
  ): Promise<Record<"feedback" | "verdicts" | "unverified", Comment[]>> {
    const { discussion } = this.forge;
    const unseen = comments.filter((one) => asksForWork(one) && !handled.has(one.id) && !this.#ignored.has(one.id));
    const verdicts = verdictsIn(comments);
    const all = [...unseen, ...verdicts];
    const access = discussion && (await accessOf(discussion, all));
    const whose = (canWrite: boolean | undefined) => (one: Comment) => access?.get(one.author) === canWrite;
    for (const { id } of unseen.filter(whose(false))) this.#ignored.add(id);
    return {
      feedback: unseen.filter(whose(true)).slice(0, MAX_COMMENTS_PER_PROMPT),
      verdicts: verdicts.filter(whose(true)),
      unverified: all.filter(whose(undefined)),
    };
  }

  /** All that is new goes into one prompt. */
  async #wakeFor(
    { head, base, checks }: Found,
    label: string,
    { feedback: comments, verdicts }: Record<"feedback" | "verdicts", readonly Comment[]>,
    handled: ReadonlySet<string>,
    conflict: { source: string; files: string[] } | undefined,
  ): Promise<Wake | undefined> {
    const idOf = (what: string): string => `${head} ${what}`;
    const failed = checks.filter(({ state, name }) => state === "failed" && !handled.has(idOf(`check ${name}`)));
    const parts: Omit<Wake, "commentedOn">[] = [];
    if (conflict?.files.length && !handled.has(idOf("conflict")))
      parts.push({
        cause: `${label} has a conflict`,
        message: `Resolve the conflict with ${base}`,
        text: aboutConflict(conflict.source, conflict.files),
        about: [idOf("conflict")],
      });
    if (failed.length > 0)
      parts.push({
        cause: `${label} has ${counted(failed.length, "failed check")}`,
        message: "Fix the failed checks",
        text: await aboutChecks(this.forge, failed),
        about: failed.map(({ name }) => idOf(`check ${name}`)),
      });
    if (comments.length > 0)
      parts.push({
        cause: `${label} has ${counted(comments.length, "new comment")}`,
        message: "Address review comments",
        text: aboutComments(comments),
        // An approval that is not among these is a later one.
        about: [...comments, ...verdicts.filter(({ verdict }) => verdict === "approved")].map(({ id }) => id),
      });
    const [first] = parts;
    if (!first) return undefined;
    return {
      cause: parts.map(({ cause }) => cause).join(", "),
      message: first.message,
      text: parts.map(({ cause, text }) => `The ${this.place.provider.noun} ${cause}.\n\n${text}`).join("\n\n"),
      about: parts.flatMap(({ about }) => about),
      commentedOn: comments.length > 0 ? head : undefined,
    };
  }
}
