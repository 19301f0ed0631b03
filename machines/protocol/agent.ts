// The link between the host and a kit's worker that drives an agent's program. The host decides and stores; the worker translates.
import * as z from "zod/mini";
import { repeatable } from "./actor.ts";
import { conversationInfo } from "./host.ts";
import { newQuestion } from "./kit-part.ts";
import { catalog, slashCommand, spending } from "./models.ts";
import { AccessLevel, outcome } from "./prompt.ts";
import { answer } from "./question.ts";
import { quotaWindow } from "./quota.ts";
import { sandboxEntry } from "./sandbox.ts";
import { signInNote } from "./sign-in.ts";
import { subAgentEvent } from "./sub-agents.ts";
import { todoEvents } from "./todos.ts";
import { executionPolicy, mcpEntry, toolRequest } from "./tools.ts";
import { toolAction } from "./transcript.ts";

const text = z.optional(z.string());
const count = z.number().check(z.minimum(0));
const image = z.object({ mime: z.string(), data: z.string() });
export type AgentImage = z.infer<typeof image>;

const agentEvent = z.discriminatedUnion("type", [
  /** The program has the prompt in its conversation. Until then it stays in the thread's queue. */
  z.object({
    type: z.literal("taken"),
    prompt: z.string(),
    /** The prompt was a command, which must come first. Its `context` is sent with the next prompt instead. */
    withoutContext: z.optional(z.boolean()),
  }),
  /** Appends to the text with this id, if that is the latest item. */
  z.object({ type: z.literal("said"), id: z.string(), kind: z.enum(["assistant", "thinking"]), text: z.string() }),
  /** Adds a call, or changes it. */
  z.object({
    type: z.literal("tool"),
    call: z.string(),
    name: text,
    action: z.optional(toolAction),
    subject: text,
    /** As JSON text. */
    input: text,
    status: z.optional(z.enum(["running", "done", "failed"])),
    output: text,
    diff: text,
    images: z.optional(z.array(image)),
    /** The user ran it, not the model. */
    byUser: z.optional(z.boolean()),
  }),
  z.object({ type: z.literal("output-added"), call: z.string(), text: z.string() }),
  z.object({ type: z.literal("notice"), level: z.enum(["info", "warning", "error"]), text: z.string(), detail: text }),
  z.object({ type: z.literal("activity"), activity: text }),
  /** The program sent something that the driver has no mapping for. `unknownEvent` makes this event. */
  z.object({ type: z.literal("unknown"), kind: z.string(), data: text }),
  ...todoEvents,
  /** How much of the account's limits is used. Limits that it does not name stay as they were. */
  z.object({ type: z.literal("quota"), windows: z.array(quotaWindow) }),
  /** The program has changed its mode by itself. */
  z.object({ type: z.literal("mode"), mode: z.string() }),
  /** The program now uses another id for its conversation. */
  z.object({ type: z.literal("conversation"), conversation: z.string() }),
  /** With `total`, these are running totals under that name. Otherwise they are added to the usage. */
  z.object({
    type: z.literal("spent"),
    model: z.string(),
    total: text,
    spent: spending,
  }),
  /** The running totals from before the turn, by name. They answer a prompt's `needsTotals`. */
  z.object({ type: z.literal("earlier-totals"), totals: z.record(z.string(), spending) }),
  z.object({ type: z.literal("context"), tokens: z.optional(count), window: z.optional(count) }),
  subAgentEvent,
  /** A turn that nobody prompted. */
  z.object({ type: z.literal("began") }),
  /** `saved`: the program keeps this turn even though it did not complete. */
  z.object({
    type: z.literal("ended"),
    outcome,
    saved: z.optional(z.boolean()),
    /** The program's name for the end of this turn, if it can fork there. It comes back in `launch.thread.fork`. */
    point: text,
  }),
  z.object({ type: z.literal("exited"), reason: z.string() }),
]);
/** What a driver reports while its agent works. */
export type AgentEvent = z.infer<typeof agentEvent>;

/** The events that make up a conversation's history. */
const pastEvent = z.object({
  at: z.number(),
  event: z.union([
    agentEvent,
    z.object({
      type: z.literal("prompted"),
      text: z.string(),
      images: z.optional(z.array(image)),
      /** It was sent into a running turn. */
      steered: z.optional(z.boolean()),
    }),
    /** The user has named the conversation. */
    z.object({ type: z.literal("titled"), title: z.string() }),
  ]),
  /** The user has rewound it in the program. */
  forgotten: z.optional(z.boolean()),
});
/** An event of a conversation that is being imported. */
export type PastEvent = z.infer<typeof pastEvent>;

/** The end of a turn in one of the program's conversations. */
export const forkPoint = z.object({ conversation: z.string(), point: z.string() });
export type ForkPoint = z.infer<typeof forkPoint>;

/** A change to any of these restarts the program. */
const threadSetup = z.object({
  /** The id of Tau's thread. */
  id: z.string(),
  /** The conversation to resume. */
  conversation: text,
  /** Given in place of `conversation`: the new conversation starts as a copy of another, up to this point. */
  fork: z.optional(forkPoint),
  /** The real paths of the folders that the thread works in besides the launch's `cwd`. */
  addedFolders: z.readonly(z.array(z.string())),
  /** Tells the model of those folders, for a program that has no way of its own to do so. */
  aboutAddedFolders: text,
  access: AccessLevel,
  policy: executionPolicy,
  mcp: mcpEntry,
  /** Given if, and only if, `access` is `sandbox`. */
  sandbox: z.optional(sandboxEntry),
  /** True if the user trusts the project's files for this program, or if the project has none. */
  trusted: z.boolean(),
});
export type ThreadSetup = z.infer<typeof threadSetup>;

const launch = z.object({
  /** The id in the manifest, which other instances share. */
  kind: z.string(),
  label: z.string(),
  /** The provider that names its models. */
  provider: z.string(),
  executable: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.optional(z.string())),
  cwd: z.string(),
  /** The runtime's own folder in Tau's state. */
  folder: z.string(),
  oldest: text,
  tauVersion: z.string(),
  /** Absent while the program is only asked a question. */
  thread: z.optional(threadSetup),
  /** Given in place of `thread`: the program is started for a side question, and must not write to this conversation. */
  aside: z.optional(z.partial(forkPoint)),
  /** Only conversations will be listed and recalled. A driver that reads them from files need not start its program. */
  readsHistory: z.optional(z.boolean()),
});
/** How a driver is to start its program. */
export type Launch = z.infer<typeof launch>;

const agentPrompt = z.object({
  id: z.string(),
  text: z.string(),
  /** The part of Tau's transcript that the program has missed. It goes before the text. */
  context: text,
  images: z.array(z.object({ path: z.string(), mime: z.string() })),
  model: text,
  thinking: text,
  mode: text,
  /** The conversation was imported. Unless `earlier-totals` is reported, this turn's running totals count as its past. */
  needsTotals: z.optional(z.boolean()),
});
/** A prompt as a driver gets it. */
export type AgentPrompt = z.infer<typeof agentPrompt>;

const sideAnswer = z.object({
  text: z.string(),
  /** For each model, as in the event `spent`. */
  spent: z.optional(z.array(z.object({ model: z.string(), spent: spending, total: text }))),
});
export type SideAnswer = z.infer<typeof sideAnswer>;

/** The reasons for a failed start that have a remedy of their own. They travel as a refusal's code. */
export const SIGNED_OUT = "forbidden";
export const CONVERSATION_LOST = "not-found";
export const TOO_OLD = "invalid";

/** Served by the worker. */
export const agent = {
  path: "actor/agent",
  protocol: {
    messages: {
      /** Starts the program and does the handshake. */
      greet: repeatable("owner", launch.shape, z.object({ version: text })),
      /** Answers with the conversation's name. */
      open: repeatable("owner", {}, z.string()),
      run: repeatable("owner", agentPrompt.shape),
      steer: repeatable("owner", agentPrompt.shape),
      interrupt: repeatable("owner", {}),
      "stop-sub-agent": repeatable("owner", { id: z.string() }),
      "side-question": repeatable("owner", { text: z.string(), model: text }, sideAnswer),
      close: repeatable("owner", {}),
      describe: repeatable("owner", {}, z.extend(catalog, { account: text, signsOut: z.optional(z.boolean()) })),
      commands: repeatable("owner", {}, z.array(slashCommand)),
      /** With `only`, the others may be left out. */
      conversations: repeatable("owner", { only: text }, z.array(conversationInfo)),
      /** Sends a conversation's past to the owner, in batches. */
      recall: repeatable("owner", { conversation: z.string() }),
      "sign-in": repeatable("owner", {}),
      "sign-out": repeatable("owner", {}),
    },
  },
};

/** Served by the host to one such worker. */
export const agentOwner = {
  path: "agent-owner",
  protocol: {
    messages: {
      report: repeatable("owner", { events: z.array(agentEvent), subAgent: text }),
      recalled: repeatable("owner", { past: z.array(pastEvent) }),
      /** Answers with the reason to refuse one of the program's own calls, if there is one. */
      gate: repeatable("owner", toolRequest.shape, text),
      ask: repeatable("owner", { question: newQuestion, subAgent: text }, answer),
      noted: repeatable("owner", signInNote.shape),
    },
  },
};
