import { statSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { AgentSession, AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { createActorWith } from "../../../../machines/effects.ts";
import { readableOutcome } from "../../../../machines/host/provider-errors.ts";
import { outcomeOfError } from "../../../../machines/host/provider-limit.ts";
import { piTurnMachine } from "../../../../machines/pi/turn.ts";
import { type Batch, type LiveState, sharedSession } from "../../../../machines/protocol/pi-bridge.ts";
import { type Outcome, restricts } from "../../../../machines/protocol/prompt.ts";
import { messageOf } from "../../../../machines/protocol/refusal.ts";
import type { DeliveredPrompt } from "../../../../machines/protocol/runtime.ts";
import { Feed } from "../../../../transports/feed.ts";
import { type Directory, nobodyAt, serve } from "../../../../transports/served.ts";
import { branchBackward, CUSTOM, type Entry, PROMPT_FIELD } from "../../journal/entries.ts";
import { errorOf } from "../../journal/items.ts";
import { addUsage } from "../../journal/usage.ts";
import { modelOf, storedMode } from "../../worker/choice.ts";
import { Prompter } from "../../worker/prompter.ts";
import { Reporter } from "../../worker/reporter.ts";
import { ItemStream } from "../../worker/stream.ts";

const SHARED = "This session is open in `pi` in a terminal";

function refusalOf({ images, shell, access }: DeliveredPrompt, mode: string): string | undefined {
  if (images.length > 0) return `${SHARED}, so images are attached there.`;
  if (shell) return `${SHARED}, so \`!\` commands are run there.`;
  if (restricts(access))
    return `${SHARED}, where Tau cannot enforce the access level ${access}. Choose another, or quit \`pi\`.`;
  if (mode !== "default")
    return `${SHARED}, where Tau cannot enforce the mode ${mode}. Choose the default mode, or quit \`pi\`.`;
  return undefined;
}

/** The terminal's session as Tau's turns and items. It keeps its state whether or not a host is watching. */
export class TerminalSession {
  readonly directory: Directory;
  readonly #session: AgentSession;
  readonly #journal: string;
  readonly #feed = new Feed<LiveState, Batch>(() => this.#state);
  readonly #reporter = new Reporter((events) => {
    this.#state = sharedSession.protocol.feed.fold(this.#state, { events });
    this.#feed.publish({ events });
  });
  readonly #stream = new ItemStream(this.#reporter);
  readonly #prompter = new Prompter();
  readonly #turn = createActorWith(piTurnMachine, {
    callPi: (prompt) => void this.#call(prompt),
    abort: () => this.#abort(),
    reportTurnStarted: (turn) => this.#reporter.report({ type: "turn-started", turn }),
    reportTurnEnded: ({ turn, stopped }) => this.#endTurn(turn, stopped),
  }).start();
  /** This turn's prompts. A host that has restarted may send one again. */
  readonly #taken = new Set<string>();
  #state: LiveState;
  #outcome: Outcome = { kind: "completed" };

  constructor(session: AgentSession, journal: string) {
    this.#session = session;
    this.#journal = journal;
    const mark = this.#mark ?? 0;
    this.#state = { base: mark, mark, items: [], choice: {} };
    this.#reportChoice();
    this.#followWrites();
    session.subscribe((event) => this.#follow(event));
    // Another extension may have started a run before this one was loaded.
    if (session.isStreaming) this.#turn.send({ type: "agent.started", turn: crypto.randomUUID() });

    const served = serve(
      sharedSession.protocol,
      {
        probe() {},
        run: ({ prompt }) => {
          this.#reporter.report({ type: "turn-started", turn: prompt.id });
          this.#turn.send({ type: "run", prompt });
        },
        steer: ({ turn, prompt }) => {
          // A refused prompt stays with the host, and gets the reason when its own turn comes.
          if (!this.#refusalOf(prompt)) this.#turn.send({ type: "steer", turn, prompt });
        },
        stop: () => this.#turn.send({ type: "stop" }),
        rename: ({ title }) => session.setSessionName(title),
        "add-usage": ({ spent }) => addUsage(journal, spent, this.stale ? undefined : session.sessionManager),
      },
      this.#feed,
    );
    this.directory = (path) => (path === sharedSession.path ? served : nobodyAt(path));
  }

  /** Pi's /tree moves in memory alone, and Tau reads the file. */
  moved(): void {
    this.#session.sessionManager.appendCustomEntry(CUSTOM.position);
    this.#reporter.report({ type: "branch-changed" });
  }

  /** Another program has written since Pi read the file, so a turn here would leave that part behind. */
  get stale(): boolean {
    const [last] = this.#mark === undefined ? [] : branchBackward(this.#journal);
    return last !== undefined && !this.#session.sessionManager.getEntry(last.entry.id);
  }

  /** A new session has no file before its first prompt. */
  get #mark(): number | undefined {
    return statSync(this.#journal, { throwIfNoEntry: false })?.size;
  }

  #refusalOf(prompt: DeliveredPrompt): string | undefined {
    if (this.stale)
      return `${SHARED}, which is missing messages that another program has added since. Open it again there, with /resume.`;
    return refusalOf(prompt, prompt.mode ?? storedMode(this.#session));
  }

  #followWrites(): void {
    const manager = this.#session.sessionManager;
    const persist = manager._persist.bind(manager);
    manager._persist = (written): void => {
      const entry = written as Entry;
      this.#prompter.tag(entry, this.#turn.getSnapshot().context.turn);
      if (entry.message?.role === "assistant" && entry.message.stopReason !== "toolUse") entry.tauTerminalEnd = true;
      persist(written);
      this.#stream.written(entry);
      const mark = this.#mark;
      if (mark !== undefined) this.#reporter.report({ type: "journal-reached", mark });
      if (entry.type === "model_change" || entry.type === "thinking_level_change" || entry.customType === CUSTOM.mode)
        this.#reportChoice();
    };
  }

  #follow(event: AgentSessionEvent): void {
    this.#stream.follow(event);
    // To the host, a /compact is a turn. Any other compaction is part of one.
    if (event.type === "agent_start" || (event.type === "compaction_start" && event.reason === "manual")) {
      this.#turn.send({ type: "agent.started", turn: crypto.randomUUID() });
    } else if (event.type === "agent_settled" || (event.type === "compaction_end" && event.reason === "manual")) {
      if (event.aborted) this.#outcome = { kind: "stopped" };
      this.#turn.send({ type: "agent.settled" });
    } else if (event.type === "message_end" && event.message.role === "assistant") {
      const failed = event.message.stopReason === "error";
      this.#outcome = failed
        ? readableOutcome(outcomeOfError(errorOf(event.message), Date.now()))
        : { kind: "completed" };
    }
  }

  async #call(prompt: DeliveredPrompt): Promise<void> {
    // Pi's events must not reach the turn's actor from inside its own action.
    await Promise.resolve();
    try {
      await this.#deliver(prompt);
    } catch (error) {
      this.#outcome = { kind: "failed", reason: messageOf(error) };
    }
    await nextTurn();
    this.#turn.send({ type: "call.returned" });
  }

  async #deliver(prompt: DeliveredPrompt): Promise<void> {
    const session = this.#session;
    const refusal = this.#refusalOf(prompt);
    if (refusal) throw new Error(refusal);
    const isStored = (session.sessionManager.getEntries() as Entry[]).some(
      (entry) => entry[PROMPT_FIELD] === prompt.id,
    );
    if (isStored || this.#taken.has(prompt.id)) return;
    this.#taken.add(prompt.id);
    // The terminal may have begun a turn while this prompt was on its way.
    if (!prompt.steer || !session.isStreaming) await session.waitForIdle();
    if (this.#turn.getSnapshot().matches({ busy: "stopping" }) || this.#outcome.kind === "stopped") return;
    if (storedMode(session) !== "default") session.sessionManager.appendCustomEntry(CUSTOM.mode, { text: "default" });
    await this.#prompter.deliver(session, prompt, this.#stream);
  }

  /** Aborts as Escape does, which returns queued text to the editor instead of dropping it. */
  #abort(): void {
    this.#session.extensionRunner.createContext().abort();
  }

  #endTurn(turn: string, stopped: boolean): void {
    const outcome: Outcome = stopped ? { kind: "stopped" } : this.#outcome;
    this.#outcome = { kind: "completed" };
    this.#taken.clear();
    this.#prompter.takeBack({ clearQueue: () => this.#session.pendingMessageCount > 0 && this.#abort() });
    this.#reporter.report({ type: "turn-ended", turn, outcome });
  }

  #reportChoice(): void {
    const session = this.#session;
    this.#reporter.report({
      type: "model-changed",
      model: modelOf(session),
      thinking: session.thinkingLevel,
      mode: storedMode(session),
    });
  }
}
