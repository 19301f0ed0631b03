// What the host needs of an agent. Runtimes differ by the optional groups that they leave out.
import type { Tally } from "../../machines/host/usage.ts";
import type { Finding } from "../../machines/protocol/host.ts";
import type { Catalog, SlashCommand } from "../../machines/protocol/models.ts";
import type { AccessLevel } from "../../machines/protocol/prompt.ts";
import type { Answer } from "../../machines/protocol/question.ts";
import type { DeliveredPrompt, RuntimeEvent, SessionTarget, SideQuestion } from "../../machines/protocol/runtime.ts";
import type { SandboxRequest } from "../../machines/protocol/sandbox.ts";
import type { SignInRequest, SignInStep } from "../../machines/protocol/sign-in.ts";
import type { SubAgent } from "../../machines/protocol/sub-agents.ts";
import type { OutputPart, Priority, StoredImage, StoredPrompt, TreeNode } from "../../machines/protocol/thread.ts";
import type { ToolRequest, ToolResult } from "../../machines/protocol/tools.ts";
import type { Page } from "../../machines/protocol/transcript.ts";
import type { RuntimeProcesses } from "../system/runtime-processes.ts";
import type { ImportTarget } from "./agents/importer.ts";
import type { Sharing } from "./sharing.ts";

export interface JournalPage extends Page {
  /** Where the journal ended when this was read. */
  readonly mark: number;
  readonly model?: string;
  readonly thinking?: string;
}

/** A runtime's stored conversations, which the host reads without starting the runtime. Each is named by a locator. */
export interface Journal {
  /** Makes an empty journal and returns its locator. */
  create(thread: { id: string; cwd: string }): string;
  /** Creates a journal from one that another host wrote. Returns its locator and title. */
  import?(thread: { id: string; cwd: string }, session: Uint8Array, origin: string): { locator: string; title: string };
  /** A number that grows with each write, or `undefined` if there is no such journal. */
  mark(locator: string): number | undefined;
  /** The newest items, or the newest as of `mark`. */
  latest(locator: string, mark?: number): JournalPage;
  before(locator: string, cursor: string, long?: boolean): Page;
  find(locator: string, text: string): Promise<string[]>;
  toolOutput(locator: string, call: string, offset: number): Promise<OutputPart>;
  image(locator: string, image: string): Promise<StoredImage>;
  /** Adds what has been written since `earlier` was counted. */
  tally(locator: string, earlier?: Tally): Promise<Tally>;
  /** The ids of the prompts written after `mark`, once they are safely on disk. */
  promptsSince(locator: string, mark: number): Set<string>;
  /** Closes the tool calls that a dead runtime left open, and adds the notice unless it is there since `mark`. */
  mend(locator: string, notice?: { text: string; mark: number }): void;
  /** Adds a line from Tau, which the model does not see. */
  addNotice(locator: string, text: string): void;
  rename(locator: string, title: string): void;
  /** Moves the journal to the file `bin`, where the runtime does not see it. This and restoring are safe to repeat. */
  trash(locator: string, bin: string): Promise<void>;
  restore(locator: string, bin: string): Promise<void>;
  /** For a runtime whose own copy of the conversation is not this journal. */
  readonly memory?: {
    isLost(locator: string): boolean;
    /** The next turn starts a new conversation, which is told all that the journal holds. */
    startOver(locator: string): void;
  };
  /** For a runtime that starts sub-agents by itself: those of this thread, or the one that this thread is. */
  subAgents?(locator: string): { subAgents?: SubAgent[]; subAgent?: SubAgent };
  readonly rewinding?: {
    /** What `forward` needs to return to the present after going back to `entry`. */
    position(locator: string, entry: string): string;
    /** Hides `entry` and all later entries from the model. */
    back(locator: string, entry: string): Promise<void>;
    forward(locator: string, position: string): Promise<void>;
  };
  readonly tree?: {
    /** Only the active branch can be continued. */
    readonly linear?: boolean;
    nodes(locator: string): Promise<TreeNode[]>;
    promptAt(locator: string, entry: string): Promise<StoredPrompt | undefined>;
    /** Returns the text of the prompt, where `entry` is one. */
    goTo(locator: string, entry: string): Promise<string | undefined>;
    /** Writes nothing. Returns where the copy will be, and the text of the prompt, where `entry` is one. */
    planFork(locator: string, into: { id: string; cwd: string }, entry?: string): { locator: string; text?: string };
    /** Both are safe to repeat. */
    fork(
      locator: string,
      into: { id: string; cwd: string; journal: string; title?: string },
      entry?: string,
    ): Promise<void>;
    discardFork(locator: string): Promise<void>;
  };
}

export interface SessionListener {
  report(event: RuntimeEvent): void;
  died(reason: string): void;
  access(): AccessLevel;
  /** For the runtime's process, before it starts anything. */
  readonly priority: Priority;
  /** Gives the reason to refuse a tool call, if there is one. No tool runs before it has answered. */
  gate(request: ToolRequest): Promise<string | undefined>;
  /** Runs a kit's tool that has passed the gate. */
  callTool(request: ToolRequest): Promise<ToolResult>;
}

/** One running runtime. What comes of `run`, `steer` and `stop` is reported to its listener. */
export interface RuntimeSession {
  prepare(target: SessionTarget): Promise<void>;
  run(prompt: DeliveredPrompt): void;
  steer(turn: string, prompt: DeliveredPrompt): void;
  stop(): void;
  answer(question: string, answer: Answer): void;
  rename(title: string): Promise<void>;
  /** Stores and reports a line from Tau, which the model does not see. */
  addNotice?(text: string): Promise<void>;
  /** Stops one of the runtime's own sub-agents, which is named by its thread. */
  stopSubAgent?(thread: string): Promise<void>;
  /** Gives `undefined` if the process cannot answer now, so that the runtime is asked instead. */
  answerSideQuestion?(text: string): Promise<string> | undefined;
  /** The runtime's processes and their descendants. Absent if Tau started none. */
  processes?(): RuntimeProcesses | undefined;
  /** Lets the runtime shut down cleanly. */
  close(): Promise<void>;
  /** Ends the process and all it started, but for earlier turns' commands. Nothing is reported or written afterwards. */
  kill(): Promise<void>;
}

export interface SignInFlow {
  /** Resolves once the credential is stored. */
  readonly ended: Promise<void>;
  answer(prompt: string, text: string): void;
  cancel(): void;
}

/** The runtime's own sign-ins. Tau passes a secret through, and never reads one back. */
export interface Accounts {
  signIn(request: SignInRequest, stepped: (step: SignInStep) => void): SignInFlow;
  signOut(provider: string): Promise<void>;
}

export interface Runtime {
  readonly id: string;
  readonly label: string;
  readonly accounts?: Accounts;
  readonly sharing?: Sharing;
  readonly journal: Journal;
  /** Whether a prompt can join a running turn. */
  readonly steers: boolean;
  /** Unless this is false, it understands the prompt `/compact`. */
  readonly compacts?: boolean;
  /** It enforces the access level and its modes itself, as a turn starts, and runs no shell commands of the user's. */
  readonly sandboxed?: boolean;
  /** Unless this is false, each of its calls passes the host's gate before it runs. */
  readonly gated?: boolean;
  /** Answers in a process of its own, from what the journal holds. Absent if the runtime cannot. */
  readonly answerSideQuestion?: (question: SideQuestion) => Promise<string>;
  /** What its whole program needs in a sandbox, or nothing if it confines its tools itself. Throws if it can do neither. */
  sandboxNeeds?(mcpUrl: string): Promise<SandboxRequest["program"]>;
  launch(listener: SessionListener): RuntimeSession;
  /** Adds to a thread what the user has since done in the agent's own program. */
  followOutside?(thread: string, target: Omit<ImportTarget, "database">): Promise<void>;
  /** Called when the user views a thread that has no process yet. With `soon`, they are typing a prompt. */
  expectLaunch?(soon: boolean): void;
  readonly models: {
    /** Changes whenever the list may have. */
    fingerprint(): Promise<string>;
    /** With `cwd`, includes what a trusted project adds. */
    list(cwd?: string): Promise<Catalog>;
  };
  commands(cwd: string): Promise<SlashCommand[]>;
  examine(): Promise<Finding[]>;
}

export interface Runtimes {
  /** It also returns a runtime that is not available now, so that its threads can be read. */
  get(id: string): Runtime;
  /** The runtimes that a new thread can use. */
  values(): readonly Runtime[];
  readonly default: string;
  /** Resolves once `values` is complete. */
  settled(): Promise<void>;
  /** As a runtime's `followOutside`, for every thread that is not working. */
  followAllOutside?(target: Omit<ImportTarget, "database">): Promise<void>;
}
