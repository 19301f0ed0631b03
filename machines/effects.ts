// A machine declares each of its effects once, with `action`, `task` or `resource`. `createActorWith` supplies them all.
import {
  type Actor,
  type AnyStateMachine,
  type CallbackActorLogic,
  createActor,
  type EventFromLogic,
  type EventObject,
  fromCallback,
  fromPromise,
  type InputFrom,
  type OutputFrom,
  type PromiseActorLogic,
} from "xstate";
import type { Clock } from "./protocol/clock.ts";

declare const declaredEffect: unique symbol;
/** No value has this type. It tells a declared action from an `assign` that also takes params. */
export interface DeclaredEffect {
  readonly [declaredEffect]: true;
}

const KINDS = new WeakMap<object, "action" | "task" | "resource">();

function declare<StandIn extends object>(kind: "action" | "task" | "resource", standIn: StandIn): StandIn {
  KINDS.set(standIn, kind);
  return standIn;
}

function missing(): never {
  throw new Error("This effect was not provided.");
}

/** Declares an effect that is done at once. It is called with its params. */
export function action<Params = undefined>(): (context: unknown, params: NoInfer<Params> | DeclaredEffect) => void {
  return declare("action", () => missing());
}

/** Declares an effect that takes time and may fail. It is called with its input, and a signal that aborts when its state is left. */
export function task<Input = unknown, Output = void>(): PromiseActorLogic<NoInfer<Output>, NoInfer<Input>> {
  return declare("task", fromPromise<Output, Input>(missing));
}

/** Declares something that is held while a state lasts. It is called with a function that sends the machine events, and its input. */
export function resource<Input = unknown>(): CallbackActorLogic<EventObject, Input> {
  return declare("resource", fromCallback<EventObject, Input>(missing));
}

/** Returns a value of the context that the present state always has, and throws if it is missing. */
export function required<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error("The machine is in a state that needs a value which it does not have.");
  return value;
}

type Provided<Machine extends AnyStateMachine, Kind extends "actions" | "actors" | "delays"> = Required<
  NonNullable<Parameters<Machine["provide"]>[0][Kind]>
>;
type ParamsOf<Action> = Action extends (context: never, params: infer Params) => void ? Params : never;
type IsDeclared<Params> = unknown extends Params ? false : DeclaredEffect extends Params ? true : false;

type ActionsOf<Actions> = {
  [Name in keyof Actions as IsDeclared<ParamsOf<Actions[Name]>> extends true ? Name : never]: (
    params: Exclude<ParamsOf<Actions[Name]>, DeclaredEffect>,
  ) => void;
};

/** Only a resource has `undefined` as its output. */
type ActorsOf<Actors, Event> = {
  [Name in keyof Actors]: [OutputFrom<Actors[Name]>] extends [undefined]
    ? (send: (event: Event) => void, input: InputFrom<Actors[Name]>) => (() => void) | void
    : (input: InputFrom<Actors[Name]>, signal: AbortSignal) => Promise<OutputFrom<Actors[Name]>>;
};

/** The functions that a machine's effects need. A resource's returns the function that releases it. */
export type EffectsOf<Machine extends AnyStateMachine> = ActionsOf<Provided<Machine, "actions">> &
  ActorsOf<Provided<Machine, "actors">, EventFromLogic<Machine>>;

export interface ActorSetup<Machine extends AnyStateMachine> {
  readonly input?: InputFrom<Machine>;
  /** The real clock unless given. */
  readonly clock?: Clock;
  /** For delays that the machine cannot know itself, such as one from the settings. */
  readonly delays?: Partial<Provided<Machine, "delays">>;
}

/** Creates the machine's actor with those effects. It is not started yet. */
export function createActorWith<Machine extends AnyStateMachine>(
  machine: Machine,
  effects: NoInfer<EffectsOf<Machine>>,
  { input, clock, delays }: NoInfer<ActorSetup<Machine>> = {},
): Actor<Machine> {
  const given = effects as Record<string, (...args: unknown[]) => unknown>;
  const actions: Record<string, unknown> = {};
  const actors: Record<string, unknown> = {};
  const standIns = [machine.implementations.actions, machine.implementations.actors] as Record<string, object>[];
  for (const [name, standIn] of standIns.flatMap((group) => Object.entries(group))) {
    const call = (...args: unknown[]): unknown => required(given[name]).apply(effects, args);
    const kind = KINDS.get(standIn);
    if (kind === "action") actions[name] = (_: unknown, params: unknown) => call(params);
    if (kind === "task") actors[name] = fromPromise((run) => call(run.input, run.signal) as Promise<unknown>);
    if (kind === "resource") actors[name] = fromCallback((held) => call(held.sendBack, held.input) as () => void);
  }
  const provided = machine.provide({ actions, actors, delays } as never);
  return createActor(provided, { input, ...(clock && { clock }) }) as Actor<Machine>;
}
