// The runtimes that start the server which Tau downloads: Antigravity, and the user's other instances of it.
import { setTimeout as sleep } from "node:timers/promises";
import { modelsOf, Refusal } from "tau/kit";
import { services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { PauseEvent } from "./machine.ts";

const RETRY_MS = 500;

export class Instances {
  readonly #peer: Peer;
  readonly #executable: string;

  constructor(peer: Peer, executable: string) {
    this.#peer = peer;
    this.#executable = executable;
  }

  /** Pauses them all, at the first moment that none has a turn. Returns the function that ends the pause. */
  pause(report: (event: PauseEvent) => void): () => void {
    const ended = new AbortController();
    const { signal } = ended;
    const held: string[] = [];
    const resume = (): void => {
      for (const runtime of held.splice(0)) this.#peer.send(services, "pause-runtime", { runtime, paused: false });
    };
    const tryAll = async (): Promise<boolean> => {
      const all = await this.#list();
      if (all.some(({ working }) => working)) return false;
      for (const { id: runtime } of all) {
        signal.throwIfAborted();
        held.push(runtime);
        await this.#peer.ask(services, "pause-runtime", { runtime, paused: true });
      }
      return true;
    };
    const unlessBusy = (error: unknown): false => {
      if (Refusal.is(error, "busy")) return false;
      throw error;
    };
    (async () => {
      while (!(await tryAll().catch(unlessBusy))) {
        resume();
        report({ type: "busy" });
        await sleep(RETRY_MS, undefined, { signal });
      }
      report({ type: "paused" });
    })().catch((error: unknown) => report({ type: "failed", error }));
    return () => {
      ended.abort();
      resume();
    };
  }

  async refreshCatalogs(): Promise<void> {
    await Promise.all((await this.#list()).map(({ id }) => this.#peer.ask(modelsOf(id), "refresh", {})));
  }

  async #list(): Promise<{ id: string; working: boolean }[]> {
    const all = await this.#peer.ask(services, "programs", {});
    return all.filter(
      ({ program, executable = this.#executable }) => program.id === "antigravity" && executable === this.#executable,
    );
  }
}
