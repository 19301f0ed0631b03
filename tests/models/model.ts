// What a machine's model consists of. check.ts runs it.
import type { AnyActor, AnyEventObject, AnyMachineSnapshot, AnyStateMachine } from "xstate";
import type { ManualClock } from "../support/manual-clock.ts";

export interface Effect {
  /**
   * An effect's name; for a task's end `name done` or `name failed`, and for a resource's `name released`.
   * An event for another actor is `TYPE to parent`, `TYPE to ID` or `TYPE emitted`, with the event as its argument.
   */
  readonly name: string;
  readonly args: any[];
}

/** What an invariant sees after each step. The model fails if it asks about a name that no path produces. */
export interface Step {
  readonly input: any;
  readonly event: AnyEventObject;
  /** What the model's `shows` gives after this step, and before it. */
  readonly shown: any;
  readonly wasShown: any;
  /** Whether the actor has reached a final state. */
  readonly ended: boolean;
  /** The effects of this step, and of the whole path. */
  readonly now: readonly string[];
  readonly all: readonly Effect[];
  /** The events of the whole path, for a model that must tell them apart by their data. */
  readonly events: readonly AnyEventObject[];
  /** The duration of the timer that this step set, if it set one. */
  readonly timerMs: number | undefined;
  /** Whether one of these caused the step: an event's type, `TASK done`, `TASK failed`, `after DELAY` or `init`. */
  readonly on: (...causes: string[]) => boolean;
  /** Whether the step had one of these effects. */
  readonly did: (...names: string[]) => boolean;
  /** Whether one of these tasks, resources or timers (`after DELAY`) was active before the step, or is after it. */
  readonly had: (...names: string[]) => boolean;
  readonly has: (...names: string[]) => boolean;
  // The functions below search the whole path. They take effects, and events as `on TYPE` or `on after DELAY`.
  /** Every occurrence of these names, joined by commas. */
  readonly trace: (...names: string[]) => string;
  /** Which of these names occurred last before this step, and last including this step. */
  readonly previous: (...names: string[]) => string | undefined;
  readonly latest: (...names: string[]) => string | undefined;
  /** How often `name` occurred after the last of `since`. */
  readonly count: (name: string, ...since: string[]) => number;
  /** The arguments of an effect's latest call. An event is its own only argument. */
  readonly argsOf: (name: string) => any[];
  /** The event of the step in which one of these names occurred last. */
  readonly eventBehind: (...names: string[]) => AnyEventObject | undefined;
  /** Folds the path into a value, with a reducer for each name that matters. `foldBefore` leaves out this step. */
  readonly fold: Fold;
  readonly foldBefore: Fold;
}

export type Fold = <Value>(initial: Value, reducers: Record<string, (value: Value, ...args: any[]) => Value>) => Value;

export interface Model {
  readonly machine: AnyStateMachine;
  readonly inputs?: readonly unknown[];
  readonly delays?: Readonly<Record<string, number>>;
  /** Makes the actor, not yet started, where that takes more than `createActorWith`. */
  create?(effects: never, clock: ManualClock, input: never): AnyActor;
  /** The events from outside. Timers and the ends of tasks are derived. */
  events(snapshot: AnyMachineSnapshot): AnyEventObject[];
  /** The effects that return a promise, and those that return the function that releases them. */
  readonly tasks?: readonly string[];
  readonly resources?: readonly string[];
  /** What a task can return. It returns nothing unless it is listed. */
  readonly outputs?: Readonly<Record<string, readonly unknown[]>>;
  /**
   * The system ids of the actors beside this one that it sends events to. Those, its parent and its child machines
   * are replaced by stand-ins that only record. A child is seen as a resource, and can also end if it is listed as a task.
   */
  readonly siblings?: readonly string[];
  /** Events that a resource sends, through the function that it was given. */
  readonly sentBy?: Readonly<Record<string, string>>;
  /** What the product reads from the machine's snapshot, if anything. Invariants treat it as an output, like an effect. */
  shows?(snapshot: any): unknown;
  /**
   * What tells states apart. Without it, all of the context does. Include what the model remembers of the path,
   * so that a machine which forgets something is still followed to where that matters.
   */
  abstract?(context: never, step: Step): unknown;
  /** The number of random walks for each input, where the default is too small to reach a long history. */
  readonly walks?: number;
  /** Paths that are always taken, for a history that random walks are unlikely to reach. */
  readonly paths?: readonly AnyEventObject[][];
  readonly invariants: Readonly<Record<string, (step: Step) => boolean>>;
  readonly alwaysReachable: Readonly<Record<string, (snapshot: AnyMachineSnapshot) => boolean>>;
}

/** The conditions that `implies` was given. The checker empties this before each invariant. */
export const conditions: boolean[] = [];

/** "If this, then that." The model fails if the condition holds on no path. */
export function implies(condition: boolean, consequence: boolean): boolean {
  conditions.push(condition);
  return !condition || consequence;
}
