import { type Actor, createActor, fromPromise } from "xstate";
import { type DeliveryInput, deliveryMachine } from "../../machines/client/delivery.ts";
import type { Outgoing } from "../../machines/client/outbox.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";

export interface DeliveryEffects {
  deliver(signal: AbortSignal): Promise<void>;
  recall(refusal: string | undefined, signal: AbortSignal): Promise<void>;
  markLate(): void;
  forget(): void;
  giveUp(refusal: string): void;
}

export function deliverTo(peer: Peer, item: Outgoing, signal?: AbortSignal): Promise<void> {
  const { id, thread, content, start, answer } = item;
  if (answer) {
    const given = { question: answer.question, answer: answer.value, attachments: content.attachments };
    return peer.ask(threadAt(thread), "answer", given, id, signal);
  }
  return start
    ? peer.ask(threads, "start", { id: thread, ...start, ...content }, id, signal)
    : peer.ask(threadAt(thread), "prompt", content, id, signal);
}

export function createDeliveryActor(
  effects: DeliveryEffects,
  input: DeliveryInput,
  clock: Clock,
): Actor<typeof deliveryMachine> {
  const machine = deliveryMachine.provide({
    actions: {
      markLate: () => effects.markLate(),
      forget: () => effects.forget(),
      giveUp: (_, { refusal }) => effects.giveUp(refusal),
    },
    actors: {
      deliver: fromPromise(({ signal }) => effects.deliver(signal)),
      recall: fromPromise(({ input: refusal, signal }) => effects.recall(refusal, signal)),
    },
  });
  return createActor(machine, { input, clock });
}
