import { randomBytes } from "node:crypto";
import type { AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { repeated, unknownEvent, unknownRow } from "../../../machines/host/unknown-events.ts";
import { type ItemOf, MAX_TEXT_LENGTH, OUTPUT_TAIL_LENGTH, tailOf } from "../../../machines/protocol/transcript.ts";
import { type Entry, textOf } from "../journal/entries.ts";
import { itemsOf, resultOf } from "../journal/items.ts";
import { PI_EVENTS } from "./event-kinds.ts";
import type { Reporter } from "./reporter.ts";

const SHELL_OUTPUT_MS = 100;

type EventOf<Type> = Extract<AgentSessionEvent, { type: Type }>;

/** Pi's events as changes to items. Each of Pi's carries all the text so far; only what is new is passed on. */
export class ItemStream {
  readonly #reporter: Reporter;
  /** Starts the ids of the reply that is streaming, which has no entry yet. */
  #key = "";
  /** The text sent so far, by item id. */
  readonly #streamed = new Map<string, string>();
  readonly #calls = new Map<string, { id: string; output: string }>();
  /** This run's rows for unknown events, by kind. */
  readonly #unknown = new Map<string, ItemOf<"notice">>();

  #shell: { finish(entry: Entry): void } | undefined;

  constructor(reporter: Reporter) {
    this.#reporter = reporter;
  }

  follow(event: AgentSessionEvent): void {
    if (event.type === "message_start" && event.message.role === "assistant")
      this.#key = randomBytes(4).toString("base64url");
    else if (event.type === "message_update") this.#addText(event.assistantMessageEvent);
    else if (event.type === "tool_execution_update") this.#addOutput(event);
    else if (event.type === "compaction_start") this.#say("Compacting the conversation");
    else if (event.type === "auto_retry_start" || event.type === "summarization_retry_scheduled")
      this.#say(`Trying again (${event.attempt} of ${event.maxAttempts})`);
    else if (/^(compaction_end|auto_retry_end|summarization_retry_finished)$/.test(event.type)) this.#say(undefined);
    else if (event.type === "agent_start") this.#unknown.clear();
    else if (!Object.hasOwn(PI_EVENTS, event.type)) this.#addUnknown(event);
    // A compaction that the user asked for fails its turn, which says so.
    if (event.type === "compaction_end" && event.errorMessage && event.reason !== "manual")
      this.#reporter.notice("warning", event.errorMessage);
  }

  /** Shows a command that the user typed. Returns the function that takes its output. */
  beginShell(command: string): (chunk: string) => void {
    const call = randomBytes(4).toString("hex");
    const [item] = itemsOf({
      type: "message",
      id: call,
      timestamp: new Date().toISOString(),
      message: { role: "bashExecution", command },
    });
    if (item?.kind !== "tool") return () => {};
    const { id } = item;
    let output = "";
    let timer: NodeJS.Timeout | undefined;
    this.#reporter.report({ type: "item-added", item: { ...item, entry: undefined, status: "running" } });
    this.#shell = {
      finish: (entry) => {
        clearTimeout(timer);
        this.#shell = undefined;
        this.#reporter.report({
          type: "item-changed",
          id,
          patch: { ...itemsOf(entry)[0], id, at: item.at, endedAt: Date.now() },
        });
      },
    };
    return (chunk) => {
      output = (output + chunk).slice(-2 * OUTPUT_TAIL_LENGTH);
      timer ??= setTimeout(() => {
        timer = undefined;
        this.#reporter.report({ type: "item-changed", id, patch: tailOf(output) });
      }, SHELL_OUTPUT_MS);
    };
  }

  /** An entry is in the file: its items are final. */
  written(entry: Entry): void {
    const { role, toolCallId = "" } = entry.message ?? {};
    if (role === "toolResult") return this.#finishCall(toolCallId, entry);
    if (role === "bashExecution" && this.#shell) return this.#shell.finish(entry);
    if (role === "assistant") this.#say(undefined);

    for (const item of itemsOf(entry, role === "assistant" && this.#key ? this.#key : entry.id)) {
      const sent = this.#streamed.get(item.id);
      this.#streamed.delete(item.id);
      if (sent !== undefined) {
        const patch = {
          entry: item.entry,
          at: item.at,
          streaming: false,
          forgotten: item.forgotten,
          text: sent === item.text ? undefined : item.text,
        };
        this.#reporter.report({ type: "item-changed", id: item.id, patch });
      } else if (item.kind === "tool" && role === "assistant" && !item.forgotten) {
        this.#calls.set(item.call, { id: item.id, output: "" });
        this.#reporter.report({ type: "item-added", item: { ...item, status: "running" } });
      } else this.#reporter.report({ type: "item-added", item });
    }
    if (role === "assistant") this.#key = "";
  }

  #say(activity: string | undefined): void {
    this.#reporter.report({ type: "activity-changed", activity });
  }

  #addUnknown(event: AgentSessionEvent): void {
    const row = unknownRow(unknownEvent(event.type, event));
    const known = this.#unknown.get(event.type);
    const patch = known && repeated(known, row);
    const item = known ? { ...known, ...patch } : { ...row, id: crypto.randomUUID(), at: Date.now() };
    this.#unknown.set(event.type, item);
    this.#reporter.report(patch ? { type: "item-changed", id: item.id, patch } : { type: "item-added", item });
  }

  #addText(update: EventOf<"message_update">["assistantMessageEvent"]): void {
    if (update.type === "toolcall_start") return this.#say("Preparing a tool call");
    if ((update.type !== "text_delta" && update.type !== "thinking_delta") || update.delta === "") return;
    const id = `${this.#key}.${update.contentIndex}`;
    const sent = this.#streamed.get(id);
    const text = update.delta.slice(0, MAX_TEXT_LENGTH - (sent?.length ?? 0));
    if (text === "") return;
    this.#streamed.set(id, (sent ?? "") + text);
    if (sent !== undefined) return this.#reporter.report({ type: "text-added", id, text });
    const kind = update.type === "text_delta" ? "assistant" : "thinking";
    this.#reporter.report({ type: "item-added", item: { kind, id, at: Date.now(), text, streaming: true } });
  }

  #addOutput({ toolCallId, partialResult }: EventOf<"tool_execution_update">): void {
    const call = this.#calls.get(toolCallId);
    const output = textOf((partialResult as { content?: unknown } | undefined)?.content);
    if (!call || output === call.output) return;
    const added = output.startsWith(call.output) ? tailOf(output.slice(call.output.length)) : undefined;
    call.output = output;
    if (added && !added.clipped) this.#reporter.report({ type: "text-added", id: call.id, text: added.text });
    else this.#reporter.report({ type: "item-changed", id: call.id, patch: tailOf(output) });
  }

  #finishCall(toolCallId: string, entry: Entry): void {
    const call = this.#calls.get(toolCallId);
    this.#calls.delete(toolCallId);
    if (!call) return;
    const patch = resultOf(entry);
    const unchanged = textOf(entry.message?.content) === call.output;
    this.#reporter.report({
      type: "item-changed",
      id: call.id,
      patch: unchanged ? { ...patch, text: undefined } : patch,
    });
  }
}
