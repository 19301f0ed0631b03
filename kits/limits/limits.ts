import { readOnce, Statechart, threadAt } from "tau/kit";
import { OPEN_WORK, services } from "tau/kit/host";
import { type Actor, toPromise } from "xstate";
import type { ThreadView } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { raceOfThread } from "../race/protocol.ts";
import { type Episodes, Fallback } from "./fallback.ts";
import { fallbackMachine } from "./machine.ts";
import { type Episode, episode } from "./plan.ts";
import { STATUS } from "./protocol.ts";

const STORED = "thread/";

/** Work is unattended if it was sent to the background, or if a kit is seeing it through, as with a goal. */
function isUnattended({ info }: ThreadView): boolean {
  // A race compares models, so an entrant must keep its own.
  if (raceOfThread(info.id) !== undefined) return false;
  const isOpen = ({ state }: { state: string }): boolean => state === "running" || state === "watching";
  return info.background === true || Object.values(info.statuses ?? {}).some(isOpen);
}

/** The threads whose unattended work has reached a limit, and has not completed a turn since. */
export class Limits implements Episodes {
  readonly #host: KitHost;
  readonly #episodes: Map<string, Episode>;
  readonly #actors = new Map<string, Actor<typeof fallbackMachine>>();

  static async open(host: KitHost): Promise<Limits> {
    return new Limits(host, await host.store.readAll(STORED, episode));
  }

  constructor(host: KitHost, episodes: Map<string, Episode>) {
    this.#host = host;
    this.#episodes = episodes;
    for (const [thread, { limit }] of episodes) if (limit) this.#start(thread);
    host.signal.addEventListener("abort", () => this.#actors.forEach((actor) => actor.stop()));
  }

  of(thread: string): Episode {
    return this.#episodes.get(thread) ?? { tried: [], resets: 0 };
  }

  async write(thread: string, value: Episode | undefined): Promise<void> {
    const { store } = this.#host;
    if (!value && !this.#episodes.has(thread)) return;
    if (value) this.#episodes.set(thread, value);
    else this.#episodes.delete(thread);
    if (value) await store.write(OPEN_WORK, true);
    await store.write(STORED + thread, value);
    if (this.#episodes.size === 0) await store.write(OPEN_WORK, undefined);
  }

  /** Call it before the turn's end is stored, so that nobody who waits for the thread takes the limit for its end. */
  async reached(thread: string): Promise<void> {
    const { peer } = this.#host;
    if (!(await this.#lastIsOver(thread))) return;
    const view = await readOnce(peer, threadAt(thread));
    if (!this.#episodes.has(thread) && !isUnattended(view)) return;
    await this.write(thread, { ...this.of(thread), limit: { prompt: view.info.turnPrompt } });
    await peer.ask(services, "set-status", { thread, name: STATUS, status: { state: "running", label: "At a limit" } });
    this.#start(thread);
  }

  /** A turn has ended in another way, so the next limit starts at the top of the list again. */
  async passed(thread: string): Promise<void> {
    if (!(await this.#lastIsOver(thread)) || !this.#episodes.has(thread)) return;
    const { peer } = this.#host;
    await this.write(thread, undefined);
    // That the model was switched is worth saying until the thread is used again.
    const known = (await readOnce(peer, threadAt(thread))).info.statuses?.[STATUS];
    if (known)
      await peer.ask(services, "set-status", { thread, name: STATUS, status: { ...known, untilNextTurn: true } });
  }

  /** A new prompt takes the work back, so that two agents never work in one folder. Resolves once the other has stopped. */
  async turnBegins(thread: string, turn: string): Promise<void> {
    if (!this.#mayHandOver(thread)) return;
    const { queue } = await readOnce(this.#host.peer, threadAt(thread));
    if (queue.some(({ id, shell }) => id === turn && shell)) return;
    this.stop(thread);
    await this.#lastIsOver(thread);
    // If this turn reaches the limit too, the same agent may take over again.
    await this.write(thread, { tried: [], resets: 0 });
  }

  stop(thread: string): void {
    this.#actors.get(thread)?.send({ type: "stop" });
  }

  /** Waits for the handling of the last limit to end, unless that waits for this turn or for another thread. */
  async #lastIsOver(thread: string): Promise<boolean> {
    if (this.#mayHandOver(thread)) return false;
    const actor = this.#actors.get(thread);
    if (actor) await toPromise(actor);
    return true;
  }

  #mayHandOver(thread: string): boolean {
    const snapshot = this.#actors.get(thread)?.getSnapshot();
    return (["choosing", "handedOver"] as const).some((limited) => snapshot?.matches({ limited }));
  }

  #start(thread: string): void {
    const { clock, inspect, signal } = this.#host;
    if (signal.aborted) return;
    const effects = new Fallback(this.#host, this, thread);
    const input = { step: this.of(thread).limit?.step };
    const actor = Statechart.createActorWith(fallbackMachine, effects, { input, clock });
    this.#actors.set(thread, actor);
    actor.subscribe({ complete: () => this.#actors.delete(thread) });
    inspect(thread, actor);
    actor.start();
  }
}
