import { createOutboxActor } from "../../actors/client/outbox.ts";
import { outboxMachine, type Outgoing } from "../../machines/client/outbox.ts";
import { implies, type Model } from "./model.ts";

const prompts = ["a1", "a2", "b1"].map((id) => ({ id, thread: id.charAt(0), at: 0, content: { text: id } }));
const ids = (held: readonly Outgoing[]): string[] => held.map(({ id }) => id);

export default {
  machine: outboxMachine,
  inputs: [[], prompts.slice(0, 2)],
  create: (effects, _clock, kept) => createOutboxActor(effects, kept),
  tasks: ["deliver"],
  events: ({ context }) =>
    prompts.flatMap((prompt) =>
      ids(context.prompts).includes(prompt.id)
        ? ["retry", "discard"].map((type) => ({ type, id: prompt.id }))
        : [{ type: "add", prompt }],
    ),
  invariants: {
    "a prompt is kept on the device before it is sent": ({ event, now }) =>
      implies(event.type === "add", now[0] === "keep"),
    "a prompt is forgotten only when the host has it or the user takes it back": ({ before, after, event, now }) => {
      const gone = ids(before.context.prompts).filter((id) => !ids(after.context.prompts).includes(id));
      const mayGo =
        now[0] === "deliver done"
          ? before.context.sending.id
          : event.type === "discard" && event.id !== before.context.sending?.id
            ? event.id
            : undefined;
      return gone.join() === (mayGo ?? "") && now.includes("forget") === (mayGo !== undefined);
    },
    "a prompt never overtakes an earlier one of its thread": ({ after: { context } }) =>
      implies(
        context.sending !== undefined,
        context.prompts.find(({ thread }: Outgoing) => thread === context.sending?.thread)?.id === context.sending?.id,
      ),
    "a refusal holds up its own thread alone": ({ after }) =>
      implies(
        after.matches("idle"),
        after.context.prompts.every(({ thread }: Outgoing) =>
          after.context.prompts.some((other: Outgoing) => other.thread === thread && other.refusal),
        ),
      ),
  },
  alwaysReachable: { "it can always drain": ({ context }) => context.prompts.length === 0 },
} satisfies Model;
