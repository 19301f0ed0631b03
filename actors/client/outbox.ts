import { type Actor, createActor, fromPromise } from "xstate";
import { outboxMachine, type Outgoing } from "../../machines/client/outbox.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";

export interface OutboxEffects {
  keep(prompt: Outgoing): void;
  forget(id: string): void;
  deliver(prompt: Outgoing): Promise<void>;
}

export function deliverTo(peer: Peer, { id, thread, content, start }: Outgoing): Promise<void> {
  return start
    ? peer.ask(threads, "start", { id: thread, ...start, ...content }, id)
    : peer.ask(threadAt(thread), "prompt", content, id);
}

export function createOutboxActor(effects: OutboxEffects, kept: readonly Outgoing[]): Actor<typeof outboxMachine> {
  const machine = outboxMachine.provide({
    actions: { keep: (_, { prompt }) => effects.keep(prompt), forget: (_, { id }) => id && effects.forget(id) },
    actors: { deliver: fromPromise(async ({ input }) => input && (await effects.deliver(input))) },
  });
  return createActor(machine, { input: kept });
}
