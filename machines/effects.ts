// A machine declares each of its effects once, with `action`, `task` or `resource`. `createActorWith` supplies them all.
import {
  type Actor,
  type AnyActor,
  type AnyActorRef,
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
/** A marker type without values. It distinguishes a declared action from an `assign` that also takes params. */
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

interface Supply {
  readonly effects: object;
  readonly delays?: object;
}

/** What each actor was given. Its machine looks that up, so that a machine is built once and not for each actor. */
const SUPPLIES = new WeakMap<object, Supply>();
const PROVIDED = new WeakMap<object, AnyStateMachine>();

function callEffect(actor: object | undefined, name: string, ...args: unknown[]): unknown {
  const { effects } = required(actor && SUPPLIES.get(actor));
  return required((effects as Record<string, (...args: unknown[]) => unknown>)[name]).apply(effects, args);
}

function provide(machine: AnyStateMachine): AnyStateMachine {
  const declared = machine.implementations as Record<"actions" | "actors" | "delays", Record<string, object>>;
  const actions: Record<string, unknown> = {};
  const actors: Record<string, unknown> = {};
  const delays: Record<string, unknown> = {};
  for (const [name, standIn] of [declared.actions, declared.actors].flatMap((group) => Object.entries(group))) {
    const kind = KINDS.get(standIn);
    if (kind === "action")
      actions[name] = ({ self }: { self: object }, params: unknown) => callEffect(self, name, params);
    if (kind === "task")
      actors[name] = fromPromise(
        (run) => callEffect(run.self._parent, name, run.input, run.signal) as Promise<unknown>,
      );
    if (kind === "resource")
      actors[name] = fromCallback(
        (held) => callEffect(held.self._parent, name, held.sendBack, held.input) as () => void,
      );
    if ("provide" in standIn)
      actors[name] = withEffects(standIn as AnyStateMachine, (input, child) => ({
        effects: callEffect(child._parent, name, input, child) as object,
        delays: SUPPLIES.get(required(child._parent))?.delays,
      }));
  }
  for (const [name, standard] of Object.entries(declared.delays)) {
    delays[name] = (args: { self: object }) => {
      const delay = (SUPPLIES.get(args.self)?.delays as Record<string, unknown> | undefined)?.[name] ?? standard;
      return typeof delay === "function" ? (delay as (args: object) => number)(args) : delay;
    };
  }
  return machine.provide({ actions, actors, delays } as never);
}

/** Returns the machine with effects in place of its declarations. `supply` is called as each of its actors is created. */
export function withEffects(
  machine: AnyStateMachine,
  supply: (input: unknown, actor: AnyActorRef) => Supply,
): AnyStateMachine {
  const provided = PROVIDED.get(machine.config) ?? provide(machine);
  PROVIDED.set(machine.config, provided);
  const getInitialSnapshot: AnyStateMachine["getInitialSnapshot"] = (scope, input) => {
    SUPPLIES.set(scope.self, supply(input, scope.self));
    return provided.getInitialSnapshot(scope, input);
  };
  return Object.assign(Object.create(provided) as AnyStateMachine, { getInitialSnapshot });
}

/** Creates the machine's actor with those effects. It is not started yet. */
export function createActorWith<Machine extends AnyStateMachine>(
  machine: Machine,
  effects: NoInfer<EffectsOf<Machine>>,
  { input, clock, delays }: NoInfer<ActorSetup<Machine>> = {},
): Actor<Machine> {
  return createActor(
    withEffects(machine, () => ({ effects, delays })),
    { input, ...(clock && { clock }) },
  ) as Actor<Machine>;
}

/** Stops an actor and all below it. XState leaves the children of an actor that threw running. */
export function stopTree(actor: AnyActor): void {
  const { status, children = {} } = actor.getSnapshot() as { status: string; children?: Record<string, AnyActor> };
  if (status === "active") actor.send({ type: "xstate.stop" });
  for (const child of Object.values(children)) stopTree(child);
}
