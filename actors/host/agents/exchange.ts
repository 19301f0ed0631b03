import { readFileSync } from "node:fs";
import { recapOf } from "../../../machines/host/recap.ts";
import type { AgentEvent, AgentPrompt } from "../../../machines/protocol/agent.ts";
import { STOPPED } from "../../../machines/protocol/denials.ts";
import type { Outcome } from "../../../machines/protocol/prompt.ts";
import type { DeliveredPrompt, RuntimeEvent } from "../../../machines/protocol/runtime.ts";
import { CONTINUED } from "../../../machines/protocol/transcript.ts";
import type { Transcript } from "../store/transcripts.ts";
import { recordPrefix } from "./record-prefix.ts";
import { Recorder } from "./recorder.ts";

/** About 30,000 tokens, which any agent's model has room for. */
export const RECAP_LENGTH = 120_000;
const STILL_MISSED =
  "The agent may be missing part of this conversation. Tau cannot send it with a slash command, and will send it with your next message.";

/** Passes prompts from a thread to its agent, and writes what comes back into the transcript. */
export class Exchange {
  /** The open conversation. It is stored with its first prompt, since there is nothing to lose before that. */
  conversation: string | undefined;
  readonly #transcript: Transcript;
  readonly #recorder: Recorder;
  readonly #report: (event: RuntimeEvent) => void;
  readonly #untaken = new Map<string, { prompt: DeliveredPrompt; steered: boolean; catchesUp: boolean }>();
  /** Whether the agent has seen everything in the transcript. */
  #inStep = false;
  #saved = false;
  #point: string | undefined;
  #startedAt = 0;

  constructor(transcript: Transcript, now: () => number, report: (event: RuntimeEvent) => void) {
    this.#transcript = transcript;
    this.#report = report;
    this.#recorder = new Recorder(transcript, now, report);
  }

  /** Whether the agent may have work that continues after an interrupt. */
  get hasLooseEnds(): boolean {
    return this.#recorder.runsCommand || this.#untaken.values().some(({ steered }) => steered);
  }

  beginTurn(): void {
    this.#startedAt = this.#transcript.end;
    this.#inStep = this.#missed() === "";
    this.#saved = false;
    this.#recorder.stopping = false;
    this.#point = undefined;
  }

  /** Returns the prompt as the agent gets it. Settings that it does not name are the thread's earlier ones. */
  send(prompt: DeliveredPrompt, steered: boolean): AgentPrompt {
    const { facts } = this.#transcript;
    const { id, text, images, model = facts.model, thinking = facts.thinking, mode = facts.mode } = prompt;
    const missed = steered ? "" : this.#missed();
    this.#untaken.set(id, { prompt, steered, catchesUp: missed !== "" });
    const context = missed ? recordPrefix(missed) : undefined;
    return { id, text, images, model, thinking, mode, context, needsTotals: facts.imported };
  }

  hear(event: AgentEvent): void {
    if (event.type === "taken") this.#take(event.prompt, event.withoutContext === true);
    else if (event.type === "activity") this.#report({ type: "activity-changed", activity: event.activity });
    else if (event.type === "ended") {
      this.#saved = event.saved ?? event.outcome.kind === "completed";
      this.#point = event.point;
    } else if (event.type === "mode") this.#choose({ mode: event.mode });
    else if (event.type === "conversation")
      this.#transcript.note({ conversation: (this.conversation = event.conversation), totals: undefined });
    else if (event.type === "earlier-totals") this.#transcript.note({ totals: event.totals, imported: undefined });
    else this.#recorder.record(event);
    if (/^(todos?|context)$/.test(event.type)) this.#report({ type: "tally-changed" });
  }

  /** Calls that do not succeed from now on were cut short by the user. */
  stop(): void {
    this.#recorder.stopping = true;
  }

  refused(reason: string): void {
    if (reason !== STOPPED) this.#recorder.refusals.push(reason);
  }

  /** A missing outcome means that the agent has died, and may not have saved this turn. */
  endTurn(outcome?: Outcome): void {
    this.#untaken.clear();
    const hasItems = this.#transcript.end > this.#startedAt;
    this.#recorder.endTurn(hasItems ? outcome : undefined);
    const mark = this.#transcript.end;
    if (this.#inStep && outcome && this.#saved) {
      this.#transcript.note({ told: mark });
      if (hasItems && this.conversation && this.#point !== undefined)
        this.#transcript.setForkPoint(mark, { conversation: this.conversation, point: this.#point });
    }
    if (hasItems && this.#transcript.facts.imported) this.#transcript.note({ imported: undefined });
    if (outcome && hasItems) this.#report({ type: "journal-reached", mark });
  }

  #missed(): string {
    return recapOf(this.#transcript.after(this.#transcript.facts.told ?? 0), RECAP_LENGTH);
  }

  #take(id: string, withoutContext: boolean): void {
    const sent = this.#untaken.get(id);
    if (!sent) return;
    this.#untaken.delete(id);
    const { prompt, steered, catchesUp } = sent;
    if (catchesUp && !withoutContext) this.#inStep = true;
    this.#transcript.note({ conversation: this.conversation, fork: undefined });
    const images = prompt.images.map(({ path, mime }) => ({ mime, data: readFileSync(path, "base64") }));
    const { facts } = this.#transcript;
    const { model = facts.model, thinking = facts.thinking, mode = facts.mode } = prompt;
    const about = {
      prompt: id,
      steered: steered || undefined,
      ...((model ?? thinking ?? mode) && { choices: { model, thinking, mode } }),
    };
    if (prompt.continuation) this.#recorder.notice("info", CONTINUED, { prompt: id });
    else this.#recorder.prompted(prompt.text, about, images);
    if (catchesUp && withoutContext) this.#recorder.notice("warning", STILL_MISSED);
    if (!steered) this.#choose(prompt);
  }

  addNotice(text: string): void {
    this.#recorder.notice("warning", text);
  }

  #choose(choice: Pick<DeliveredPrompt, "model" | "thinking" | "mode">): void {
    const { facts } = this.#transcript;
    const { model = facts.model, thinking = facts.thinking, mode = facts.mode } = choice;
    if (model !== facts.model || thinking !== facts.thinking || mode !== facts.mode)
      this.#transcript.note({ model, thinking, mode });
    this.#report({ type: "model-changed", model, thinking, mode });
  }
}
