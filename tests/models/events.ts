import type { AnyEventObject } from "xstate";
import type { Model, Step } from "./model.ts";

export type Events = readonly AnyEventObject[];
export type StepWithEvents = Step & { readonly events: Events };

/** The steps of each path, which they identify by sharing its list of effects. */
const paths = new WeakMap<Step["all"], Set<Step>>();

/** Gives invariants every event of the path so far, for a model that must tell events apart by their data. */
export function withEvents(invariants: Record<string, (step: StepWithEvents) => boolean>): Model["invariants"] {
  const extended = (step: Step): StepWithEvents => {
    const steps = (paths.get(step.all) ?? new Set()).add(step);
    paths.set(step.all, steps);
    return { ...step, events: [...steps].map(({ event }) => event) };
  };
  return Object.fromEntries(
    Object.entries(invariants).map(([sentence, holds]) => [sentence, (step: Step) => holds(extended(step))]),
  );
}
