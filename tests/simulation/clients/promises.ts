import assert from "node:assert/strict";
import type { Pending } from "../../../machines/client/outbox/pending.ts";
import { type Choices, type Prompt, withChoices } from "../../../machines/protocol/prompt.ts";
import type { SimulatedWorld } from "../world.ts";
import type { Tab } from "./tab.ts";

/** A prompt as the user knows it: by its text, which stays the same when it is sent again. */
export interface Written {
  readonly text: string;
  readonly thread: string;
  /** What the composer showed, and what a later Resume or Send now may have made of that. */
  readonly settings: Choices[];
  /** Why it must not reach the model, if the screen has said so. */
  barred?: string;
  takenBack?: boolean;
  toldTooLate?: boolean;
  sentNow?: boolean;
}

const MARKED_WITHIN_MS = 2000;

/** Remembers what the screens have told the user, and holds the system to it. */
export class Promises {
  readonly written = new Map<string, Written>();
  readonly ran: string[] = [];
  /** For each question, the answers that the user changed while none could have left the device. */
  readonly replacedAnswers = new Set<string>();
  readonly #notSent = new Set<string>();
  /** Pairs of texts that a screen has shown in this order, and those that a hold of the first alone has parted. */
  readonly #shownInOrder = new Set<string>();
  readonly #parted = new Set<string>();
  /** Pairs of which only the second was held. That order lasts unless the first is held too. */
  readonly #overtaking = new Set<string>();
  readonly #wasHeld = new Set<string>();
  /** Found inside the host's own calls, where a throw would look like a failure of the runtime. */
  readonly #broken: string[] = [];
  readonly #followed = new WeakSet<object>();
  readonly #world: SimulatedWorld;
  readonly #count: (what: string) => void;

  constructor(world: SimulatedWorld, count: (what: string) => void) {
    this.#world = world;
    this.#count = count;
    world.agent.onPrompt = (prompt, settings) => this.#broken.push(...this.#faultsOfRun(prompt, settings));
    world.agent.onAnswer = (question, answer) => {
      count("answer delivered");
      if (this.replacedAnswers.has(`${question} ${String(answer)}`))
        this.#broken.push(`An answer to ${question} was used although it was changed offline.`);
    };
  }

  /** The user has let a held prompt go on with the composer's choices. */
  released(text: string, choices: Choices): void {
    const settings = this.written.get(text)?.settings ?? [];
    settings.push(...settings.map((earlier) => withChoices(earlier, choices)));
  }

  /** Holds after every step. */
  assertKept(tabs: readonly Tab[]): void {
    const [fault] = [...this.#broken, ...this.#world.surprises];
    if (fault) assert.fail(fault as Error);
    for (const tab of tabs) this.#readScreen(tab);
    for (const { thread } of this.written.values()) {
      const feed = this.#world.host?.core.loaded.get(thread)?.viewer.feed;
      if (!feed || this.#followed.has(feed)) continue;
      this.#followed.add(feed);
      // A hold can come and go within one step.
      feed.listen({ published: (_, event: any) => event.type === "queue-changed" && this.#noteHolds(), ended() {} });
    }
    this.#noteHolds();
  }

  /** Holds once a tab has heard of the other tabs' writes. */
  assertShowsAll(tab: Tab, stored: readonly string[]): void {
    assert.deepEqual(
      tab.outbox.current.all.map(({ id }) => id).toSorted(),
      stored,
      "A tab does not list what is unsent.",
    );
    const { view } = tab;
    const shown = new Set([...tab.pending, ...(view?.items ?? [])].map(({ id }) => id));
    for (const { id, thread, content } of tab.outbox.current.prompts)
      assert(thread !== tab.thread || shown.has(id), `${content.text} is unsent and not on screen.`);
  }

  assertAllSettled(): void {
    for (const { text, takenBack, toldTooLate } of this.written.values()) {
      const ran = this.ran.includes(text);
      assert(ran || takenBack, `${text} was lost.`);
      assert(!ran || !takenBack || toldTooLate, `${text} ran although it was taken back, and nothing said so.`);
    }
    for (const pair of this.#overtaking) if (this.#wasHeld.has(pair.split(" ")[0]!)) this.#parted.add(pair);
    for (const pair of this.#shownInOrder.difference(this.#parted)) {
      const [first = "", second = ""] = pair.split(" ");
      if (!this.ran.includes(first) || !this.ran.includes(second) || this.written.get(second)!.sentNow) continue;
      assert(
        this.ran.indexOf(first) < this.ran.indexOf(second),
        `${second} overtook ${first}, which was shown before it.`,
      );
      this.#count("order checked");
    }
  }

  *#faultsOfRun({ id, text, continuation }: Prompt, { model, mode = "default" }: Choices): Generator<string> {
    if (continuation) return;
    const { barred, settings } = this.written.get(text)!;
    if (this.ran.includes(text)) yield `${text} ran twice.`;
    if (this.#notSent.has(id)) yield `${text} ran after it was shown as not sent.`;
    if (barred) yield `${text} ran although ${barred}.`;
    if (!settings.some((shown) => (shown.model ?? model) === model && (shown.mode ?? mode) === mode))
      yield `${text} ran with ${model} in ${mode} mode, and the composer showed ${JSON.stringify(settings[0])}.`;
    this.ran.push(text);
  }

  #readScreen(tab: Tab): void {
    const { pending, outbox, looksDelivered } = tab;
    const now = this.#world.clock.now();
    const isLocal = ({ id }: Pending): boolean => !tab.view?.queue.some((prompt) => prompt.id === id);
    for (const { cancelled, refusal, content } of outbox.current.all)
      if (cancelled && refusal !== undefined) this.written.get(content.text)!.toldTooLate = true;
    for (const id of looksDelivered.keys())
      if (!pending.some((prompt) => prompt.id === id && prompt.state === "next")) looksDelivered.delete(id);
    for (const [index, prompt] of pending.entries()) {
      const { id, state, content } = prompt;
      if (state === "refused" && !this.#notSent.has(id)) this.#count("shown as not sent");
      if (state === "refused") this.#notSent.add(id);
      if (state === "next" && isLocal(prompt)) {
        const since = looksDelivered.get(id) ?? now;
        looksDelivered.set(id, since);
        assert(now - since <= MARKED_WITHIN_MS, `${content.text} looks delivered, and is not.`);
      }
      // A prompt that steers stays ahead of those that have not left the device, even if the turn ends first.
      if (isLocal(prompt) && content.steer && state !== "cancelling")
        for (const later of pending.slice(index + 1)) {
          const isUntried = outbox.current.prompts.some((item) => item.id === later.id && item.untried);
          if (isUntried && !later.content.steer && later.content.text !== content.text)
            this.#shownInOrder.add(`${content.text} ${later.content.text}`);
        }
      // Where a prompt that is still on the device will steer, or whether a hold lasts until it arrives, is not known yet.
      if (prompt.continuation || state === "cancelling" || (isLocal(prompt) && content.steer)) continue;
      for (const later of pending.slice(index + 1)) {
        const isOpen = isLocal(later) ? later.content.steer : isLocal(prompt);
        if (!isOpen && !later.continuation && later.state !== "cancelling" && !this.#isStale(later, pending))
          this.#shownInOrder.add(`${content.text} ${later.content.text}`);
      }
    }
  }

  /** A tab that has yet to hear of a Send again still shows that prompt under its old id too. */
  #isStale({ id, content: { text } }: Pending, pending: readonly Pending[]): boolean {
    return this.ran.includes(text) || pending.some((other) => other.id !== id && other.content.text === text);
  }

  /** A held prompt is overtaken by any that is not. */
  #noteHolds(): void {
    const { host } = this.#world;
    for (const { text, thread } of this.written.values()) {
      const queue = host?.core.loaded.get(thread)?.viewer.view.queue ?? [];
      const held = queue.filter(({ state }) => state === "held");
      for (const prompt of held) this.#wasHeld.add(prompt.text);
      if (!held.some((prompt) => prompt.text === text) && !this.ran.includes(text))
        for (const prompt of held) {
          this.#parted.add(`${prompt.text} ${text}`);
          this.#overtaking.add(`${text} ${prompt.text}`);
        }
    }
  }
}
