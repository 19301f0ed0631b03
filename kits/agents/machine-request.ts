import { Refusal } from "tau/kit";
import { type AnyActor, type AnyMachineSnapshot, type EventFromLogic, waitFor } from "xstate";

/** What a machine emits when it has handled a request. */
export type Replied = { readonly type: "replied"; readonly error?: unknown };

/**
 * Sends an event to a machine that takes one at a time, as soon as it can take it, and waits until it emits `replied`.
 * `check` runs right before the event is sent, and may throw.
 */
export async function request<Running extends AnyActor>(
  actor: Running,
  event: EventFromLogic<Running["logic"]>,
  check?: () => void,
): Promise<void> {
  const isReady = (now: AnyMachineSnapshot): boolean => now.can(event);
  const gone = new Refusal("not-found", "It was removed or stopped meanwhile.");
  while (!isReady(actor.getSnapshot() as AnyMachineSnapshot)) await waitFor<AnyActor>(actor, isReady);
  if ((actor.getSnapshot() as AnyMachineSnapshot).status !== "active") throw gone;
  check?.();
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const subscriptions = [
    actor.on("replied", (reply: Replied) => ("error" in reply ? reject(reply.error) : resolve())),
    actor.subscribe({ error: reject, complete: () => reject(gone) }),
  ];
  actor.send(event);
  return promise.finally(() => subscriptions.forEach((subscription) => subscription.unsubscribe()));
}
