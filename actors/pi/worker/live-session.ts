import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type {
  AgentSession,
  AgentSessionEvent,
  ExtensionCommandContextActions,
  InlineExtension,
} from "@earendil-works/pi-coding-agent";
import { createActorWith } from "../../../machines/effects.ts";
import { readableOutcome } from "../../../machines/host/provider-errors.ts";
import { outcomeOfError } from "../../../machines/host/provider-limit.ts";
import { piTurnMachine } from "../../../machines/pi/turn.ts";
import type { Outcome } from "../../../machines/protocol/prompt.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { DeliveredPrompt, SessionTarget } from "../../../machines/protocol/runtime.ts";
import { killTagged, TAG_VARIABLE } from "../../system/process-tags.ts";
import { CUSTOM } from "../journal/entries.ts";
import { errorOf } from "../journal/items.ts";
import { setupFingerprint } from "../setup.ts";
import { BlockedCalls } from "./blocked-calls.ts";
import { replaceBuiltinTools } from "./builtin-tools.ts";
import { leaveCommandsAlone } from "./child-pi.ts";
import { modelOf } from "./choice.ts";
import { extensionUi } from "./extension-ui.ts";
import { Modes } from "./modes.ts";
import { Prompter } from "./prompter.ts";
import { Questions } from "./questions.ts";
import type { Reporter } from "./reporter.ts";
import { pi } from "./sdk.ts";
import { createServices, problemsOf } from "./services.ts";
import type { SessionEnvironment } from "./session-environment.ts";
import { SessionFile } from "./session-file.ts";
import { ItemStream } from "./stream.ts";
import { askForTrust, storedTrust } from "./trust.ts";

interface Opened {
  readonly session: AgentSession;
  readonly file: SessionFile;
  readonly modes: Modes;
  /** Everything that the session was built from, besides its file. */
  readonly basis: string;
}

type FromKits = (target: SessionTarget, modes: Modes) => InlineExtension[];

const SHUTDOWN_DEADLINE_MS = 1500;

/** The Pi session of one thread. */
export class LiveSession {
  readonly questions: Questions;
  readonly turn = createActorWith(piTurnMachine, {
    callPi: (prompt) => void this.#call(prompt),
    abort: () => this.#abort(),
    reportTurnStarted: (turn) => this.#reporter.report({ type: "turn-started", turn }),
    reportTurnEnded: ({ turn, stopped }) => this.#endTurn(turn, stopped),
  }).start();
  /** The thread that it serves. */
  target: SessionTarget | undefined;
  readonly #reporter: Reporter;
  readonly #environment: SessionEnvironment;
  readonly #fromKits: FromKits;
  readonly #stream: ItemStream;
  readonly #prompter = new Prompter();
  #opened: Opened | undefined;
  #outcome: Outcome = { kind: "completed" };
  #trustPutOff = false;
  #isReleased = false;

  constructor(reporter: Reporter, environment: SessionEnvironment, fromKits: FromKits) {
    this.#environment = environment;
    this.#fromKits = fromKits;
    this.#reporter = reporter;
    this.#stream = new ItemStream(reporter);
    this.questions = new Questions(reporter);
  }

  async prepare(target: SessionTarget): Promise<void> {
    this.target = target;
    const trusted = await this.#trust(target);
    const setup = [pi.getAgentDir(), ...(trusted ? [join(target.cwd, ".pi")] : [])].map((folder) =>
      setupFingerprint(folder),
    );
    const basis = JSON.stringify([
      target.journal,
      target.cwd,
      target.addedFolders,
      trusted,
      setup,
      target.sandbox?.command,
      target.kitAdditions,
    ]);
    // A session without a model is opened again, since the user may have signed in meanwhile.
    if (this.#opened?.basis === basis && !this.#opened.file.stale && modelOf(this.#opened.session)) return;
    await this.close("resume");

    this.#environment.enter(target.cwd, target.kitAdditions.variables);
    const modes = new Modes();
    const services = await createServices(
      target.cwd,
      trusted,
      modes,
      this.#fromKits(target, modes),
      target.addedFolders,
    );
    const blocked = new BlockedCalls();
    const file = new SessionFile(target.journal, target.cwd, {
      isReleased: () => this.#isReleased,
      inTurn: () => this.turn.getSnapshot().matches("busy"),
      beforeWrite: (entry) => {
        this.#prompter.tag(entry, this.turn.getSnapshot().context.turn);
        blocked.tag(entry);
        if (entry.message?.isError && this.turn.getSnapshot().matches({ busy: "stopping" })) entry.tauStopped = true;
      },
      written: (entry) => {
        this.#stream.written(entry);
        this.#reporter.report({ type: "journal-reached", mark: file.mark });
      },
    });
    const { session, modelFallbackMessage } = await pi.createAgentSessionFromServices({
      services,
      sessionManager: file.manager,
    });
    if (this.#isReleased) return session.dispose();
    this.#opened = { session, file, modes, basis };
    for (const problem of problemsOf(services)) this.#reporter.notice("warning", problem);
    if (modelFallbackMessage?.includes("Could not restore")) this.#reporter.notice("warning", modelFallbackMessage);

    blocked.follow(session);
    const replaceTools = (): void => {
      replaceBuiltinTools(session, pi, target);
      leaveCommandsAlone(session);
    };
    replaceTools();
    session.subscribe((event) => this.#follow(event));
    await session.bindExtensions({
      mode: "rpc",
      uiContext: extensionUi(
        this.questions,
        this.#reporter,
        modes.bus,
        services.resourceLoader.getExtensions().extensions.map(({ path }) => path),
      ),
      commandContextActions: this.#commandActions(session, replaceTools),
      onError: ({ extensionPath, error }) =>
        this.#reporter.notice("warning", `The extension ${extensionPath} failed: ${error}`),
    });
    modes.restore(session);
    this.#reportModel();
  }

  /** The open session, unless another program has written to its file since. */
  get current(): AgentSession | undefined {
    return this.#opened?.file.stale ? undefined : this.#opened?.session;
  }

  addNotice(text: string): void {
    this.#opened?.file.manager.appendCustomEntry(CUSTOM.notice, { text });
  }

  rename(title: string): void {
    if (!this.#opened || (this.#opened.file.stale && this.turn.getSnapshot().matches("idle")))
      throw new Error("The session must be read again first.");
    this.#opened.session.setSessionName(title);
  }

  async close(reason: "quit" | "resume"): Promise<void> {
    const session = this.#opened?.session;
    if (!session) return;
    this.questions.dismissAll();
    session.abortBash();
    await session.abort();
    await Promise.race([
      session.extensionRunner.emit({ type: "session_shutdown", reason }),
      sleep(SHUTDOWN_DEADLINE_MS),
    ]);
    session.dispose();
    this.#opened = undefined;
    // A refreshed sign-in that is not written is lost, and the old one no longer works.
    await session.modelRuntime.settleCredentialWrites();
  }

  /** Does for a session of a shared worker what the end of its process would do. Tells whether all its work has ended. */
  async release(): Promise<boolean> {
    this.#isReleased = true;
    this.turn.stop();
    this.#abort();
    const closed = this.close("quit").then(
      () => true,
      () => false,
    );
    const isIdle = await Promise.race([closed, sleep(2 * SHUTDOWN_DEADLINE_MS, false)]);
    // A session that is stuck would otherwise go on paying to keep the provider's cache warm.
    this.#opened?.session.dispose();
    return isIdle;
  }

  async #trust(target: SessionTarget): Promise<boolean> {
    let trusted = storedTrust(target.cwd);
    if (trusted === undefined && target.unattended) {
      this.#reporter.notice(
        "warning",
        `${target.cwd} is not trusted, so its own Pi settings, extensions and skills were not loaded.`,
      );
    } else if (trusted === undefined && !this.#trustPutOff) {
      trusted = await askForTrust(target, this.questions);
      this.#trustPutOff = trusted === undefined;
    }
    return trusted === true;
  }

  async #call(prompt: DeliveredPrompt): Promise<void> {
    // Pi's events must not reach the turn's actor from inside its own action.
    await Promise.resolve();
    try {
      if (!this.#opened || this.#isReleased) throw new Error("The session is not open.");
      const { session, modes } = this.#opened;
      if (prompt.mode !== undefined) modes.choose(session, prompt.mode);
      modes.bus.emit("tau:access", prompt.access);
      if (prompt.shell) this.#tagProcesses();
      await this.#prompter.deliver(session, prompt, this.#stream);
    } catch (error) {
      this.#outcome = { kind: "failed", reason: messageOf(error) };
    }
    // A command that sends a message has started its run by then, and the turn goes on.
    await nextTurn();
    this.turn.send({ type: "call.returned" });
  }

  #abort(): void {
    this.questions.dismissAll();
    // Pi would take up queued steering even after an abort.
    this.#opened?.session.clearQueue();
    this.#opened?.session.abortBash();
    void this.#opened?.session.abort();
  }

  #follow(event: AgentSessionEvent): void {
    // Nobody prompted this run, so nothing has read the file again, and the model would get an old history.
    if (this.turn.getSnapshot().matches("idle") && this.#opened?.file.stale) {
      if (event.type === "agent_start") this.#declineRun();
      return;
    }
    this.#stream.follow(event);
    if (event.type === "agent_start") {
      this.turn.send({ type: "agent.started", turn: crypto.randomUUID() });
      this.#reportModel();
    } else if (event.type === "agent_settled") {
      if (event.aborted) this.#outcome = { kind: "stopped" };
      this.turn.send({ type: "agent.settled" });
    } else if (event.type === "message_end" && event.message.role === "assistant") {
      const failed = event.message.stopReason === "error";
      this.#outcome = failed
        ? readableOutcome(outcomeOfError(errorOf(event.message), Date.now()))
        : { kind: "completed" };
    } else if (event.type === "tool_execution_start") {
      this.#tagProcesses();
    } else if (event.type === "turn_end") {
      this.#environment.env[TAG_VARIABLE] = this.#environment.tag;
    }
  }

  #declineRun(): void {
    this.#reporter.notice(
      "warning",
      "An extension tried to start a turn after another program had written to the session. It was not run.",
    );
    void this.#opened?.session.abort();
  }

  /** Whatever a tool starts inherits this, so a stop finds it even after it has left its process group. */
  #tagProcesses(): void {
    this.#environment.env[TAG_VARIABLE] = this.#turnTag();
  }

  #turnTag(turn = this.turn.getSnapshot().context.turn): string {
    return `${this.#environment.tag}${encodeURIComponent(turn)}/`;
  }

  #endTurn(turn: string, stopped: boolean): void {
    const outcome: Outcome = stopped ? { kind: "stopped" } : this.#outcome;
    this.#outcome = { kind: "completed" };
    if (this.#opened) this.#prompter.takeBack(this.#opened.session);
    this.#environment.env[TAG_VARIABLE] = this.#environment.tag;
    if (stopped) killTagged(this.#turnTag(turn));
    this.#reportModel();
    if (this.#opened?.file.stale) this.#reporter.report({ type: "branch-changed" });
    this.#reporter.report({ type: "turn-ended", turn, outcome });
  }

  #reportModel(): void {
    const session = this.#opened?.session;
    if (session)
      this.#reporter.report({
        type: "model-changed",
        model: modelOf(session),
        thinking: session.thinkingLevel,
        mode: this.#opened?.modes.current,
      });
  }

  #commandActions(session: AgentSession, reloaded: () => void): ExtensionCommandContextActions {
    const decline = async (): Promise<{ cancelled: boolean }> => {
      this.#reporter.notice(
        "warning",
        "An extension tried to switch sessions. In Tau, each session is a thread of its own.",
      );
      return { cancelled: true };
    };
    return {
      waitForIdle: () => session.waitForIdle(),
      reload: () => session.reload().finally(reloaded),
      newSession: decline,
      fork: decline,
      switchSession: decline,
      navigateTree: async (target, options) => {
        const { cancelled } = await session.navigateTree(target, options);
        if (cancelled) return { cancelled };
        session.sessionManager.appendCustomEntry(CUSTOM.position);
        this.#reporter.report({ type: "branch-changed" });
        return { cancelled };
      },
    };
  }
}
