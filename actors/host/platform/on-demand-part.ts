import { type Actor, waitFor } from "xstate";
import { createActorWith, type EffectsOf } from "../../../machines/effects.ts";
import { onDemandPartMachine } from "../../../machines/kit/on-demand-part.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { Served } from "../../../transports/served.ts";
import { kitStopped } from "./relay.ts";
import type { PartListener, Running } from "./start-part.ts";

interface OnDemandOptions {
  readonly clock: Clock;
  readonly endsWhenIdle: boolean;
  readonly findPlace: () => Promise<void>;
  readonly run: (listener: PartListener) => Running;
}

/** A kit's worker or window part, whether or not it runs. */
export class OnDemandPart {
  readonly #actor: Actor<typeof onDemandPartMachine>;
  #running: Running | undefined;

  constructor({ clock, endsWhenIdle, findPlace, run }: OnDemandOptions) {
    const part: EffectsOf<typeof onDemandPartMachine>["part"] = (report) => {
      const ended = (error: unknown): void => report({ type: "ended", error });
      try {
        this.#running = run({
          broke: (reason) => ended(new Refusal("disconnected", reason)),
          busy: (isBusy) => report({ type: isBusy ? "asked" : "answered" }),
        });
        this.#running.started.then(() => report({ type: "started" }), ended);
      } catch (error) {
        ended(error);
      }
      return () => {
        this.#running?.stop();
        this.#running = undefined;
      };
    };
    this.#actor = createActorWith(onDemandPartMachine, { findPlace, part }, { clock, input: { endsWhenIdle } }).start();
  }

  async actorAt(path: string): Promise<Served> {
    this.#actor.send({ type: "needed" });
    const { context } = await waitFor(this.#actor, (snapshot) => !snapshot.hasTag("pending"));
    if (context.error || !this.#running) throw context.error ?? kitStopped();
    return this.#running.actorAt(path);
  }

  stop(): void {
    this.#actor.send({ type: "ended", error: kitStopped() });
  }
}
