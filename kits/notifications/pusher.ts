import { readOnce, Statechart, threadAt, type ThreadRow, threads } from "tau/kit";
import type { KitHost } from "tau/kit/host";
import type { Actor } from "xstate";
import { pushMachine } from "./machine.ts";
import { bodyOf, type Occasion, occasionOf } from "./occasions.ts";
import { Subscribers } from "./subscribers.ts";

const MAX_TITLE_LENGTH = 100;

/** Follows the threads, and sends a push notification about those that nobody is looking at. */
export class Pusher {
  readonly subscribers: Subscribers;
  readonly #host: KitHost;
  /** The status of each thread that is running or waiting. */
  readonly #statuses = new Map<string, ThreadRow["status"]>();
  readonly #pending = new Map<string, { status: ThreadRow["status"]; actor: Actor<typeof pushMachine> }>();

  constructor(host: KitHost) {
    this.#host = host;
    this.subscribers = new Subscribers(host);
    const list = host.peer.watch(threads);
    list.subscribe((event) => {
      if (event?.type === "row-changed") this.#hear(event.row, true);
      else if (event?.type === "row-removed") this.#forget(event.id);
      else if ((!event || event.type === "rows-replaced") && list.current.status === "ready")
        for (const row of list.current.state.rows) this.#hear(row, false);
    });
    host.signal.addEventListener("abort", () => {
      list.close();
      for (const thread of this.#pending.keys()) this.settle(thread);
    });
  }

  settle(thread: string): void {
    this.#pending.get(thread)?.actor.send({ type: "settled" });
  }

  #forget(thread: string): void {
    this.#statuses.delete(thread);
    this.settle(thread);
  }

  #hear({ id, status }: ThreadRow, isNews: boolean): void {
    const before = this.#statuses.get(id);
    if (status !== this.#pending.get(id)?.status) this.settle(id);
    if (status === "running" || status === "waiting") this.#statuses.set(id, status);
    else this.#statuses.delete(id);
    const occasion = occasionOf(before, status);
    if (!occasion || (!isNews && before === undefined)) return;
    const served = new Set<string>();
    const actor = Statechart.createActorWith(pushMachine, {
      deliver: (_, signal) => this.#deliver(id, occasion, served, signal),
    });
    this.#pending.set(id, { status, actor });
    actor.subscribe({ complete: () => this.#pending.delete(id) });
    actor.start();
  }

  async #deliver(thread: string, occasion: Occasion, served: Set<string>, signal: AbortSignal): Promise<void> {
    const due = [...(await this.subscribers.current())].filter(
      ([device, { muted }]) => !served.has(device) && !muted.includes(occasion),
    );
    if (due.length === 0) return;
    const view = await readOnce(this.#host.peer, threadAt(thread));
    if (occasion !== "waiting" && view.info.outcome?.kind === "stopped") return;
    const title = view.info.title.slice(0, MAX_TITLE_LENGTH).toWellFormed() || "Untitled thread";
    const message = { thread, title, body: bodyOf(occasion, view) };
    await Promise.all(
      due.map(async ([device, to]) => {
        if ((await this.subscribers.post(device, to, message, signal)) === "over") served.add(device);
      }),
    );
    if (due.some(([device]) => !served.has(device))) throw new Error("A push service did not take the push.");
  }
}
