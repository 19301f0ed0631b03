import type { Offering } from "../../machines/client/models/offerings.ts";
import type { Readable } from "../../machines/client/store.ts";
import { defineSlot } from "../../machines/kit/slot.ts";
import type { Workbench } from "../workbench.ts";

/** A short word on a model's row, and the sentence behind it. */
export const modelBadges =
  defineSlot<(offering: Offering) => { label: string; about: string } | undefined>("modelBadges");

/** A few words on a runtime's tab in the picker, which then wears a dot. */
export const runtimeNotes = defineSlot<(runtime: string) => string | undefined>("runtimeNotes");

/** A set of models that Shift-click adds to, in a new thread's picker. The last contribution wins. */
export interface ModelSelection {
  /** The keys of the offerings in it. */
  readonly keys: Readable<readonly string[]>;
  toggle(offering: Offering): void;
}
/** The slot for what Shift-click does in the model picker. The last contribution wins. */
export const modelSelection = defineSlot("modelSelection", (sets: readonly ModelSelection[]) => sets.at(-1));

/** Offered when a thread's picker is given another runtime's model. The last contribution wins. */
export interface RuntimeSwitch {
  readonly label: string;
  run(workbench: Workbench, thread: string, to: { runtime: string; model: string }): unknown;
}
/** The slot for what the model picker offers when a thread is given another runtime's model. The last contribution wins. */
export const runtimeSwitch = defineSlot("runtimeSwitch", (ways: readonly RuntimeSwitch[]) => ways.at(-1));

/** The path of an actor that serves `releaseDatesProtocol`. The last contribution counts. */
export const releaseDates = defineSlot<string>("releaseDates");
