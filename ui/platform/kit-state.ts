import type { Contribution } from "../../machines/kit/slot.ts";
import { effects } from "../slots.ts";
import type { Workbench } from "../workbench.ts";

/** The time for which a kit is on in this page. */
export interface KitLife {
  /** Aborts when the kit is turned off. */
  readonly signal: AbortSignal;
  /** Registers a clean-up for that moment, such as what `subscribe` returns. */
  readonly atEnd: (undo: () => unknown) => void;
}

/** What a kit's views and commands share. It is made anew each time the kit comes on, by contributing `effect`. */
export function kitState<State>(make: (workbench: Workbench, life: KitLife) => State): {
  readonly effect: Contribution;
  readonly current: State;
} {
  let made: { state: State } | undefined;
  return {
    effect: effects.of((workbench) => {
      const ending = new AbortController();
      const { signal } = ending;
      try {
        made = { state: make(workbench, { signal, atEnd: (undo) => signal.addEventListener("abort", () => undo()) }) };
      } catch (error) {
        ending.abort();
        throw error;
      }
      return () => ending.abort();
    }),
    get current() {
      if (!made) throw new Error("A kit's state was read, but its effect is not among the kit's contributions.");
      return made.state;
    },
  };
}
