import { foldTodos } from "../../../machines/host/todos.ts";
import { repeated, unknownRow } from "../../../machines/host/unknown-events.ts";
import type { AgentEvent, AgentImage } from "../../../machines/protocol/agent.ts";
import type { Outcome } from "../../../machines/protocol/prompt.ts";
import {
  clip,
  diffFields,
  type Item,
  type ItemEvent,
  type ItemOf,
  MAX_INPUT_LENGTH,
  MAX_SUBJECT_LENGTH,
  MAX_TEXT_LENGTH,
  tailOf,
} from "../../../machines/protocol/transcript.ts";
import type { Transcript } from "../store/transcripts.ts";

type EventOf<Type> = Extract<AgentEvent, { type: Type }>;
type AgentMessage = ItemOf<"assistant" | "thinking">;

/** Further kinds of unknown event in one turn share a row. */
const MAX_UNKNOWN_KINDS = 20;

/** Turns what an agent reports into items, stores them, and then shows them. */
export class Recorder {
  /** The gates' refusals in this turn. The agent repeats each at the end of the failed call's output. */
  refusals: string[] = [];
  stopping = false;
  readonly #transcript: Transcript;
  readonly #now: () => number;
  readonly #show: (event: ItemEvent) => void;
  /** This turn's rows for unknown events, by kind. */
  readonly #unknown = new Map<string, ItemOf<"notice">>();
  #said: { id: string; item: AgentMessage; stored: number } | undefined;
  /** This turn's calls, by the agent's names for them. `output` is dropped once a call has ended. */
  readonly #calls = new Map<string, { item: ItemOf<"tool">; output: string; diff?: string }>();

  constructor(transcript: Transcript, now: () => number, show: (event: ItemEvent) => void) {
    this.#transcript = transcript;
    this.#now = now;
    this.#show = show;
  }

  /** Whether a call is open that may have started a process. */
  get runsCommand(): boolean {
    return this.#calls.values().some(({ item }) => item.status === "running" && /^(run|other)$/.test(item.action));
  }

  record(event: AgentEvent): void {
    if (event.type === "said") this.#say(event);
    else if (event.type === "tool") this.#call(event);
    else if (event.type === "output-added") this.#addOutput(event);
    else if (event.type === "notice") this.notice(event.level, event.text, { detail: event.detail });
    else if (event.type === "unknown") this.#addUnknown(event);
    else if (event.type === "todos" || event.type === "todo")
      this.#transcript.note({ todos: foldTodos(this.#transcript.facts.todos ?? [], event) });
    else if (event.type === "spent") this.#transcript.spend(this.#now(), event.model, event.spent, event.total);
    else if (event.type === "context")
      this.#transcript.note({ contextTokens: event.tokens, ...(event.window && { contextWindow: event.window }) });
  }

  prompted(text: string, more: { prompt?: string; steered?: boolean } = {}, images: readonly AgentImage[] = []): void {
    this.#closeUnknown();
    const common = this.#next();
    this.#add({ kind: "user", ...common, ...more, text: clip(text, MAX_TEXT_LENGTH), ...this.#keep(common, images) });
  }

  notice(
    level: "info" | "warning" | "error",
    text: string,
    more: { prompt?: string; detail?: string; raw?: string } = {},
  ): void {
    const detail = more.detail && clip(more.detail, MAX_TEXT_LENGTH);
    this.#add({ kind: "notice", ...this.#next(), ...more, level, detail, text: clip(text, MAX_INPUT_LENGTH) });
  }

  /** Closes what is open, and says how the turn ended unless it ended well. */
  endTurn(outcome?: Outcome): void {
    this.#endText();
    this.stopping ||= outcome?.kind === "stopped";
    for (const [call, { item }] of this.#calls) if (item.status === "running") this.#end(call, "unfinished", {});
    this.#calls.clear();
    this.#closeUnknown();
    this.refusals = [];
    this.stopping = false;
    if (outcome?.kind === "stopped") this.notice("info", "Stopped.");
    else if (outcome?.reason) this.notice("error", outcome.reason, { raw: outcome.raw });
  }

  #next(): Pick<Item, "id" | "at"> & { entry: string } {
    this.#endText();
    return { ...this.#transcript.next(), at: this.#now() };
  }

  #add(item: Item): void {
    this.#transcript.put(item);
    this.#show({ type: "item-added", item });
  }

  #keep({ entry }: Pick<Item, "entry">, images: readonly AgentImage[] = []): { images?: string[] } {
    images.forEach((image, index) => this.#transcript.putImage(`${index}:${entry}`, image));
    return images.length > 0 ? { images: images.map((_, index) => `${index}:${entry}`) } : {};
  }

  #addUnknown(event: EventOf<"unknown">): void {
    const isListed = this.#unknown.has(event.kind) || this.#unknown.size < MAX_UNKNOWN_KINDS;
    const kind = isListed ? event.kind : "other kinds";
    const row = unknownRow({ kind, data: isListed ? event.data : `${event.kind} ${event.data ?? ""}` });
    const known = this.#unknown.get(kind);
    const patch = known && repeated(known, row);
    const item = known ? { ...known, ...patch } : { ...row, ...this.#next() };
    this.#unknown.set(kind, item);
    if (!patch) return this.#add(item);
    // Once the row holds all the data that it can, its count is stored only at the end of the turn.
    if (patch.raw) this.#transcript.put(item);
    this.#show({ type: "item-changed", id: item.id, patch });
  }

  #closeUnknown(): void {
    for (const item of this.#unknown.values()) this.#transcript.put(item);
    this.#unknown.clear();
  }

  #say({ id, kind, text }: EventOf<"said">): void {
    const said = this.#said;
    if (text === "") return;
    if (said?.id !== id || said.item.kind !== kind || said.item.text.length >= MAX_TEXT_LENGTH) {
      const item: AgentMessage = { kind, ...this.#next(), text, streaming: true };
      this.#said = { id, item, stored: text.length };
      return this.#add(item);
    }
    said.item = { ...said.item, text: said.item.text + text };
    // The text is stored each time its length has doubled, so a crash keeps most of it and the total cost stays linear.
    if (said.item.text.length >= 2 * Math.max(said.stored, 100)) {
      this.#transcript.put(said.item);
      said.stored = said.item.text.length;
    }
    this.#show({ type: "text-added", id: said.item.id, text });
  }

  #endText(): void {
    const item = this.#said?.item;
    if (!item) return;
    this.#said = undefined;
    this.#transcript.put({ ...item, streaming: false });
    this.#show({ type: "item-changed", id: item.id, patch: { streaming: false } });
  }

  #call(event: EventOf<"tool">): void {
    const known = this.#calls.get(event.call);
    if (known && known.item.status !== "running") return;
    const common = known?.item ?? this.#next();
    const about = {
      name: clip(event.name ?? known?.item.name ?? "tool", 200),
      action: event.action ?? known?.item.action ?? "other",
      subject: clip(event.subject ?? known?.item.subject ?? "", MAX_SUBJECT_LENGTH),
      input: clip(event.input ?? known?.item.input ?? "{}", MAX_INPUT_LENGTH),
      ...(event.byUser && { byUser: true }),
    };
    const output = event.output ?? known?.output ?? "";
    const shown = { ...about, ...tailOf(output) };
    const item: ItemOf<"tool"> = { ...common, kind: "tool", call: common.entry ?? "", status: "running", ...shown };
    const diff = event.diff ?? known?.diff;
    this.#calls.set(event.call, { item, output, diff });
    if (!known) this.#add(item);
    else this.#show({ type: "item-changed", id: item.id, patch: shown });
    if (event.status === "done" || event.status === "failed") this.#end(event.call, event.status, { ...event, diff });
  }

  #addOutput({ call, text }: EventOf<"output-added">): void {
    const known = this.#calls.get(call);
    if (known?.item.status !== "running") return;
    known.output += text;
    if (known.output.length > 2 * MAX_TEXT_LENGTH) known.output = known.output.slice(-MAX_TEXT_LENGTH);
    const added = tailOf(text);
    const { id } = known.item;
    this.#show(added.clipped ? { type: "item-changed", id, patch: added } : { type: "text-added", id, text });
  }

  #end(call: string, reported: ItemOf<"tool">["status"], { diff, images }: Partial<EventOf<"tool">>): void {
    const known = this.#calls.get(call);
    if (!known) return;
    // Some agents report a command that a stop has ended as a success.
    const status = this.stopping && reported === "done" && known.item.action === "run" ? "failed" : reported;
    const changed = diffFields(status === "done" ? (diff ?? "") : "");
    const tail = { clipped: false, ...tailOf(known.output) };
    const refusal = status === "failed" ? this.refusals.findIndex((reason) => known.output.endsWith(reason)) : -1;
    if (refusal >= 0) this.refusals.splice(refusal, 1);
    const blocked = refusal >= 0 || undefined;
    const stopped = (this.stopping && status !== "done" && !blocked) || undefined;
    const patch = {
      status,
      blocked,
      stopped,
      endedAt: this.#now(),
      ...tail,
      ...changed,
      ...this.#keep(known.item, images),
    };
    const item = { ...known.item, ...patch };
    this.#transcript.put(item, changed.changes ? diff : tail.clipped ? known.output.toWellFormed() : undefined);
    this.#calls.set(call, { item, output: "" });
    this.#show({ type: "item-changed", id: item.id, patch });
  }
}
