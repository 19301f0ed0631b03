import * as z from "zod/mini";
import { type Address, command, type FeedShape, repeatable } from "./actor.ts";
import { ownFolder } from "./folder-maker.ts";
import { statuses } from "./kit-status.ts";
import { AccessLevel, attachments, choices, releaseFields, outcome, promptFields, queuedPrompt } from "./prompt.ts";
import { answer, question } from "./question.ts";
import { patchQueue, queuePatch } from "./queue-patch.ts";
import { subAgent } from "./sub-agents.ts";
import { progress, todo } from "./todos.ts";
import { foldItems, item, itemEvents, page, spliceLatest } from "./transcript.ts";

/** The schema of a thread's id, which is safe as part of a file name and of an address. */
export const threadId = z.string().check(z.regex(/^[A-Za-z0-9][\w.-]{0,127}$/, "not a thread id"));

export const threadStatus = z.enum(["idle", "running", "waiting", "limited", "failed", "interrupted"]);
/** Whether a thread is running, waiting for the user or at rest, and how its last turn ended. */
export type ThreadStatus = z.infer<typeof threadStatus>;

/** How readily a thread's processes, and all that they start, give way to the rest of the machine. Highest first. */
export const priority = z.enum(["normal", "low", "background"]);
/** How readily a thread's processes give way to other programs. */
export type Priority = z.infer<typeof priority>;

/** A thread as lists show it. */
export const threadRow = z.object({
  id: z.string(),
  title: z.string(),
  cwd: z.string(),
  /** Where `cwd` is in a worktree: the project that the thread belongs to. */
  project: z.optional(z.string()),
  /** The real paths of the folders that it works in besides `cwd`. Absent if there is none. */
  addedFolders: z.optional(z.readonly(z.array(z.string()))),
  /** The parent of a sub-agent's thread. Lists leave such threads out, unless they are asked for children. */
  parent: z.optional(z.string()),
  runtime: z.string(),
  status: threadStatus,
  queued: z.int(),
  /** How many of the queued prompts wait for the user. Absent if none does. */
  held: z.optional(z.int()),
  updatedAt: z.number(),
  resetsAt: z.optional(z.number()),
  /** When the running turn began. */
  startedAt: z.optional(z.number()),
  progress: z.optional(progress),
  /** How the last turn that Tau ran has ended, until the next one starts. */
  lastTurn: z.optional(z.pick(outcome, { kind: true, reason: true })),
  /** What kits report about it. Absent if there is nothing. */
  statuses: z.optional(statuses),
});
/** A thread as a list shows it. */
export type ThreadRow = z.infer<typeof threadRow>;

const capabilities = z.object({
  steer: z.boolean(),
  compact: z.boolean(),
  tree: z.boolean(),
  /** An edit leaves the later turns in the transcript, where they cannot be continued. */
  linear: z.optional(z.boolean()),
  sideQuestions: z.optional(z.boolean()),
});

export const usage = z.object({
  /** In dollars, without what a subscription covered. */
  cost: z.number(),
  /** What a subscription covered, at the API's prices. */
  covered: z.number(),
  tokens: z.number(),
  /** The size of the last request. It is unknown from a compaction until the next reply. */
  contextTokens: z.optional(z.number()),
  /** Set if the runtime reports this per thread rather than in its catalog. */
  contextWindow: z.optional(z.number()),
  turns: z.int(),
});
export type Usage = z.infer<typeof usage>;

const threadInfo = z.extend(threadRow, {
  /** The running turn's phase. `slot`: it waits for a run slot. `saving`: its end could not be stored yet. */
  phase: z.optional(z.enum(["slot", "starting", "working", "stopping", "saving"])),
  /** What the runtime is doing besides answering, or why saving fails. */
  activity: z.optional(z.string()),
  /** The prompt that opened the running turn. */
  turnPrompt: z.optional(z.string()),
  /** Nobody follows the running turn: its prompt is `background`, or Tau sent it. */
  background: z.optional(z.boolean()),
  /** The prompt that would run next, if a kit blocks it. */
  blocked: z.optional(z.object({ prompt: z.string(), kit: z.string() })),
  /** How the last turn ended, until the next one starts. */
  outcome: z.optional(outcome),
  /** Resuming would run something, rather than only clear the outcome. */
  resumable: z.boolean(),
  resumeAtReset: z.boolean(),
  folderMissing: z.boolean(),
  /** For each of `addedFolders`: the folder that it is a worktree of, or else itself. */
  addedProjects: z.optional(z.array(z.string())),
  /** A kit has made the folder but not yet prepared it. That kit shows the progress. */
  unprepared: z.optional(z.boolean()),
  /** The runtime cannot find the conversation. */
  lost: z.optional(z.boolean()),
  access: AccessLevel,
  model: z.optional(z.string()),
  thinking: z.optional(z.string()),
  mode: z.optional(z.string()),
  usage: z.optional(usage),
  todos: z.optional(z.readonly(z.array(todo))),
  /** What an extension wants the window to be called. */
  windowTitle: z.optional(z.string()),
  /** The sub-agents that its runtime has started by itself, oldest first. */
  subAgents: z.optional(z.array(subAgent)),
  /** The thread is the transcript of such a sub-agent, and takes no prompts. */
  subAgent: z.optional(subAgent),
  capabilities,
});
/** Everything about a thread except its transcript, queue and questions. */
export type ThreadInfo = z.infer<typeof threadInfo>;

/** `queue` is in the order in which it will run. */
const threadView = z.extend(page, { info: threadInfo, queue: z.array(queuedPrompt), questions: z.array(question) });
/** The state of a watched thread: its info, the end of its transcript, its queue and its questions. */
export type ThreadView = z.infer<typeof threadView>;

const threadEvent = z.discriminatedUnion("type", [
  ...itemEvents,
  z.object({ type: z.literal("info-changed"), info: threadInfo }),
  z.extend(queuePatch, { type: z.literal("queue-changed") }),
  z.object({ type: z.literal("questions-changed"), questions: z.array(question) }),
  /** An extension offers text for the composer. It changes no state. */
  z.object({ type: z.literal("text-offered"), text: z.string() }),
  z.object({ type: z.literal("history-reread"), page }),
  /** Earlier items have changed too, so those that were loaded before this page are dropped. */
  z.object({ type: z.literal("history-replaced"), page }),
  z.object({ type: z.literal("older-loaded"), before: z.string(), page }),
]);
/** One change to a watched thread. */
export type ThreadEvent = z.infer<typeof threadEvent>;

export function foldThread(view: ThreadView, event: ThreadEvent): ThreadView {
  switch (event.type) {
    case "info-changed":
      return { ...view, info: event.info };
    case "queue-changed":
      return { ...view, queue: patchQueue(view.queue, event) };
    case "questions-changed":
      return { ...view, questions: event.questions };
    case "text-offered":
      return view;
    case "history-reread":
      return { ...view, ...spliceLatest(view, event.page) };
    case "history-replaced":
      return { ...view, ...event.page };
    case "older-loaded":
      // A snapshot may have replaced the view while this page of history was loading.
      if (event.before !== view.older) return view;
      return { ...view, items: [...event.page.items, ...view.items], older: event.page.older };
    default:
      return { ...view, items: foldItems(view.items, event) };
  }
}

const treeNode = z.object({
  entry: z.string(),
  parent: z.nullable(z.string()),
  role: z.enum(["user", "assistant"]),
  text: z.string(),
  /** On the branch that the thread continues from. */
  active: z.boolean(),
});
export type TreeNode = z.infer<typeof treeNode>;

const promptFate = z.union([
  outcome,
  z.object({ kind: z.enum(["held", "withdrawn"]), reason: z.optional(z.string()) }),
]);
export type PromptFate = z.infer<typeof promptFate>;

/** `outcome` is given if the last turn did not complete. */
const settled = z.object({ succeeded: z.boolean(), reason: z.optional(z.string()), outcome: z.optional(outcome) });
export type Settled = z.infer<typeof settled>;

export const searchText = z
  .string()
  .check(z.regex(/\S/, "the search text is empty"), z.maxLength(1000, "a search can be up to 1,000 characters long"));

/** A stretch of a tool's whole output. The offsets count bytes. */
const outputPart = z.object({ text: z.string(), next: z.int(), total: z.int() });
export type OutputPart = z.infer<typeof outputPart>;

const image = z.object({ mime: z.string(), bytes: z.instanceof(Uint8Array) });
export type StoredImage = z.infer<typeof image>;

export const threadTitle = z
  .string()
  .check(z.regex(/\S/, "the title is empty"), z.maxLength(500, "a title can be up to 500 characters long"));

const sideQuestionText = z
  .string()
  .check(
    z.regex(/\S/, "the question is empty"),
    z.maxLength(100_000, "a side question can be up to 100,000 characters long"),
  );

const promptId = { prompt: z.string() };
/** A prompt in the journal, and the model, thinking level and mode that it ran with. */
const storedPrompt = z.extend(choices, { prompt: item });
export type StoredPrompt = z.infer<typeof storedPrompt>;

/** Going to a prompt goes to just before it, and hands its text back to be edited. */
const returnedText = z.object({ text: z.optional(z.string()) });

const feed: FeedShape<ThreadView, ThreadEvent> = {
  access: "read",
  state: threadView,
  event: threadEvent,
  fold: foldThread,
};

export const threadProtocol = {
  feed,
  messages: {
    /** The command's id becomes the prompt's. */
    prompt: command("write", promptFields),
    /** Answers once the prompt's turn has ended, or the prompt is held or withdrawn. */
    "await-prompt": repeatable("read", promptId, promptFate),
    /** Answers once there is no turn, runnable prompt or running status left. Statuses named in `except` do not count. */
    "await-settled": repeatable("read", { except: z.optional(z.array(z.string())) }, settled),
    /** For a held prompt, this also releases the others and applies the choices, as `resume` does. */
    "send-now": command("write", { ...promptId, ...releaseFields }),
    withdraw: command("write", promptId),
    /** Lets a waiting prompt that is `blocked` run. */
    unblock: repeatable("write", promptId),
    stop: command("write", {}),
    /** Applies from the next tool call on. */
    "set-access": command("write", { access: AccessLevel }),
    /** The thread works in that folder too, from its next turn on. With `ownFolder`, it gets its own counterpart of it. */
    "add-folder": command("write", { path: z.string(), ownFolder: z.optional(ownFolder) }),
    /** Takes an added folder off the thread. Its files stay as they are. */
    "remove-folder": command("write", { path: z.string() }),
    /** A held prompt takes the choices as `withChoices` says. */
    resume: command("write", releaseFields),
    "resume-at-reset": command("write", { enabled: z.boolean() }),
    /** Another thread has done the work of this one's limited turn. It counts as completed, and held prompts go on. */
    complete: command("write", {}),
    answer: command("write", { question: z.string(), answer, attachments }),
    /** Shows another thread's question here, even between turns. The reply is empty if the question is withdrawn. */
    "relay-question": repeatable("write", { question }, z.optional(answer)),
    "take-question-back": repeatable("write", { question: z.string() }),
    /** Answered from the conversation so far, which it does not enter. A running turn goes on. */
    "side-question": repeatable("write", { text: sideQuestionText }, z.string()),
    /** Counts the usage now, since the value in the feed may lag. */
    usage: repeatable("read", {}, z.optional(usage)),

    /** `long` gets a page many times the usual length, for a jump far back. */
    history: repeatable("read", { before: z.string(), long: z.optional(z.boolean()) }, page),
    /** The entries on the active branch that hold the text, newest first. */
    find: repeatable("read", { text: searchText }, z.array(z.string())),
    "tool-output": repeatable("read", { call: z.string(), offset: z.int().check(z.minimum(0)) }, outputPart),
    image: repeatable("read", { image: z.string() }, image),
    /** The prompt that is stored under `entry`, on any branch. The reply is empty for other kinds of entry. */
    "prompt-at": repeatable("read", { entry: z.string() }, z.optional(storedPrompt)),
    tree: repeatable("read", {}, z.array(treeNode)),

    rename: command("write", {
      /** Renames only while the title is still this one. */
      from: z.optional(z.string()),
      title: threadTitle,
    }),
    /** Without `entry`, copies the whole active branch. */
    fork: command("write", { into: threadId, entry: z.optional(z.string()) }, returnedText),
    "go-to": command("write", { entry: z.string() }, returnedText),
    /** Hides `entry` and all later entries from the model, on any runtime. `go-forward` returns to `position`. */
    "go-back": command("write", { entry: z.string() }, z.object({ position: z.string() })),
    /** The position that `go-back` would answer with, for a job to store before it moves the conversation. */
    position: repeatable("write", { entry: z.string() }, z.string()),
    "go-forward": command("write", { position: z.string() }),
    /** Gives a runtime that has lost the conversation Tau's transcript in its place, and releases the queue. */
    "go-on": command("write", releaseFields),
    repair: command("write", {}),
    trash: command("write", {}),
  },
};
export type ThreadProtocol = typeof threadProtocol;

/** Returns the address of a thread, which takes prompts and can be watched. */
export function threadAt(id: string): Address<ThreadProtocol> {
  return { path: `thread/${id}`, protocol: threadProtocol };
}
