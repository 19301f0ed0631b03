import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Peer } from "../../../machines/protocol/actor.ts";
import type { AgentEvent, AgentPrompt, Launch, PastEvent, SideAnswer } from "../../../machines/protocol/agent.ts";
import type { ConversationInfo } from "../../../machines/protocol/host.ts";
import type { NewQuestion } from "../../../machines/protocol/kit-part.ts";
import type { Catalog, SlashCommand } from "../../../machines/protocol/models.ts";
import type { Outcome } from "../../../machines/protocol/prompt.ts";
import type { Answer } from "../../../machines/protocol/question.ts";
import type { SignInNote } from "../../../machines/protocol/sign-in.ts";
import type { ToolRequest } from "../../../machines/protocol/tools.ts";

/** What a driver is given. */
export interface AgentHost {
  readonly launch: Launch;
  /** Reaches the host's actors and `services`, as far as the kit's permissions go. */
  readonly peer: Peer;
  /** Starts the program, with `launch.args` before these. Its end is the runtime's. */
  readonly spawn: (args: readonly string[], env?: NodeJS.ProcessEnv) => ChildProcessWithoutNullStreams;
  readonly report: (event: AgentEvent) => void;
  /** The reason to refuse one of the program's own calls, if the thread is read-only or a kit's gate has one. */
  readonly gate: (request: ToolRequest) => Promise<string | undefined>;
  /** Puts a card on the composer. Under full access, an approval is granted without one. */
  readonly ask: (question: NewQuestion) => Promise<Answer>;
  /** The gate, and then the card. */
  readonly approve: (request: ToolRequest, card: NewQuestion) => Promise<boolean>;
  /** The host for one of the program's own sub-agents. Its reports go to that agent's transcript, and its cards name it. */
  readonly subAgent: (id: string) => AgentHost;
  /** Tells a provider's usage limit from its other errors, and reads when the limit resets. */
  readonly outcomeOf: (error: string) => Outcome;
  /** Shows something to read or to open, during a sign-in. */
  readonly note: (note: SignInNote) => void;
}

/**
 * Translates between Tau and one program's protocol. The host's adapter machine decides when each is called. Tau has a
 * remedy for a `Refusal` with one of these codes: `forbidden` if nobody is signed in, `not-found` if the program has lost
 * the conversation, and `invalid` if its version is too old.
 */
export interface Driver {
  /** Starts the program and shakes hands. Throws if it cannot keep to `launch.thread`'s access or policy. */
  greet(): Promise<{ version?: string }>;
  /** Opens `launch.thread.conversation`, or a new one, and gives its name. */
  open(): Promise<string>;
  /** Starts a turn. Report `taken`, then what happens, then `ended`. */
  run(prompt: AgentPrompt): Promise<void>;
  steer?(prompt: AgentPrompt): Promise<void>;
  interrupt(): Promise<void>;
  /** Stops one sub-agent, while the turn goes on. `interrupt` stops them all. */
  stopSubAgent?(id: string): Promise<void>;
  /** Answers from the open conversation, or from `launch.aside`, without changing it or stopping its turn. */
  answerSideQuestion?(question: { text: string; model?: string }): Promise<SideAnswer>;
  describe(): Promise<Catalog & { account?: string; signsOut?: boolean }>;
  commands(): Promise<SlashCommand[]>;
  conversations?(only?: string): Promise<ConversationInfo[]>;
  recall?(conversation: string): Promise<PastEvent[]>;
  signIn?(): Promise<void>;
  signOut?(): Promise<void>;
}
