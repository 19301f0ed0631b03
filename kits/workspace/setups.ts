import { stripVTControlCharacters } from "node:util";
import { Refusal, Statechart } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { Folder, Git, services, Shell } from "tau/kit/host";
import { type Actor, waitFor } from "xstate";
import type { Peer } from "../common/api.ts";
import { runDeferredHook } from "./checkout-hook.ts";
import { worktreeSetupMachine } from "./machine.ts";
import { KIT, type Setup } from "./protocol.ts";
import { settingIn } from "./settings.ts";
import { copyIgnored } from "./setup-steps.ts";

const KEPT_OUTPUT_LENGTH = 8000;

interface Run {
  readonly actor: Actor<typeof worktreeSetupMachine>;
  output: string;
}

interface Listener {
  readonly changed: () => void;
  readonly checkedOut: () => void;
}

/** For a scratch worktree: the thread whose work it holds, and the checkout that has that work's submodule commits. */
interface Origin {
  readonly thread: string;
  readonly checkout: string;
}

export async function hasSetupScript(peer: Peer, cwd: string): Promise<boolean> {
  return settingIn(await peer.ask(services, "settings-of", { kit: KIT, cwd }), "setup").trim() !== "";
}

/** The set-up of each new worktree, by its thread's folder. Settings are read at each run, so a fix applies at once. */
export class Setups {
  readonly #runs = new Map<string, Run>();
  readonly #context: GitContext;
  readonly #listener: Listener;
  readonly #origin: Origin | undefined;

  constructor(context: GitContext, listener: Listener, origin?: Origin) {
    this.#origin = origin;
    this.#context = context;
    this.#listener = listener;
  }

  get shown(): Record<string, Setup> {
    const entries = [...this.#runs].map(([cwd, { actor, output }]): [string, Setup] => {
      const snapshot = actor.getSnapshot();
      const { problem, lacksFiles } = snapshot.context;
      if (snapshot.matches("ready")) return [cwd, { state: "ready", output: "" }];
      const state = snapshot.matches("preparing") ? "preparing" : "unprepared";
      return [cwd, { state, problem, lacksFiles, output: stripVTControlCharacters(output) }];
    });
    return Object.fromEntries(entries);
  }

  /** Refuses a wrong setting, before there is a worktree. */
  async checkSettings(cwd: string): Promise<void> {
    const settings = await this.#settings(cwd);
    for (const name of ["copy", "setup"] as const) settingIn(settings, name);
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
      if (worktree !== undefined && !Folder.isWithin(cwd, worktree)) continue;
      actor.send({ type: "stop" });
      this.#runs.delete(cwd);
    }
  }

  #settings(cwd: string): Promise<Record<string, unknown>> {
    return this.#context.peer.ask(services, "settings-of", { kit: KIT, cwd });
  }

  #runAt(cwd: string): Run {
    const known = this.#runs.get(cwd);
    if (known) return known;
    const project = Folder.projectOf(cwd);
    if (project === cwd) throw new Refusal("invalid", `${cwd} is not in one of Tau's worktrees.`);
    const { git, peer, worktrees } = this.#context;
    const { changed, checkedOut } = this.#listener;
    const { thread, checkout } = this.#origin ?? {};
    const said = (text: string): void => {
      // A progress line ends in a carriage return, and the next one replaces it.
      run.output = (run.output + text).slice(-KEPT_OUTPUT_LENGTH).replaceAll(/^[^\n]*\r(?=[^\r\n])/gm, "");
      changed();
    };
    const actor = Statechart.createActorWith(worktreeSetupMachine, {
      checkOut: async (_, signal) => {
        run.output = "";
        await worktrees.checkOut(cwd, { signal, said }).catch((error: unknown) => {
          throw error instanceof Git.Error ? new Refusal("failed", "Git could not check out the files.") : error;
        });
        checkedOut();
      },
      fillSubmodules: (_, signal) =>
        worktrees.fillSubmodules(cwd, { signal, said }, checkout).catch((error: unknown) => {
          throw error instanceof Git.Error ? new Refusal("failed", "Git could not check out the submodules.") : error;
        }),
      runHook: (_, signal) => runDeferredHook(this.#context, { project, cwd, thread, signal, said }),
      copyFiles: async () => {
        await copyIgnored(git, project, cwd, settingIn(await this.#settings(cwd), "copy"));
      },
      runScript: async (_, signal) => {
        const env = { ...(await peer.ask(services, "environment", { cwd, thread })), TAU_PROJECT: project };
        await Shell.runScript(settingIn(await this.#settings(cwd), "setup"), {
          name: "The setup script",
          cwd,
          env,
          sandbox: await peer.ask(services, "sandbox", { cwd, thread }),
          signal,
          said,
        });
      },
    });
    const run: Run = { actor, output: "" };
    this.#runs.set(cwd, run);
    actor.start().subscribe(changed);
    return run;
  }
}
