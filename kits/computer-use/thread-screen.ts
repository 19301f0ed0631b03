import pLimit from "p-limit";
import { messageOf, Refusal, Statechart } from "tau/kit";
import { Feed } from "tau/kit/host";
import { type Actor, waitFor } from "xstate";
import type { Call, KitHost } from "../common/host-api.ts";
import { OnDemand } from "../preview/host-api.ts";
import type { Frame, Input } from "../preview/protocol.ts";
import { checkLimits, followsOwnRules } from "../servers/host-api.ts";
import { AgentCalls, type Outcome } from "./agent-calls.ts";
import type { OpenScreen } from "./driver.ts";
import { Frames } from "./frames.ts";
import { screenControlMachine } from "./machine.ts";
import { askForOpenPrograms, askForRealScreen, kindFor, type Opener, openerFor } from "./open-screen.ts";
import { MAX_TEXT_LENGTH, type ScreenKind, type Status } from "./protocol.ts";
import { readSettings } from "./requirements.ts";
import type { ToolName, ToolUse } from "./tools.ts";

const HAND_BACK_WAIT_MS = 5 * 60_000;
const REMEMBERED_BATCHES = 20;
/** These use neither the pointer nor the keys, and so do not depend on what the agent saw last. */
const NEEDS_NO_LOOK: readonly ToolName[] = ["launch", "screenshot", "windows"];
const NOT_OPEN =
  "This thread has no display open. computer_launch opens one. A display closes when a turn is stopped, or after it has been idle.";
const OTHER_LIMITS =
  "The display that is open was started under another access level, so it cannot be used. computer_launch replaces it, which ends its programs.";

interface Session extends OpenScreen {
  readonly calls: AgentCalls;
  readonly frames: Frames;
  /** A program was launched without the question that an agent under its own rules is asked. */
  hasUnaskedPrograms?: boolean;
}

/** One thread's screen, whether or not it is open. */
export class ThreadScreen {
  readonly feed = new Feed<Status, Status>(() => this.status, 1);
  readonly control: Actor<typeof screenControlMachine>;
  readonly #host: KitHost;
  readonly #checkRoom: (kind: ScreenKind) => void;
  readonly #life: OnDemand<Session>;
  /** A model may make several calls at once, and means them in order. */
  readonly #calls = pLimit(1);
  readonly #inputs = pLimit(1);
  #batches: string[] = [];
  #request: { kind: ScreenKind; open: Opener; idleMs: number } | undefined;
  #problem: string | undefined;
  /** Aborts when whoever controls the screen now loses that control. */
  #controlled = AbortSignal.abort();

  /** `checkRoom` throws if other threads leave no room for that kind of screen. */
  constructor(host: KitHost, checkRoom: (kind: ScreenKind) => void) {
    this.#host = host;
    this.#checkRoom = checkRoom;
    this.#life = new OnDemand({
      launch: (cleanUp, end) => this.#start(cleanUp, end),
      idleMs: () => Statechart.required(this.#request).idleMs,
      changed: () => {
        this.control.send({ type: this.#life.is("open") ? "opened" : "closed" });
        this.feed.publish(this.status);
      },
    });
    const holdControl = (): (() => void) => {
      const controller = new AbortController();
      this.#controlled = controller.signal;
      return () => controller.abort();
    };
    this.control = Statechart.createActorWith(screenControlMachine, {
      agentControl: holdControl,
      userControl: () => {
        const end = holdControl();
        return () => {
          end();
          this.#life.value?.user?.release().catch(host.logged("The user's keys and buttons could not be released"));
        };
      },
      close: () => void this.close(),
    }).start();
    this.control.subscribe(() => this.feed.publish(this.status));
  }

  get status(): Status {
    const phase = this.#life.is("open") ? "open" : this.#life.is("launching") ? "opening" : "closed";
    if (phase === "closed") return { phase, isTakenOver: false, problem: this.#problem };
    return { phase, kind: this.#request?.kind, isTakenOver: this.#isTakenOver };
  }

  get #isTakenOver(): boolean {
    return this.control.getSnapshot().matches("user");
  }

  close(): Promise<void> {
    return this.#life.end();
  }

  call(use: ToolUse, call: Call): Promise<Outcome> {
    return this.#calls(async () => {
      using _held = this.#life.hold();
      call.signal.throwIfAborted();
      if (use.tool === "launch") await checkLimits(this.#host.peer, { ...call, input: use.input }, "program");
      await this.#awaitHandBack(call.signal);
      const session = await this.#sessionFor(use.tool, call);
      const { calls, frames } = session;
      if (this.#request?.kind === "private") await this.#checkPrograms(session, use.tool, call);
      // The user may have taken over during a question.
      await this.#awaitHandBack(call.signal);
      if (this.control.getSnapshot().matches({ agent: "outdated" }) && !NEEDS_NO_LOOK.includes(use.tool))
        throw new Refusal("failed", "Nothing was done, because the user has used the screen. Take a screenshot first.");
      const controlled = this.#controlled;
      frames.expectChange();
      try {
        const outcome = await calls.run(use, call, AbortSignal.any([call.signal, controlled]));
        if (outcome.picture) this.control.send({ type: "looked" });
        return outcome;
      } catch (error) {
        if (!controlled.aborted) throw error;
        const cause = this.#life.is("open") ? "The user took over" : "The screen was closed";
        throw new Refusal("failed", `${cause} before this call had finished.`);
      } finally {
        frames.expectChange();
      }
    });
  }

  async frame(seen: string | undefined): Promise<Frame | undefined> {
    using _held = this.#life.hold();
    return await this.#openSession().frames.after(seen);
  }

  async input(batch: string, events: readonly Input[]): Promise<void> {
    const { user, frames } = this.#openSession();
    if (!user) throw new Refusal("invalid", "Use your own mouse and keyboard on your screen.");
    if (!this.#isTakenOver) throw new Refusal("busy", "Take over before you use the screen.");
    if (events.some((event) => event.type === "text" && event.text.length > MAX_TEXT_LENGTH))
      throw new Refusal("invalid", "Up to 10,000 characters can be typed at once.");
    if (this.#batches.includes(batch)) return;
    this.#batches = [batch, ...this.#batches].slice(0, REMEMBERED_BATCHES);
    const controlled = this.#controlled;
    await this.#inputs(() => user.play(events, controlled)).catch((error: unknown) => {
      if (!controlled.aborted) throw error;
    });
    frames.expectChange();
  }

  /** Under an agent's own rules nothing checks its keys, so a terminal from another level would get around those rules. */
  async #checkPrograms(session: Session, tool: ToolName, call: Call): Promise<void> {
    const hasOwnRules = await followsOwnRules(this.#host.peer, call);
    if (tool === "launch" && !hasOwnRules) session.hasUnaskedPrograms = true;
    if (!hasOwnRules || !session.hasUnaskedPrograms || NEEDS_NO_LOOK.includes(tool)) return;
    await askForOpenPrograms(call);
    session.hasUnaskedPrograms = false;
  }

  #openSession(): Session {
    const session = this.#life.value;
    if (!session) throw new Refusal("not-found", "The screen has closed.");
    return session;
  }

  async #awaitHandBack(stopped: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(HAND_BACK_WAIT_MS)]);
    await Promise.allSettled([waitFor(this.control, (now) => !now.matches("user"), { signal })]);
    stopped.throwIfAborted();
    if (this.#isTakenOver)
      throw new Refusal(
        "busy",
        "The user has taken over the screen and has not handed it back. Wait for their message.",
      );
  }

  /** The call's own access decides the kind of screen, since that level may have changed since the last call. */
  async #sessionFor(tool: ToolName, call: Call): Promise<Session> {
    const { usesRealScreen, idleMs } = await readSettings(this.#host.peer);
    const kind = kindFor(call, usesRealScreen);
    const current = this.#life.value;
    if (current && this.#request?.kind === kind) return current;
    if (this.#request?.kind === "real") await this.close();
    if (kind !== "real" && tool !== "launch")
      throw new Refusal("not-found", this.#life.value ? OTHER_LIMITS : NOT_OPEN);
    const open = await openerFor(this.#host.peer, kind, call);
    this.#checkRoom(kind);
    if (kind === "real") await askForRealScreen(call);
    await this.close();
    call.signal.throwIfAborted();
    this.#request = { kind, open, idleMs };
    return this.#life.open();
  }

  async #start(cleanUp: AsyncDisposableStack, end: () => void): Promise<Session> {
    const { kind, open } = Statechart.required(this.#request);
    this.#problem = undefined;
    try {
      // Another thread may have opened its screen since this one asked.
      this.#checkRoom(kind);
      const screen = await open(cleanUp, () => {
        this.#problem = "It ended unexpectedly. The agent can open it again.";
        end();
      });
      const closed = cleanUp.adopt(new AbortController(), (controller) =>
        controller.abort(new Refusal("not-found", "The screen has closed.")),
      );
      const frames = new Frames(() => screen.driver.capture(closed.signal));
      return { ...screen, calls: new AgentCalls(this.#host.peer, screen), frames };
    } catch (error) {
      this.#problem = messageOf(error);
      throw error;
    }
  }
}
