// The worktrees in which checks run. Each is stored before it is made, so that the next host removes it after a crash.
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { messageOf } from "tau/kit";
import { GitContext } from "tau/kit/git";
import * as z from "zod/mini";
import type { JobKind, KitHost } from "../common/host-api.ts";
import { runCheck } from "../goals/host-api.ts";
import { hasSetupScript, Setups, tearDown, teardownScriptOf } from "../workspace/host-api.ts";
import { copyDependencies } from "./dependencies.ts";
import type { Part } from "./protocol.ts";
import { SCRATCHES, type StoredScratch, storedScratch } from "./records.ts";

const scratchPlan = z.object({ worktree: GitContext.newWorktree });
type ScratchJob = JobKind<z.infer<typeof scratchPlan>>;

export interface Trial {
  readonly part: Part;
  readonly thread: string;
  readonly commit: string;
  readonly command: string;
}

export interface Verdict {
  readonly failed?: "setup" | "check";
  readonly output: string;
}

export class Scratches {
  readonly addJob: ScratchJob;
  readonly removeJob: ScratchJob;
  readonly #host: KitHost;
  readonly #context: GitContext;

  constructor(host: KitHost, context: GitContext) {
    this.#host = host;
    this.#context = context;
    const step = context.worktrees.addStep({ runsHooks: false, empty: true });
    this.addJob = { name: "add-scratch", plan: scratchPlan, steps: [step] };
    this.removeJob = {
      name: "remove-scratch",
      plan: scratchPlan,
      steps: [
        {
          async run({ worktree }, { resumed, startedAt }) {
            const repository = context.git.at(worktree.repository);
            const isThere = existsSync(repository.root);
            if (resumed && isThere) await repository.removeStaleLocks(startedAt);
            // A check may have committed. None of its files is worth a saved copy, which `resumed` would make.
            const commit = (isThere && (await repository.commitAt(`refs/heads/${worktree.branch}`))) || worktree.commit;
            await step.undo?.({ worktree: { ...worktree, commit } }, { resumed: false, startedAt });
          },
        },
      ],
    };
  }

  /** Runs a check on a commit, in a worktree that is set up as a thread's would be. */
  async check(trial: Trial, signal: AbortSignal): Promise<Verdict> {
    const { part, thread, command } = trial;
    const key = `landing-${crypto.randomUUID().slice(0, 8)}`;
    try {
      const { cwd, worktree } = await this.#add(key, trial);
      const failure = await this.#setUp({ cwd, worktree, thread }, part, signal);
      signal.throwIfAborted();
      if (failure !== undefined) return { failed: "setup", output: failure };
      const { passed, output, problem = "" } = await runCheck(this.#host, { cwd, command, thread, signal });
      return { failed: passed ? undefined : "check", output: `${output.trimEnd()}\n${problem}`.trim() };
    } finally {
      await this.#remove(key);
    }
  }

  /** Gives the function that removes those that an earlier host has left. Call it before any check begins. */
  async leftOver(): Promise<() => Promise<unknown>> {
    const keys = [...(await this.#host.store.readAll(SCRATCHES, storedScratch)).keys()];
    return () => Promise.all(keys.map((key) => this.#remove(key)));
  }

  async areGone(): Promise<boolean> {
    return (await this.#host.store.readAll(SCRATCHES, storedScratch)).size === 0;
  }

  #add(key: string, { part, thread, commit }: Trial): Promise<StoredScratch> {
    const { jobs, worktrees } = this.#context;
    const request = { id: key, doing: "making a scratch worktree", lock: worktrees.lockOf(part.project) };
    return jobs.run(this.addJob, request, async () => {
      const worktree = await worktrees.plan(part.project, key, commit);
      const scratch = { worktree, thread, cwd: join(worktree.path, relative(part.root, part.cwd)) };
      await this.#host.store.write(SCRATCHES + key, scratch);
      return { plan: { worktree }, answer: scratch };
    });
  }

  /** Gives the output of a set-up that has failed. */
  async #setUp({ cwd, worktree, thread }: StoredScratch, part: Part, signal: AbortSignal): Promise<string | undefined> {
    const { git, peer } = this.#context;
    const { root, project } = part;
    const origin = { thread, checkout: existsSync(root) ? root : project };
    const setups = new Setups(this.#context, { changed() {}, checkedOut() {} }, origin);
    const stop = (): void => setups.stop(cwd);
    await mkdir(cwd, { recursive: true });
    signal.throwIfAborted();
    signal.addEventListener("abort", stop);
    try {
      await setups.prepare(cwd);
    } catch (error) {
      const { output = "", problem = messageOf(error) } = setups.shown[cwd] ?? {};
      return `${output}\n${problem}`.trim();
    } finally {
      signal.removeEventListener("abort", stop);
    }
    if (!(await hasSetupScript(peer, cwd)))
      await copyDependencies(git, { root, project, scratch: worktree.path }, signal);
    return undefined;
  }

  /** One that cannot be removed stays stored, and the next host tries again. */
  async #remove(key: string): Promise<void> {
    const { store, logged, signal } = this.#host;
    const { jobs, worktrees } = this.#context;
    if (signal.aborted) return;
    try {
      const scratch = await store.read(SCRATCHES + key, storedScratch);
      if (!scratch) return;
      await this.#tearDown(scratch).catch(logged("The teardown script failed in a scratch worktree"));
      const { worktree } = scratch;
      const request = {
        id: `remove ${key}`,
        doing: "removing a scratch worktree",
        lock: worktrees.lockOf(worktree.repository),
      };
      await jobs.run(this.removeJob, request, async () => ({ plan: { worktree }, answer: undefined }));
      await store.write(SCRATCHES + key, undefined);
    } catch (error) {
      if (!signal.aborted) logged("A scratch worktree could not be removed")(error);
    }
  }

  async #tearDown({ worktree, cwd, thread }: StoredScratch): Promise<void> {
    const script = await teardownScriptOf(this.#context, cwd);
    if (script !== undefined) await tearDown(this.#context, worktree.path, { cwd, script, thread });
  }
}
