import { readOnce, Refusal, threadAt } from "tau/kit";
import { Git, services } from "tau/kit/host";
import { toPromise } from "xstate";
import type { KitHost } from "../common/host-api.ts";
import { raceOfThread } from "../race/protocol.ts";
import { costOf } from "../triggers/host-api.ts";
import { runCheck } from "./check.ts";
import { isAtRest } from "./follow-turn.ts";
import { type Checker, type GoalDependencies, RunningGoal } from "./goal.ts";
import { type Goal, type GoalOptions, isOver, STATUS } from "./protocol.ts";
import { defaultCheck, limitsIn } from "./settings.ts";
import { Snapshots } from "./snapshots.ts";
import { GoalStore, type StoredGoal } from "./stored.ts";

export interface NewGoal extends GoalOptions, Pick<Goal, "id" | "thread"> {
  readonly cwd: string;
  readonly addedFolders?: readonly string[];
  readonly isDefault?: boolean;
  /** The prompt whose turn is the first round. */
  readonly prompt?: string;
  readonly device?: string;
  /** The thread is at rest, so the goal begins with a check. */
  readonly checksFirst?: boolean;
}

export function checkerFor(host: KitHost): Checker {
  const git = new Git(() => host.peer.ask(services, "environment", {}));
  const snapshots = new Snapshots(git, host.logged("A goal could not tell which files have changed"));
  return { snapshots, runCheck: (run) => runCheck(host, run) };
}

/** The goals of all threads. A thread has at most one that is not over. */
export class Goals {
  readonly #deps: GoalDependencies;
  readonly #running = new Map<string, RunningGoal>();

  constructor(deps: GoalDependencies) {
    this.#deps = deps;
    deps.host.signal.addEventListener("abort", () => this.#running.forEach(({ actor }) => actor.stop()));
  }

  /** Takes up the goals that the last host left in those threads. */
  static async open(deps: Omit<GoalDependencies, "store">, open: readonly string[]): Promise<Goals> {
    const { host } = deps;
    const store = new GoalStore(host, open);
    const goals = new Goals({ ...deps, store });
    for (const thread of open) {
      const stored = await store.read(thread);
      if (!stored) await store.remove(thread).catch(host.logged("A goal could not be removed"));
      else if (isOver(stored.shown)) store.changed(stored);
      else goals.#run(stored);
    }
    return goals;
  }

  /** Returns whether the turn belongs to a goal. */
  async turnBegan(thread: string, prompt: string): Promise<boolean> {
    const { host, store } = this.#deps;
    const goal = this.#running.get(thread);
    const isLeaving = goal?.stored.shown.stage === "stopping" && goal.prompt !== prompt;
    if (isLeaving) await toPromise(goal.actor);
    else goal?.actor.send({ type: "turn-began" });
    await Promise.allSettled([store.saved(thread)]);
    if (goal && !isLeaving) return true;
    // The status of a goal that has only just ended may have been stored after this turn's start.
    await host.peer.ask(services, "set-status", { thread, name: STATUS });
    return false;
  }

  stop(thread: string): void {
    this.#running.get(thread)?.actor.send({ type: "stop" });
  }

  stopThoseOf(device: string): void {
    for (const { stored, actor } of this.#running.values()) if (stored.device === device) actor.send({ type: "stop" });
  }

  /** Replaces the thread's goal, and resolves once the new one is stored. The same id again changes nothing. */
  async set({ id, thread, check, rounds, cwd, addedFolders = [], ...how }: NewGoal): Promise<void> {
    const { host, store, snapshots } = this.#deps;
    const earlier = this.#running.get(thread)?.stored ?? (await store.read(thread));
    const { isDefault = false, prompt, device, checksFirst } = how;
    if (earlier?.shown.id === id) return;
    // After a crash, the turn of the same prompt can begin again.
    const isGoingOn = this.#running.has(thread) && earlier?.shown.stage !== "stopping";
    if (prompt !== undefined && earlier?.prompt === prompt && isGoingOn) {
      await this.turnBegan(thread, prompt);
      return;
    }
    const [limits, costAtStart, seen] = await Promise.all([
      limitsIn(host.peer, cwd, rounds),
      costOf(host.peer, thread),
      snapshots.take([cwd, ...addedFolders]),
    ]);
    // Trying again must not hide that the agent changed the tests in the first try.
    const retried = earlier?.shown.check === check && earlier.shown.stage !== "passed" ? earlier : undefined;
    const inherited = retried?.shown.changedTests.length ? retried : undefined;
    const start = checksFirst ? ({ stage: "checking", round: 0 } as const) : ({ stage: "working", round: 1 } as const);
    const changedTests = inherited?.shown.changedTests ?? [];
    const shown = { id, thread, check, isDefault, limits, ...start, results: [], changedTests };
    const counts = { resumes: 0, minutes: 0, costAtStart };
    this.#replace(thread);
    this.#run({
      shown,
      cwd,
      addedFolders: [...addedFolders],
      prompt,
      device,
      ...counts,
      seen,
      baseline: inherited?.baseline ?? seen,
    });
    // The store tries again after a failure, and the goal runs meanwhile.
    await Promise.allSettled([store.saved(thread)]);
  }

  /** Sets a goal for an existing thread. Without a check, it repeats the last goal, or else uses the default. */
  async start(
    id: string,
    { thread, ...given }: Partial<GoalOptions> & { thread: string },
    device?: string,
  ): Promise<void> {
    const { host, store } = this.#deps;
    const view = await readOnce(host.peer, threadAt(thread));
    const { cwd, addedFolders, subAgent } = view.info;
    if (subAgent) throw new Refusal("invalid", "This sub-agent takes no prompts, so it cannot have a goal.");
    const last = given.check === undefined ? (await store.read(thread))?.shown : undefined;
    // "Try again" was pressed twice, or in two tabs.
    if (last && given.rounds === undefined && this.#running.has(thread)) return;
    const check = (given.check ?? last?.check ?? (await defaultCheck(host.peer, cwd)))?.trim();
    if (!check) throw new Refusal("invalid", "A goal needs a check, which is a shell command such as `npm test`.");
    const rounds = given.rounds ?? last?.limits.rounds;
    await this.set({ id, thread, check, rounds, cwd, addedFolders, device, checksFirst: isAtRest(view) });
  }

  /** Applies the project's default check to a turn, unless that is a sub-agent's, a `!` command, or only reads or plans. */
  async setDefault(goal: NewGoal): Promise<void> {
    const { peer } = this.#deps.host;
    // A race checks its entrants itself.
    if (raceOfThread(goal.thread)) return;
    const { info, queue } = await readOnce(peer, threadAt(goal.thread));
    const queued = queue.find(({ id }) => id === goal.prompt);
    if (queued?.shell || info.parent || info.access === "read-only" || (queued?.mode ?? info.mode) === "plan") return;
    await this.set({ ...goal, isDefault: true });
  }

  async dismiss(thread: string): Promise<void> {
    if (this.#running.has(thread)) throw new Refusal("busy", "The goal is not over. Stop it first.");
    await this.#deps.store.saved(thread);
    await this.#deps.host.peer.ask(services, "set-status", { thread, name: STATUS });
  }

  async forget(thread: string): Promise<void> {
    this.#running.get(thread)?.actor.stop();
    this.#running.delete(thread);
    await this.#deps.store.remove(thread);
  }

  async current(thread: string): Promise<Goal | null> {
    return (this.#running.get(thread)?.stored ?? (await this.#deps.store.read(thread)))?.shown ?? null;
  }

  #replace(thread: string): void {
    const replaced = this.#running.get(thread);
    replaced?.actor.stop();
    replaced?.withdrawPrompt().catch(this.#deps.host.logged("The prompt of a replaced goal could not be taken back"));
  }

  #run(stored: StoredGoal): void {
    const { host } = this.#deps;
    const { thread } = stored.shown;
    const goal = new RunningGoal(this.#deps, stored);
    this.#running.set(thread, goal);
    goal.actor.subscribe({
      complete: () => this.#running.get(thread) === goal && this.#running.delete(thread),
      error: host.logged("A goal has crashed"),
    });
    host.inspect(thread, goal.actor);
    goal.actor.start();
  }
}
