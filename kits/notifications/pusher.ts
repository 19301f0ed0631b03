import { Statechart, threads } from "tau/kit";
import type { Actor } from "xstate";
import type { KitHost } from "../common/host-api.ts";
import { inbox, type InboxItem } from "../inbox/protocol.ts";
import { pushMachine } from "./machine.ts";
import { bodyOf, InboxNews, needOf, occasionOf } from "./occasions.ts";
import { StandIn } from "./stand-in.ts";
import { Subscribers } from "./subscribers.ts";

const MAX_TITLE_LENGTH = 100;

/** Follows the inbox, and sends a push notification about each new item that nobody is looking at. */
export class Pusher {
  readonly subscribers: Subscribers;
  readonly #pending = new Map<string, { need: string; actor: Actor<typeof pushMachine> }>();

  constructor(host: KitHost) {
    this.subscribers = new Subscribers(host);
    const news = new InboxNews(host.clock.now());
    const [items, list] = [host.peer.watch(inbox), host.peer.watch(threads)];
    const take = (current: readonly InboxItem[]): void => {
      const listed = new Set(current.map(needOf));
      for (const [thread, { need }] of this.#pending) if (!listed.has(need)) this.settle(thread);
      for (const item of news.take(current)) this.#begin(item);
    };
    const standIn = new StandIn(host.peer, take);
    items.subscribe(() => {
      if (items.current.status !== "loading") standIn.turn(items.current.status === "refused");
      if (items.current.status === "ready") take(items.current.state);
    });
    // The inbox may have been turned on since it refused.
    list.subscribe(() => [items, standIn].forEach((watch) => watch.retry()));
    host.signal.addEventListener("abort", () => {
      for (const watch of [items, list]) watch.close();
      standIn.turn(false);
      for (const thread of this.#pending.keys()) this.settle(thread);
    });
  }

  settle(thread: string): void {
    this.#pending.get(thread)?.actor.send({ type: "settled" });
  }

  #begin(item: InboxItem): void {
    const served = new Set<string>();
    const actor = Statechart.createActorWith(pushMachine, {
      deliver: (_, signal) => this.#deliver(item, served, signal),
    });
    this.#pending.set(item.threadId, { need: needOf(item), actor });
    actor.subscribe({ complete: () => this.#pending.delete(item.threadId) });
    actor.start();
  }

  async #deliver(item: InboxItem, served: Set<string>, signal: AbortSignal): Promise<void> {
    const due = [...(await this.subscribers.current())].filter(
      ([device, { muted }]) => !served.has(device) && !muted.includes(occasionOf(item)),
    );
    const title = item.title.slice(0, MAX_TITLE_LENGTH).toWellFormed() || "Untitled thread";
    const message = { thread: item.threadId, title, body: bodyOf(item) };
    await Promise.all(
      due.map(async ([device, to]) => {
        if ((await this.subscribers.post(device, to, message, signal)) === "over") served.add(device);
      }),
    );
    if (due.some(([device]) => !served.has(device))) throw new Error("A push service did not take the push.");
  }
}
