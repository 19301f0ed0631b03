import { stripVTControlCharacters } from "node:util";
import { createActorWith, type Peer, Refusal } from "tau/kit";
import { type Git, isWithin, projectOf, runScript, services } from "tau/kit/host";
import { type Actor, waitFor } from "xstate";
import { runDeferredHook } from "./checkout-hook.ts";
import { worktreeSetupMachine } from "./machine.ts";
import type { Setup } from "./protocol.ts";
import { settingIn } from "./settings.ts";
import { copyIgnored } from "./setup-steps.ts";

const KEPT_OUTPUT_LENGTH = 8000;

interface Run {
  readonly actor: Actor<typeof worktreeSetupMachine>;
  output: string;
}

/** The set-up of each new worktree, by its thread's folder. Settings are read at each run, so a fix applies at once. */
export class Setups {
  readonly #runs = new Map<string, Run>();
  readonly #peer: Peer;
  readonly #git: Git;
  readonly #changed: () => void;

  constructor(peer: Peer, git: Git, changed: () => void) {
    this.#peer = peer;
    this.#git = git;
    this.#changed = changed;
  }

  get shown(): Record<string, Setup> {
    const entries = [...this.#runs].map(([cwd, { actor, output }]): [string, Setup] => {
      const snapshot = actor.getSnapshot();
      const { problem } = snapshot.context;
      if (snapshot.matches("ready")) return [cwd, { state: "ready", output: "" }];
      const state = snapshot.matches("preparing") ? "preparing" : "unprepared";
      return [cwd, { state, problem, output: stripVTControlCharacters(output) }];
    });
    return Object.fromEntries(entries);
  }

  /** Refuses a wrong setting, before there is a worktree. */
  async areWanted(cwd: string): Promise<boolean> {
    const settings = await this.#settings(cwd);
    return settingIn(settings, "copy").length + settingIn(settings, "setup").length > 0;
  }

  async prepare(cwd: string): Promise<void> {
    const run = this.#runAt(cwd);
    run.actor.send({ type: "run" });
    const ended = await waitFor(run.actor, (snapshot) => !snapshot.matches("preparing"));
    if (ended.matches("ready")) return;
    const lastLine = stripVTControlCharacters(run.output)
      .trim()
      .split(/[\r\n]/)
      .at(-1)
      ?.slice(-300);
    throw new Refusal("failed", `${ended.context.problem}${lastLine ? ` Its last line was: ${lastLine}` : ""}`);
  }

  stop(cwd: string): void {
    this.#runs.get(cwd)?.actor.send({ type: "stop" });
  }

  skip(cwd: string): void {
    this.#runAt(cwd).actor.send({ type: "skip" });
  }

  /** Forgets the set-ups in one worktree, or all of them. */
  forget(worktree?: string): void {
    for (const [cwd, { actor }] of this.#runs) {
      if (worktree !== undefined && !isWithin(cwd, worktree)) continue;
      actor.send({ type: "stop" });
      this.#runs.delete(cwd);
    }
  }

  #settings(cwd: string): Promise<Record<string, unknown>> {
    return this.#peer.ask(services, "settings", { cwd });
  }

  #runAt(cwd: string): Run {
    const known = this.#runs.get(cwd);
    if (known) return known;
    const project = projectOf(cwd);
    if (project === cwd) throw new Refusal("invalid", `${cwd} is not in one of Tau's worktrees.`);
    const said = (text: string): void => {
      run.output = (run.output + text).slice(-KEPT_OUTPUT_LENGTH);
      this.#changed();
    };
    const actor = createActorWith(worktreeSetupMachine, {
      runHook: (_, signal) => {
        run.output = "";
        return runDeferredHook(this.#git, { project, cwd, signal, said });
      },
      copyFiles: async () => {
        await copyIgnored(this.#git, project, cwd, settingIn(await this.#settings(cwd), "copy"));
      },
      runScript: async (_, signal) => {
        const env = { ...(await this.#peer.ask(services, "environment", {})), TAU_PROJECT: project };
        await runScript(settingIn(await this.#settings(cwd), "setup"), {
          name: "The set-up script",
          cwd,
          env,
          signal,
          said,
        });
      },
    });
    const run: Run = { actor, output: "" };
    this.#runs.set(cwd, run);
    actor.start().subscribe(this.#changed);
    return run;
  }
}
