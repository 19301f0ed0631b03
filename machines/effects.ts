// A machine declares each of its effects once, with `action`, `task` or `resource`. `createActorWith` supplies them all.
import {
  type Actor,
  type AnyActor,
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
  [Name in keyof Actors]: Actors[Name] extends AnyStateMachine
    ? (input: InputFrom<Actors[Name]>, child: Actor<Actors[Name]>) => EffectsOf<Actors[Name]>
    : [OutputFrom<Actors[Name]>] extends [undefined]
      ? (send: (event: Event) => void, input: InputFrom<Actors[Name]>) => (() => void) | void
      : (input: InputFrom<Actors[Name]>, signal: AbortSignal) => Promise<OutputFrom<Actors[Name]>>;
};

/**
 * The functions that a machine's effects need. A resource's returns the function that releases it.
 * A child machine's is called each time that one is invoked or spawned, and returns that child's effects.
 */
export type EffectsOf<Machine extends AnyStateMachine> = ActionsOf<Provided<Machine, "actions">> &
  ActorsOf<Provided<Machine, "actors">, EventFromLogic<Machine>>;

type ChildOf<Machine extends AnyStateMachine> = Provided<Machine, "actors">[keyof Provided<Machine, "actors">];
type DelayNameOf<Logic> = Logic extends AnyStateMachine ? keyof Provided<Logic, "delays"> : never;

export interface ActorSetup<Machine extends AnyStateMachine> {
  readonly input?: InputFrom<Machine>;
  /** The real clock unless given. */
  readonly clock?: Clock;
  /** For delays that the machine or its children cannot know themselves, such as one from the settings. */
  readonly delays?: Partial<Provided<Machine, "delays"> & Record<DelayNameOf<ChildOf<Machine>>, () => number>>;
}

/** Returns the machine with those effects in place of its declarations. */
export function withEffects(machine: AnyStateMachine, effects: object, delays?: object): AnyStateMachine {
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
    if ("provide" in standIn) {
      const child = standIn as AnyStateMachine;
      // A snapshot carries its machine, so the effects that the first one gets apply to all that follow.
      const getInitialSnapshot: AnyStateMachine["getInitialSnapshot"] = (scope, input) =>
        withEffects(child, call(input, scope.self) as object, delays).getInitialSnapshot(scope, input);
      actors[name] = Object.assign(Object.create(child) as AnyStateMachine, { getInitialSnapshot });
    }
  }
  return machine.provide({ actions, actors, delays } as never);
}

/** Creates the machine's actor with those effects. It is not started yet. */
export function createActorWith<Machine extends AnyStateMachine>(
  machine: Machine,
  effects: NoInfer<EffectsOf<Machine>>,
  { input, clock, delays }: NoInfer<ActorSetup<Machine>> = {},
): Actor<Machine> {
  return createActor(withEffects(machine, effects, delays), { input, ...(clock && { clock }) }) as Actor<Machine>;
}

/** Stops an actor and all below it. XState leaves the children of an actor that threw running. */
export function stopTree(actor: AnyActor): void {
  const { status, children = {} } = actor.getSnapshot() as { status: string; children?: Record<string, AnyActor> };
  if (status === "active") actor.send({ type: "xstate.stop" });
  for (const child of Object.values(children)) stopTree(child);
}
