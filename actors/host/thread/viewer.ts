import { isDeepStrictEqual } from "node:util";
import type { QueuedPrompt } from "../../../machines/protocol/prompt.ts";
import type { Question } from "../../../machines/protocol/question.ts";
import { diffQueue } from "../../../machines/protocol/queue-patch.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import type { RuntimeEvent } from "../../../machines/protocol/runtime.ts";
import { foldThread, type ThreadEvent, type ThreadInfo, type ThreadView } from "../../../machines/protocol/thread.ts";
import { isOpen, type Item, type Page } from "../../../machines/protocol/transcript.ts";
import { Feed } from "../../../transports/feed.ts";
import { fitted } from "../paging.ts";
import type { Journal, JournalPage } from "../runtime.ts";
import { checkIsThere } from "./journal-gone.ts";

/** Past this many items, new watchers get a fresh page of the journal instead of all that has streamed. */
const WINDOW_ITEMS = 300;

/** The part of a thread's info that comes from its runtime and journal. */
export type RuntimeInfo = Pick<ThreadInfo, "activity" | "model" | "thinking" | "mode" | "windowTitle">;

export interface ViewerSource {
  readonly journal: Journal;
  readonly locator: () => string;
  readonly info: (fromRuntime: RuntimeInfo, asking: boolean) => ThreadInfo;
  readonly infoChanged: () => void;
  readonly queue: () => readonly QueuedPrompt[];
  readonly causeOf: (prompt: string) => string | undefined;
}

/** What watchers of a thread see: the end of its journal, what has streamed since, its queue and its questions. */
export class ThreadViewer {
  readonly feed = new Feed<ThreadView, ThreadEvent>(() => ({ ...this.view, items: fitted(this.view.items) }));
  readonly #source: ViewerSource;
  #view: ThreadView | undefined;
  /** The store's own objects for the prompts in the view, which tell a changed prompt without comparing texts. */
  #queue: readonly QueuedPrompt[] = [];
  #fromRuntime: RuntimeInfo = {};
  #mark: number | undefined;
  /** Prompts of the open turn that the transcript already shows. */
  readonly #shownPrompts = new Set<string>();

  constructor(source: ViewerSource) {
    this.#source = source;
  }

  get view(): ThreadView {
    if (this.#view) return this.#view;
    const { items, older } = this.#read();
    const info = this.#source.info(this.#fromRuntime, false);
    this.#queue = this.#source.queue();
    return (this.#view = { items, older, info, queue: [...this.#queue], questions: [] });
  }

  /** Publishes the info and the queue, where they have changed. */
  refresh(): void {
    const { view } = this;
    const queue = this.#source.queue().filter(({ id, state }) => state !== "sent" || !this.#shownPrompts.has(id));
    const patch = diffQueue(this.#queue, queue);
    this.#queue = queue;
    if (patch) this.#publish({ type: "queue-changed", ...patch });
    const info = this.#source.info(this.#fromRuntime, view.questions.length > 0);
    if (isDeepStrictEqual(info, view.info)) return;
    this.#publish({ type: "info-changed", info });
    this.#source.infoChanged();
  }

  show(event: Exclude<RuntimeEvent, { type: "turn-started" | "sub-agent-changed" | "sub-agent-wrote" }>): void {
    switch (event.type) {
      case "journal-reached":
        return this.#slideWindow(event.mark);
      // The journal may be ahead of the events that have arrived, so it is read only as far as they go.
      case "turn-ended":
        return this.#dropUnfinished(this.#mark);
      case "branch-changed":
        return this.reread(this.#mark);
      case "tally-changed":
      case "quota-reported":
        return;
      case "activity-changed":
        return this.#update({ activity: event.activity });
      case "model-changed":
        return this.#update({ model: event.model, thinking: event.thinking, mode: event.mode });
      case "title-set":
        return this.#update({ windowTitle: event.title });
      case "question-asked":
        return this.#setQuestions([...this.view.questions, event.question]);
      case "question-closed":
        return this.#setQuestions(this.view.questions.filter(({ id }) => id !== event.id));
      default:
        this.#publish(event.type === "item-added" ? { ...event, item: this.#withCause(event.item) } : event);
        if (event.type === "item-added" && "prompt" in event.item && event.item.prompt) {
          this.#shownPrompts.add(event.item.prompt);
          this.refresh();
        }
    }
  }

  /** The runtime's questions are closed, since whoever asked them is gone too. */
  runtimeClosed(): void {
    const { questions } = this.view;
    if (questions.some(({ relayed }) => !relayed)) this.#setQuestions(questions.filter(({ relayed }) => relayed));
    this.#dropUnfinished();
    this.catchUp();
  }

  /** The prompts of the open turn that the runtime has reported as written. */
  get shownPrompts(): ReadonlySet<string> {
    return this.#shownPrompts;
  }

  /** The open turn is settled. */
  endTurn(): void {
    this.#shownPrompts.clear();
    this.#update({ activity: undefined });
  }

  /** Shows what another program, such as the `pi` CLI, has written. */
  catchUp(): void {
    if (this.#source.journal.mark(this.#source.locator()) !== this.#mark) this.reread();
  }

  reread(mark?: number): void {
    const { items, older } = this.#read(mark);
    this.#publish({ type: "history-reread", page: { items, older } });
    this.#view = { ...this.view, items, older };
    this.refresh();
  }

  /** Marks the prompts that Tau sent. A journal has only their ids. */
  withCauses<Read extends Page>(page: Read): Read {
    return { ...page, items: page.items.map((item) => this.#withCause(item)) };
  }

  #withCause(item: Item): Item {
    if (item.kind !== "user" || item.prompt === undefined) return item;
    const cause = this.#source.causeOf(item.prompt);
    return cause === undefined ? item : { ...item, cause };
  }

  /** What never finished is not in the journal, so the model will not see it either. */
  #dropUnfinished(mark?: number): void {
    if (this.view.items.some(isOpen)) this.reread(mark);
  }

  #read(mark?: number): JournalPage {
    let page: JournalPage;
    try {
      const { journal, locator } = this.#source;
      page = this.withCauses(journal.latest(checkIsThere(journal, locator()), mark));
      this.#mark = page.mark;
    } catch (error) {
      const text = `The history could not be read: ${messageOf(error)}`;
      page = { items: [{ kind: "notice", id: "unreadable", at: 0, level: "error", text }], older: null, mark: 0 };
      this.#mark = undefined;
    }
    const { model = this.#fromRuntime.model, thinking = this.#fromRuntime.thinking } = page;
    this.#fromRuntime = { ...this.#fromRuntime, model, thinking };
    return page;
  }

  /** Watchers keep what they have: later events name only later items. */
  #slideWindow(mark: number): void {
    // An earlier read already included these items, so what has just streamed appears twice.
    if (this.#mark !== undefined && mark <= this.#mark) return this.reread(mark);
    this.#mark = mark;
    if (this.view.items.length <= WINDOW_ITEMS || this.view.items.some(isOpen)) return;
    const { items, older } = this.#read(mark);
    this.#view = { ...this.view, items, older };
  }

  #update(changes: RuntimeInfo): void {
    this.#fromRuntime = { ...this.#fromRuntime, ...changes };
    this.refresh();
  }

  #setQuestions(questions: Question[]): void {
    this.#publish({ type: "questions-changed", questions });
    this.refresh();
  }

  #publish(event: ThreadEvent): void {
    this.#view = foldThread(this.view, event);
    this.feed.publish(event);
  }
}
