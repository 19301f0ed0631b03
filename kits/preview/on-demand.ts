import { Refusal, Statechart } from "tau/kit";
import { type Actor, waitFor } from "xstate";
import { previewBrowserMachine } from "./machine.ts";

export interface Making<Value> {
  /** What it leaves in `cleanUp` is undone as it closes, last first. It calls `end` if it dies. */
  launch(cleanUp: AsyncDisposableStack, end: () => void): Promise<Value>;
  idleMs(): number;
  changed(): void;
}

interface Made<Value> {
  readonly cleanUp: AsyncDisposableStack;
  value?: Value;
  failure?: unknown;
}

/** Something such as a browser or a page, which is opened when it is wanted, and closed once nobody has held it for a while. */
export class OnDemand<Value> {
  readonly #actor: Actor<typeof previewBrowserMachine>;
  #made: Made<Value> | undefined;

  constructor(making: Making<Value>) {
    const launch = async (): Promise<void> => {
      const cleanUp = new AsyncDisposableStack();
      const made: Made<Value> = (this.#made = { cleanUp });
      try {
        made.value = await making.launch(cleanUp, () => this.#made === made && void this.end());
      } catch (error) {
        throw (made.failure = error);
      }
    };
    const close = async (): Promise<void> => this.#made?.cleanUp.disposeAsync();
    this.#actor = Statechart.createActorWith(
      previewBrowserMachine,
      { launch, close },
      { delays: { idle: () => making.idleMs() } },
    ).start();
    let before = "closed";
    this.#actor.subscribe(({ value }) => {
      const now = typeof value === "string" ? value : Object.keys(value).join();
      if (now !== before) making.changed();
      before = now;
    });
  }

  get value(): Value | undefined {
    return this.is("open") ? this.#made?.value : undefined;
  }

  is(state: "closed" | "launching" | "open" | "closing" | { open: "unused" }): boolean {
    return this.#actor.getSnapshot().matches(state);
  }

  hold(): Disposable {
    this.#actor.send({ type: "held" });
    return { [Symbol.dispose]: () => this.#actor.send({ type: "released" }) };
  }

  /** Hold it first. */
  async open(): Promise<Value> {
    await waitFor(this.#actor, (now) => !now.matches("closing"));
    this.#actor.send({ type: "open" });
    const made = this.#made;
    await waitFor(this.#actor, (now) => !now.matches("launching"));
    const { value } = this;
    if (value === undefined) throw made?.failure ?? new Refusal("failed", "It was closed while it was opening.");
    return value;
  }

  async end(): Promise<void> {
    this.#actor.send({ type: "end" });
    await waitFor(this.#actor, (now) => now.matches("closed"));
  }
}
