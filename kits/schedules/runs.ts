// What a run does to threads and worktrees.
import { readOnce, Refusal, settledOf, Statechart, threadAt, threads } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { Folder, services } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import { giveUp, limitTurn } from "../goals/host-api.ts";
import { fire } from "../triggers/host-api.ts";
import { tearDown, teardownScriptOf } from "../workspace/host-api.ts";
import { inWorktree, type OwnFolder, workspace } from "../workspace/protocol.ts";
import type { Ending } from "./machine.ts";
import { KIT, type Run, type Schedule, STATUS } from "./protocol.ts";
import type { RunEffects } from "./scheduler.ts";
import { describeLateness, timeIn } from "./words.ts";

const threadOf = (run: Run): string => Statechart.required(run.threadId);
const triggerOf = (thread: string): string => `schedule/${thread}`;

function causeOf({ name, timing: { timeZone } }: Schedule, run: Run): string {
  if (run.askedBy !== undefined) return `The schedule “${name}” was run by hand`;
  const lateness = describeLateness(run);
  const due = `was due at ${timeIn(timeZone, run.dueAt)} (${timeZone})`;
  return `The schedule “${name}” ${lateness ? `${lateness}. It ${due}` : due}`;
}

export class Runs implements RunEffects {
  readonly #host: KitHost;
  readonly #context: GitContext;

  constructor(host: KitHost, context: GitContext) {
    this.#host = host;
    this.#context = context;
  }

  async startThread(schedule: Schedule, run: Run): Promise<void> {
    const { peer } = this.#host;
    const thread = threadOf(run);
    const cause = causeOf(schedule, run);
    if ((await peer.ask(threads, "rows", { ids: [thread] })).length === 0) {
      const { cwd, addedFolders, runtime } = schedule.start;
      const title = `${schedule.name} ${timeIn(schedule.timing.timeZone, run.dueAt)}`;
      const start = { cwd, addedFolders, runtime, title, ownFolder: await this.#ownFolderOf(schedule) };
      const content = { ...schedule.content, unattended: true, background: true };
      await fire(this.#host, { id: triggerOf(thread), thread, cause, content, start });
    }
    const status = { state: "watching", label: run.late ? "Started late" : "Scheduled", detail: `${cause}.` } as const;
    await peer.ask(services, "set-status", { thread, name: STATUS, status }).catch(Refusal.ignore("not-found"));
  }

  async awaitEnd(run: Run, signal: AbortSignal): Promise<Ending> {
    const thread = threadOf(run);
    const stopLooking = limitTurn(this.#host, { thread, trigger: triggerOf(thread) });
    const ending = await this.#untilOver(thread, signal).finally(stopLooking).catch(Refusal.ignore("not-found"));
    return ending ?? { state: "failed", reason: "Its thread was deleted." };
  }

  async #untilOver(thread: string, signal: AbortSignal): Promise<Ending> {
    const { peer } = this.#host;
    for (;;) {
      const { succeeded, reason } = await peer.ask(threadAt(thread), "await-settled", {}, undefined, signal);
      if (succeeded) return { state: "succeeded" };
      const { info } = await readOnce(peer, threadAt(thread));
      // It has gone on in the meantime.
      if (!settledOf(info)) continue;
      // A prompt that waits for other threads would still start once they succeed, perhaps beside the next run.
      if (info.blocked) await giveUp(peer, thread, "Could not start", reason ?? "It was blocked.");
      return { state: "failed", reason };
    }
  }

  /** Returns whether the run had worktrees, and all of them are gone. */
  async removeUnchanged({ start }: Schedule, run: Run): Promise<boolean> {
    const [row] = await this.#host.peer.ask(threads, "rows", { ids: [threadOf(run)] });
    if (!row || !start.worktree) return false;
    const given = [start.cwd, ...(start.addedFolders ?? [])];
    const folders = [row.cwd, ...(row.addedFolders ?? [])].filter(
      (folder) => Folder.projectOf(folder) !== folder && !given.includes(folder),
    );
    // If one is removed, the thread moves to that repository's own checkout. So either all go, or none.
    const unchanged = await Promise.all(folders.map((folder) => this.#unchangedWorktreeAt(folder)));
    if (folders.length === 0 || !unchanged.every((worktree) => worktree !== undefined)) return false;
    for (const { root, cwd, head, tree } of unchanged) {
      const script = await teardownScriptOf(this.#context, cwd);
      const runScript = script === undefined ? undefined : () => tearDown(this.#context, root, { cwd, script });
      const seen = { thread: row.id, trees: [tree], at: Date.now(), base: head };
      if (!(await this.#context.remover.cleanUp(root, seen, runScript))) return false;
    }
    return true;
  }

  async report(schedule: Schedule, run: Run): Promise<void> {
    if (run.state === "not-started") return this.#reportNotStarted(schedule, run);
    const detail = "The run changed nothing, so its worktree was removed.";
    const status = { state: "passed", label: "No changes", detail, untilNextTurn: true } as const;
    await this.#host.peer
      .ask(services, "set-status", { thread: threadOf(run), name: STATUS, ...(run.worktreeRemoved && { status }) })
      .catch(Refusal.ignore("not-found"));
  }

  /** The inbox lists threads, so the failure gets one, whose prompt never runs. The same failure again gets none. */
  async #reportNotStarted({ name, start, runs }: Schedule, run: Run): Promise<void> {
    const { peer } = this.#host;
    const isKnown = runs[1]?.state === "not-started" && runs[1].reason === run.reason;
    if (isKnown || run.askedBy !== undefined) return;
    const thread = threadOf(run);
    const cwd =
      (await peer.ask(services, "resolve-folder", { path: start.cwd }).catch(Refusal.ignore("not-found", "invalid"))) ??
      (await peer.ask(services, "folders", {})).home;
    const title = `The schedule “${name}” could not start`;
    const prompt = `not-started/${thread}`;
    const content = { text: title, access: "read-only", blocked: { kit: KIT } } as const;
    await peer.ask(threads, "start", { id: thread, cwd, title, ...content }, prompt);
    const status = { state: "failed", reason: "failed", label: "Could not start", detail: run.reason } as const;
    await peer.ask(services, "set-status", { thread, name: STATUS, status: { ...status, untilNextTurn: true } });
    await peer.ask(threads, "recall", { thread, prompt, withdraw: true });
  }

  async #ownFolderOf({ start: { cwd, worktree, base } }: Schedule): Promise<OwnFolder | undefined> {
    const checkout = worktree ? await this.#host.peer.ask(workspace, "checkout", { cwd }) : undefined;
    return checkout?.head === undefined ? undefined : inWorktree(base);
  }

  async #unchangedWorktreeAt(cwd: string): Promise<Record<"root" | "cwd" | "head" | "tree", string> | undefined> {
    const { git } = this.#context;
    const root = await git.rootOf(cwd);
    const repository = git.at(root);
    const [head, base] = await Promise.all([repository.head(), repository.base()]);
    if (!base || (await repository.run(["rev-list", "-1", head, "--not", base.commit, "--"])).line) return undefined;
    // The base may have its commits by now, as after a request that was merged.
    const visited = (await repository.run(["rev-list", "--walk-reflogs", "HEAD", "--"])).text.match(/\w+/g) ?? [];
    if (visited.some((commit) => commit !== head)) return undefined;
    const tree = (await repository.run(["rev-parse", `${head}^{tree}`])).line;
    return (await repository.withSnapshot((now) => now === tree)) ? { root, cwd, head, tree } : undefined;
  }
}
