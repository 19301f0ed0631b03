// The link between the host and one running part of a kit. Kits do not see it; they contribute to slots.
import * as z from "zod/mini";
import { access, repeatable } from "./actor.ts";
import { encodedPlan, stepCall } from "./job.ts";
import { mediaBytes, mediaItem, terminalUse } from "./kit-services.ts";
import { outcome } from "./prompt.ts";
import { answer, question } from "./question.ts";
import { quotaWindow } from "./quota.ts";
import { sandboxEntry, sandboxRequest } from "./sandbox.ts";
import { executionPolicy, folderVariables, threadCall, toolOffer, toolResult } from "./tools.ts";

const about = { thread: z.string() };
export const observedEvent = z.discriminatedUnion("type", [
  /** Only a first prompt causes this event. A fork or an import does not. */
  z.object({
    type: z.literal("thread-started"),
    ...about,
    cwd: z.string(),
    text: z.string(),
    model: z.optional(z.string()),
  }),
  z.object({ type: z.literal("turn-ended"), ...about, outcome }),
  /** These are sent whether or not a turn is running. Moving a thread to the trash counts as a stop. */
  z.object({ type: z.enum(["stop-asked", "resume-asked", "access-changed"]), ...about }),
  /** A sub-agent's turn has started, which no list shows. `prompted` is false if its runtime began the turn by itself. */
  z.object({ type: z.literal("child-turn-started"), ...about, prompted: z.boolean() }),
  /** The thread's next prompt is `blocked`. This is sent again after a restart, and when the prompt is resumed. */
  z.object({ type: z.literal("prompt-blocked"), ...about, prompt: z.string() }),
  /** One of the turn's tool calls has finished or failed. */
  z.object({ type: z.literal("tool-ended"), ...about }),
  z.object({ type: z.literal("runtime-closed"), ...about }),
  /** The thread is in the trash, from which it can still be restored. */
  z.object({ type: z.literal("thread-trashed"), ...about }),
  /** Tau itself has written these files for the user, as its editor does. Each path is real and absolute. */
  z.object({ type: z.literal("files-written"), paths: z.array(z.string()) }),
  z.object({ type: z.literal("terminal-used"), ...terminalUse.shape }),
  /** A runtime has said how much of its account's limits is used. */
  z.object({
    type: z.literal("quota-reported"),
    runtime: z.string(),
    label: z.string(),
    windows: z.array(quotaWindow),
  }),
  /** The owner has revoked a paired device. Its id is the one that handlers see in `caller`. */
  z.object({ type: z.literal("device-revoked"), device: z.string() }),
  /** The host is stopping in order, and its turns have ended. It waits five seconds for the listeners, and then kills what is left. */
  z.object({ type: z.literal("host-stopping") }),
  /** The thread was deleted for good. Moving it to the trash does not cause this. */
  z.object({ type: z.literal("thread-deleted"), ...about }),
]);
/** What the listeners in `observers` are told. */
export type ObservedEvent = z.infer<typeof observedEvent>;

/** `turn` is its prompt's id, where it has a prompt. */
const turnStart = z.object({
  ...about,
  turn: z.string(),
  cwd: z.string(),
  addedFolders: threadCall.shape.addedFolders,
  title: z.string(),
  /** This kit's entry in the prompt's `kitOptions`. */
  options: z.optional(z.unknown()),
});
/** What a turn hook is told when a turn begins. */
export type TurnStart = z.infer<typeof turnStart>;

const offers = z.object({
  tools: z.array(toolOffer),
  gates: z.boolean(),
  enforcesAccess: z.boolean(),
  policy: z.boolean(),
  variables: z.boolean(),
  sandbox: z.boolean(),
  media: z.boolean(),
  observes: z.boolean(),
  turnHooks: z.boolean(),
  piStamp: z.boolean(),
});
export type Offers = z.infer<typeof offers>;

const actorShape = z.object({
  messages: z.record(z.string(), z.object({ access, once: z.boolean() })),
  feed: z.optional(z.object({ access, state: z.unknown() })),
});

/** Served by the part. Its own actors are at `actor/<path>`, and for clients' events at `relayed/<path>`. */
export const part = {
  path: "part",
  protocol: {
    messages: {
      start: repeatable("owner", { id: z.string() }, offers),
      ping: repeatable("owner", {}),
      "call-tool": repeatable("owner", threadCall.shape, toolResult),
      /** Answers with the reason to refuse, if there is one. */
      gate: repeatable("owner", threadCall.shape, z.optional(z.string())),
      cancel: repeatable("owner", { call: z.string() }),
      policy: repeatable("owner", { cwd: z.string() }, executionPolicy),
      variables: repeatable("owner", { cwd: z.string(), sandboxedThread: z.optional(z.string()) }, folderVariables),
      "open-sandbox": repeatable("owner", sandboxRequest.shape, z.optional(sandboxEntry)),
      "pi-stamp": repeatable("owner", {}, z.optional(z.string())),
      "list-media": repeatable("owner", about, z.array(mediaItem)),
      "read-media": repeatable("owner", { ...about, id: z.string() }, mediaBytes),
      "begin-turn": repeatable("owner", turnStart.shape),
      "before-tool": repeatable("owner", about),
      "end-turn": repeatable("owner", { ...about, outcome: z.optional(outcome) }),
      "plan-job": repeatable("owner", { id: z.string() }, encodedPlan),
      "run-step": repeatable("owner", stepCall.shape),
      "notify-observers": repeatable("owner", { observed: observedEvent }),
      /** Describes an actor, and from then on reports what its feed publishes. */
      open: repeatable("owner", { path: z.string() }, actorShape),
      close: repeatable("owner", { path: z.string() }),
    },
  },
};

export const newQuestion = z.omit(question, { id: true, asker: true });
/** A question to put to the user, before it has an id. */
export type NewQuestion = z.infer<typeof newQuestion>;

/** Served by the host to one part. */
export const partOwner = {
  path: "owner",
  protocol: {
    messages: {
      /** Only a call that is still open can ask, and only in that call's thread. */
      ask: repeatable("owner", { call: z.string(), question: newQuestion }, answer),
      published: repeatable("owner", { path: z.string(), event: z.unknown(), state: z.unknown() }),
    },
  },
};
