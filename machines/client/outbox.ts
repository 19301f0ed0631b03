import { assign, setup } from "xstate";
import * as z from "zod/mini";
import { ownFolder } from "../protocol/folder-maker.ts";
import { promptContent } from "../protocol/prompt.ts";
import { messageOf } from "../protocol/refusal.ts";
import { action, task } from "../unprovided.ts";

export const outgoing = z.object({
  /** The id of the command and of the prompt, so the host knows a repeat. */
  id: z.string(),
  thread: z.string(),
  at: z.number(),
  content: promptContent,
  /** Set on the prompt that makes its thread. */
  start: z.optional(z.object({ cwd: z.string(), runtime: z.optional(z.string()), ownFolder: z.optional(ownFolder) })),
  /** Why the host refused it. It waits for the user then, and so do later prompts for its thread. */
  refusal: z.optional(z.string()),
});
export type Outgoing = z.infer<typeof outgoing>;

/** How a thread is to be made, while its first prompt is still here and the host does not know it. */
export function startOf(prompts: readonly Outgoing[], id: string): Outgoing["start"] {
  return prompts.find(({ thread, start }) => thread === id && start)?.start;
}

interface Context {
  readonly prompts: readonly Outgoing[];
  readonly sending?: Outgoing;
}

export type OutboxEvent =
  | { type: "add"; prompt: Outgoing }
  | { type: "retry"; id: string }
  | { type: "discard"; id: string };

function nextToSend({ prompts }: Context): Outgoing | undefined {
  const blocked = new Set(prompts.filter((prompt) => prompt.refusal !== undefined).map((prompt) => prompt.thread));
  return prompts.find((prompt) => !blocked.has(prompt.thread));
}

/** Prompts that the host has not acknowledged yet. They are kept on the device and sent one by one, in order. */
export const outboxMachine = setup({
  types: { context: {} as Context, input: {} as readonly Outgoing[], events: {} as OutboxEvent },
  actions: {
    drop: assign(({ context }, { id }: { id?: string }) => ({
      prompts: context.prompts.filter((prompt) => prompt.id !== id),
    })),
    setRefusal: assign(({ context }, { id, refusal }: { id?: string; refusal?: string }) => ({
      prompts: context.prompts.map((prompt) => (prompt.id === id ? { ...prompt, refusal } : prompt)),
    })),
    keep: action<{ prompt: Outgoing }>(),
    forget: action<{ id?: string }>(),
  },
  actors: { deliver: task<Outgoing | undefined>() },
  guards: {
    hasNext: ({ context }) => nextToSend(context) !== undefined,
    // One that is on its way may already be with the host.
    notOnItsWay: ({ context, event }) => event.type === "discard" && event.id !== context.sending?.id,
  },
}).createMachine({
  id: "outbox",
  context: ({ input }) => ({ prompts: input }),
  initial: "idle",
  on: {
    add: {
      actions: [
        { type: "keep", params: ({ event }) => event },
        assign({ prompts: ({ context, event }) => [...context.prompts, event.prompt] }),
      ],
    },
    retry: { actions: { type: "setRefusal", params: ({ event }) => ({ id: event.id }) } },
    discard: {
      guard: "notOnItsWay",
      actions: [
        { type: "forget", params: ({ event }) => event },
        { type: "drop", params: ({ event }) => event },
      ],
    },
  },
  states: {
    idle: {
      entry: assign({ sending: undefined }),
      always: {
        guard: "hasNext",
        target: "sending",
        actions: assign({ sending: ({ context }) => nextToSend(context) }),
      },
    },
    sending: {
      invoke: {
        src: "deliver",
        input: ({ context }) => context.sending,
        onDone: {
          target: "idle",
          actions: [
            { type: "forget", params: ({ context }) => ({ id: context.sending?.id }) },
            { type: "drop", params: ({ context }) => ({ id: context.sending?.id }) },
          ],
        },
        onError: {
          target: "idle",
          actions: {
            type: "setRefusal",
            params: ({ context, event }) => ({ id: context.sending?.id, refusal: messageOf(event.error) }),
          },
        },
      },
    },
  },
});
