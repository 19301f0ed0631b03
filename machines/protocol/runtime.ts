// What a runtime tells the host, in Tau's words, and the link to a runtime that lives in a worker.
import * as z from "zod/mini";
import { repeatable } from "./actor.ts";
import { catalog, completion, slashCommand } from "./models.ts";
import { AccessLevel, outcome, prompt } from "./prompt.ts";
import { answer, question } from "./question.ts";
import { quotaWindow } from "./quota.ts";
import { sandboxEntry } from "./sandbox.ts";
import { signInRequest, signInStep } from "./sign-in.ts";
import { brokenPart, kitAdditions, mcpEntry, toolRequest, toolResult } from "./tools.ts";
import { itemEvents } from "./transcript.ts";

const runtimeEvent = z.discriminatedUnion("type", [
  ...itemEvents,
  /** A turn that nobody prompted, such as an extension's. */
  z.object({ type: z.literal("turn-started"), turn: z.string() }),
  z.object({ type: z.literal("turn-ended"), turn: z.string(), outcome }),
  /** Every item so far is in the journal, which now ends at `mark`. */
  z.object({ type: z.literal("journal-reached"), mark: z.number() }),
  z.object({ type: z.literal("branch-changed") }),
  /** The to-do list or the use of the context has changed in the journal, in the middle of a turn. */
  z.object({ type: z.literal("tally-changed") }),
  z.object({ type: z.literal("quota-reported"), windows: z.array(quotaWindow) }),
  /** The journal's entry for one of the runtime's own sub-agents has changed. */
  z.object({ type: z.literal("sub-agent-changed"), thread: z.string() }),
  /** A change to the transcript of one of the runtime's own sub-agents. */
  z.object({ type: z.literal("sub-agent-wrote"), thread: z.string(), event: z.union(itemEvents) }),
  z.object({ type: z.literal("activity-changed"), activity: z.optional(z.string()) }),
  z.object({
    type: z.literal("model-changed"),
    model: z.optional(z.string()),
    thinking: z.optional(z.string()),
    mode: z.optional(z.string()),
  }),
  z.object({ type: z.literal("title-set"), title: z.string() }),
  z.object({ type: z.literal("text-offered"), text: z.string() }),
  z.object({ type: z.literal("question-asked"), question }),
  z.object({ type: z.literal("question-closed"), id: z.string() }),
]);
export type RuntimeEvent = z.infer<typeof runtimeEvent>;

const sessionTarget = z.object({
  thread: z.string(),
  journal: z.string(),
  cwd: z.string(),
  /** The real paths of the folders that the thread works in besides `cwd`. */
  addedFolders: z.readonly(z.array(z.string())),
  unattended: z.boolean(),
  /** The level that the next turn will have. */
  access: AccessLevel,
  kitAdditions,
  mcp: mcpEntry,
  /** Given if, and only if, `access` is `sandbox`. */
  sandbox: z.optional(sandboxEntry),
});
export type SessionTarget = z.infer<typeof sessionTarget>;

/** A prompt whose attachments are paths on the host. Images are listed separately, and other files in its text. */
const deliveredPrompt = z.extend(prompt, { images: z.array(z.object({ path: z.string(), mime: z.string() })) });
export type DeliveredPrompt = z.infer<typeof deliveredPrompt>;

const sideQuestion = z.object({ journal: z.string(), cwd: z.string(), text: z.string() });
export type SideQuestion = z.infer<typeof sideQuestion>;

/** What a side question has used, in Pi's own terms. */
const sideUsage = z.object({ provider: z.string(), model: z.string(), usage: z.unknown() });
export type SideUsage = z.infer<typeof sideUsage>;

/** A request that fails may have been paid for too. */
const sideReply = z.object({ text: z.string(), failure: z.optional(z.string()), spent: z.optional(sideUsage) });
export type SideReply = z.infer<typeof sideReply>;

const { piParts } = kitAdditions.shape;

/** Each use of a Pi worker has its id before its addresses. This is the id of one that has the process to itself. */
export const SOLE_LEASE = "sole";

/** Served by a Pi worker as a whole. It answers once the process has loaded. */
export const workerProcess = { path: "process", protocol: { messages: { loaded: repeatable("owner", {}) } } };

/** Served by the worker. */
export const workerSession = {
  path: "session",
  protocol: {
    messages: {
      /** Opens the session, or opens it again if its journal or the project's trust has changed. */
      prepare: repeatable("owner", sessionTarget.shape),
      /** The prompt's id names the turn. */
      run: repeatable("owner", { prompt: deliveredPrompt }),
      steer: repeatable("owner", { turn: z.string(), prompt: deliveredPrompt }),
      stop: repeatable("owner", {}),
      answer: repeatable("owner", { question: z.string(), answer }),
      rename: repeatable("owner", { title: z.string() }),
      "add-notice": repeatable("owner", { text: z.string() }),
      close: repeatable("owner", {}),
      /** Drops a session of a shared worker. It writes nothing afterwards, even if some of its work has not ended. */
      release: repeatable("owner", {}, z.object({ isIdle: z.boolean() })),
      models: repeatable("owner", { cwd: z.optional(z.string()), piParts }, catalog),
      commands: repeatable("owner", { cwd: z.string(), piParts }, z.array(slashCommand)),
      complete: repeatable("owner", { ...completion.shape, piParts }, z.string()),
      "side-question": repeatable("owner", { ...sideQuestion.shape, piParts }, sideReply),
      "add-usage": repeatable("owner", { journal: z.string(), spent: sideUsage }),
      "sign-in": repeatable("owner", signInRequest.shape),
      "sign-in-answer": repeatable("owner", { prompt: z.string(), text: z.string() }),
      "sign-out": repeatable("owner", { provider: z.string() }),
    },
  },
};

/** Served by the host to one worker. */
export const workerOwner = {
  path: "owner",
  protocol: {
    messages: {
      report: repeatable("owner", { events: z.array(runtimeEvent) }),
      /** Answers with the reason to refuse the call, if there is one. */
      gate: repeatable("owner", toolRequest.shape, z.optional(z.string())),
      "call-tool": repeatable("owner", toolRequest.shape, toolResult),
      "part-broke": repeatable("owner", brokenPart.shape),
      /** A session in a shared worker has thrown an error that nothing caught. */
      crashed: repeatable("owner", { reason: z.string() }),
      "sign-in-stepped": repeatable("owner", { step: signInStep }),
    },
  },
};
