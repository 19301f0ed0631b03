import { Drafts } from "../../../machines/client/composer/drafts.ts";
import { carriedSettings, latestSettings } from "../../../machines/client/composer/prompt-settings.ts";
import { statusOf } from "../../../machines/client/link/connection.ts";
import { startOf } from "../../../machines/client/outbox/outbox.ts";
import { type Pending, pendingPrompts } from "../../../machines/client/outbox/pending.ts";
import type { Catalog } from "../../../machines/protocol/models.ts";
import type { Choices } from "../../../machines/protocol/prompt.ts";
import { SimulatedClient } from "../client.ts";

export const CATALOG = {
  models: ["some/small", "some/large"].map((key) => ({ key, thinkingLevels: [] })),
  modes: [{ id: "plan", label: "Plan" }],
} as unknown as Catalog;
const DEFAULTS = { model: "some/small", mode: "default" };

/** A page with one thread on screen. It shows what the page's own functions derive, without drawing it. */
export class Tab extends SimulatedClient {
  readonly drafts = new Drafts(this.storage);
  thread = "";
  /** Since when each prompt in the outbox has looked as if the host had it. */
  readonly looksDelivered = new Map<string, number>();

  /** As the page does, it drops an empty draft when it is left. */
  open(thread: string): void {
    const left = this.thread;
    this.thread = thread;
    this.drafts.isOnScreen = (id) => id === thread;
    this.looksDelivered.clear();
    if (left !== thread && this.drafts.of(left).fresh && this.drafts.of(left).text === "")
      this.drafts.put(left, undefined);
  }

  get online(): boolean {
    return statusOf(this.connection.actor.getSnapshot()) === "online";
  }

  get start() {
    return this.drafts.of(this.thread).fresh ? { cwd: "/project" } : startOf(this.outbox.current.prompts, this.thread);
  }

  get view() {
    return this.start ? undefined : this.views.view(this.thread);
  }

  get outgoing() {
    return this.outbox.current.here.filter(({ thread }) => thread === this.thread);
  }

  get pending(): Pending[] {
    return pendingPrompts(this.view ?? {}, this.outgoing, this.online);
  }

  /** What the composer shows, and what a prompt from it carries. A thread that is not loaded shows no defaults. */
  get composer(): { shown: Choices; carried: Choices } {
    const { view } = this;
    const sources = { ...view, outgoing: this.outgoing, draft: this.drafts.of(this.thread) };
    const defaults: Choices = view || this.start ? DEFAULTS : {};
    const { model = defaults.model, mode = view ? undefined : defaults.mode } = latestSettings(sources);
    return { shown: { model, mode }, carried: carriedSettings(sources, defaults, CATALOG) };
  }
}
