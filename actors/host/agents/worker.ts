import type { Peer } from "../../../machines/protocol/actor.ts";
import { agent, agentOwner, type Launch, SIGNED_OUT } from "../../../machines/protocol/agent.ts";
import { isDisconnected, messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { type Handlers, serve } from "../../../transports/served.ts";
import type { RuntimeProcesses } from "../../system/runtime-processes.ts";
import type { Kit } from "../platform/kit.ts";
import type { HostDependencies } from "../thread/dependencies.ts";

const CLOSE_DEADLINE_MS = 1500;

export type AgentOwner = Handlers<typeof agentOwner.protocol>;

/** An owner for a program that is only asked a question. */
export const IGNORING_OWNER: AgentOwner = {
  report: () => {},
  recalled: () => {},
  noted: () => {},
  gate: () => "No thread is open.",
  ask: () => null,
};

/** Everything that is needed to start a runtime's program. */
export interface Start {
  readonly kit: Pick<Kit, "runAgent">;
  readonly launch: Launch;
  /** What the user should do if the program is signed out. */
  readonly signIn?: string;
}

/** A kit's worker with its agent's program, from the host's side. */
export class AgentWorker {
  readonly start: Start;
  readonly #running: ReturnType<Kit["runAgent"]>;
  readonly #gone = Promise.withResolvers<string>();
  #owner: AgentOwner;

  constructor(start: Start, owner: AgentOwner) {
    this.start = start;
    this.#owner = owner;
    this.#running = start.kit.runAgent(
      (why) => {
        const reason = `${start.launch.label} stopped unexpectedly. ${why}`;
        this.#gone.resolve(reason);
        void this.#owner.report({ events: [{ type: "exited", reason }] }, { id: "" });
      },
      () => serve(agentOwner.protocol, this.#owner),
    );
  }

  get peer(): Peer {
    return this.#running.link.peer;
  }

  get pid(): number | undefined {
    return this.#running.pid;
  }

  get processes(): RuntimeProcesses | undefined {
    return this.#running.processes;
  }

  /** The program starts only after `ready`. */
  greet(ready?: Promise<void>): Promise<{ version?: string }> {
    const started = Promise.all([this.#running.started, ready]);
    return this.explained(started.then(() => this.peer.ask(agent, "greet", this.start.launch)));
  }

  /** Adds the remedy to a failure, and says how the worker ended rather than that its link broke. */
  async explained<Reply>(asked: Promise<Reply>): Promise<Reply> {
    try {
      return await asked;
    } catch (error) {
      if (isDisconnected(error)) throw new Error(await this.#gone.promise, { cause: error });
      if (!(error instanceof Refusal) || error.code !== SIGNED_OUT) throw error;
      const { launch, signIn = "Sign in under Settings → Providers." } = this.start;
      throw new Refusal(SIGNED_OUT, `${launch.label} is not signed in. ${signIn} ${messageOf(error)}`.trim());
    }
  }

  /** Lets the program save its conversation. */
  async close(logError: HostDependencies["logError"]): Promise<void> {
    this.#owner = IGNORING_OWNER;
    const late = new Promise<void>((resolve) => setTimeout(resolve, CLOSE_DEADLINE_MS).unref());
    // A program that is asked to exit ends its background commands, so it only gets the time to finish writing.
    if (this.processes?.holdsCommands()) return late;
    // A worker that has ended, or has not started its part yet, has nothing to save.
    const closed = this.peer
      .ask(agent, "close", {})
      .catch(Refusal.ignore("disconnected", "not-found"))
      .catch((error: unknown) => logError(`${this.start.launch.label} could not be closed`, error));
    await Promise.race([closed, late]);
  }

  /** Ends the worker and its program. Nothing is reported afterwards. */
  kill(): void {
    this.#owner = IGNORING_OWNER;
    this.#running.stop();
  }
}
