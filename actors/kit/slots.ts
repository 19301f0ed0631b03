// The places where a kit's host part adds to the host.
import type * as z from "zod/mini";
import { type Contribution, defineSlot } from "../../machines/kit/slot.ts";
import type { JobKind } from "../../machines/protocol/job.ts";
import type { NewQuestion, ObservedEvent, TurnStart } from "../../machines/protocol/kit-part.ts";
import type { MediaBytes, MediaItem } from "../../machines/protocol/kit-services.ts";
import type { Outcome } from "../../machines/protocol/prompt.ts";
import type { Answer } from "../../machines/protocol/question.ts";
import type { SandboxEntry, SandboxRequest } from "../../machines/protocol/sandbox.ts";
import type { ExecutionPolicy, FolderVariables, ThreadCall, ToolResult } from "../../machines/protocol/tools.ts";
import type { Served } from "../../transports/served.ts";

/** One tool call, of a kit's tool or of the runtime's own. */
export interface Call<Input = unknown> extends Omit<ThreadCall, "input"> {
  readonly input: Input;
  /** Aborts when the turn is stopped. */
  readonly signal: AbortSignal;
  /** Puts a card on the thread's composer. `null` if it is dismissed or the turn is stopped. */
  readonly ask: (question: NewQuestion) => Promise<Answer>;
}

export interface Tool<Input = unknown> {
  readonly name: string;
  readonly description: string;
  /** An object's schema. */
  readonly parameters: z.ZodMiniType<Input>;
  /** It changes nothing, so a read-only thread may call it. */
  readonly readOnly?: boolean;
  /** It runs its argument `command` in a shell, so gates treat it as they do the runtime's own commands. */
  readonly runsCommand?: boolean;
  /** It waits for other threads, so its turn lends them its run slot meanwhile. */
  readonly waits?: boolean;
  /** It is offered in this mode alone. */
  readonly mode?: string;
  /** It is offered at this access level alone. */
  readonly access?: ThreadCall["access"];
  /** What it throws reaches the model as the call's error. */
  run(call: Call<Input>): ToolOutput | Promise<ToolOutput>;
}
/** What a kit's tool returns: text, or text with images. */
export type ToolOutput = string | Pick<ToolResult, "text" | "images">;
export const tools = defineSlot<Tool>("tools");

/** Defines a {@link Tool} for every runtime, which is run with a {@link Call}. Needs `tools`. */
export function defineTool<Input>(tool: Tool<Input>): Contribution {
  return tools.of(tool);
}

export interface Gate {
  /** It applies `ask` and `read-only`. While no such gate runs, those threads are refused every tool. */
  readonly enforcesAccess?: boolean;
  /** Gives the reason to refuse the call, or nothing to let it pass. */
  check(call: Call): string | undefined | Promise<string | undefined>;
}
/** The slot for checks of every tool call. It needs the permission `gates`. */
export const gates = defineSlot<Gate>("gates");

/** The slot for the function that gives the actor at `kit/<id>/<path>`. Give the same feed for the same path. */
export const actors = defineSlot<(path: string) => Served | undefined>("actors");

/**
 * The slot for listeners to threads' events. It needs `threads:read`. For `thread-deleted`, return a promise that
 * resolves once the thread's data is erased. For `host-stopping`, return one that resolves once your processes have ended.
 */
export const observers = defineSlot<(observed: ObservedEvent) => unknown>("observers");

/** A turn waits a minute at most for each. One that throws stops its kit, and the turn goes on. */
export interface TurnHook {
  /** No tool runs before it has resolved. */
  begin(start: TurnStart): Promise<void>;
  /** A call that may change something waits for it, once the gates have let that call through. */
  beforeTool?(thread: string): Promise<void>;
  /** The turn is not over before it has resolved. After a crash it comes with no `begin` and no `outcome`, and nothing waits. */
  end(thread: string, outcome?: Outcome): Promise<void>;
}
/** The slot for functions that a turn waits for. It needs `threads:write`. */
export const turnHooks = defineSlot<TurnHook>("turnHooks");

/** The slot for each {@link JobKind} that the part runs. The host asks for their steps again after a crash. Needs `files`. */
export const jobKinds = defineSlot<() => readonly JobKind[] | Promise<readonly JobKind[]>>("jobKinds");

/** What a folder's commands may reach. Core only merges these; runtimes apply the result. Needs `policy`. */
export const policies = defineSlot<(cwd: string) => ExecutionPolicy | Promise<ExecutionPolicy>>("policies");

/**
 * Environment variables for the agents, scripts, checks and terminals in a folder. Every turn waits for the answer,
 * so cache it. With `sandboxedThread`, run nothing of the project outside that thread's sandbox. Needs `subprocess`.
 */
export const variables =
  defineSlot<(cwd: string, sandboxedThread?: string) => FolderVariables | Promise<FolderVariables>>("variables");

/**
 * A text that changes with what the kit's Pi part would add. Pi's list of models is good for one stamp, and a thread
 * loads its Pi parts again at the next turn. Needs `models`.
 */
export const piStamp = defineSlot("piStamp", (sources: readonly (() => Promise<string | undefined>)[]) =>
  sources.at(-1),
);

/** The slot for the function that starts a thread's sandbox, or throws with the remedy. It needs `subprocess`. */
export const sandboxes = defineSlot(
  "sandboxes",
  (openers: readonly ((request: SandboxRequest) => Promise<SandboxEntry>)[]) => openers.at(-1),
);

export interface MediaSource {
  list(thread: string): MediaItem[] | Promise<MediaItem[]>;
  read(thread: string, id: string): MediaBytes | Promise<MediaBytes>;
}
/** Pictures and recordings of a thread's turns. Needs `media`. */
export const media = defineSlot("media", (sources: readonly MediaSource[]) => sources.at(-1));
