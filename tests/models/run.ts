import assert from "node:assert/strict";
import {
  type AnyActor,
  type AnyActorLogic,
  type AnyEventObject,
  type AnyMachineSnapshot,
  createActor,
  fromCallback,
  getNextTransitions,
  type InspectionEvent,
  StateMachine,
} from "xstate";
import { withEffects } from "../../machines/effects.ts";
import { flush, ManualClock } from "../support/manual-clock.ts";
import type { Effect, Fold, Model, Step } from "./model.ts";

/** The names that a model has asked about, and those that its paths have produced. */
export interface Names {
  readonly asked: Set<string>;
  readonly seen: Set<string>;
}

const INIT = { type: "init" };

/** One path of the provided actor, with effects that only record, and tasks that end when the path says so. */
export class Run {
  readonly actor: AnyActor;
  readonly #model: Model;
  readonly #input: unknown;
  readonly #names: Names;
  readonly #clock = new ManualClock();
  readonly #effects: Effect[] = [];
  readonly #events: AnyEventObject[] = [];
  /** The effects and the events, in order. */
  readonly #history: Effect[] = [];
  readonly #tasks = new Map<string, Pick<PromiseWithResolvers<unknown>, "resolve" | "reject">>();
  readonly #held = new Map<string, unknown[]>();
  #delays: string[] = [];
  #active: string[] = [];

  constructor(model: Model, input: unknown, names: Names, inspect?: (event: InspectionEvent) => void) {
    this.#model = model;
    this.#input = input;
    this.#names = names;
    const effects = new Proxy({}, { get: (_, name: string) => this.#call.bind(this, name) });
    const created = model.create?.(effects as never, this.#clock, input as never);
    if (inspect) created?.system.inspect(inspect);
    this.actor = created ?? this.#amongStandIns(effects, inspect);
    this.actor.on("*", (event) => this.#effect(`${event.type} emitted`, [event]));
    // The error is thrown from the step that caused it.
    this.actor.subscribe({ error: () => {} });
  }

  #amongStandIns(effects: object, inspect?: (event: InspectionEvent) => void): AnyActor {
    const { machine, delays, siblings = [] } = this.#model;
    const recorder = (id: string) => fromCallback(({ receive }) => receive((event) => this.#received(id, event)));
    const parent = createActor(recorder("parent"), { clock: this.#clock, inspect }).start();
    for (const systemId of siblings) createActor(recorder(systemId), { parent, systemId }).start();
    const children = Object.entries(machine.implementations.actors).flatMap(([name, logic]) =>
      logic instanceof StateMachine ? [[name, this.#childStandIn(name)]] : [],
    );
    // The copy has a config of its own, so that the stand-ins reach no actor outside this run.
    const tested =
      children.length > 0
        ? new StateMachine(
            { ...machine.config },
            {
              ...machine.implementations,
              actors: { ...machine.implementations.actors, ...Object.fromEntries(children) },
            },
          )
        : machine;
    const provided = withEffects(tested, () => ({ effects, delays }));
    return createActor(provided, { parent, input: this.#input });
  }

  #childStandIn(name: string): AnyActorLogic {
    return {
      getInitialSnapshot: (_, input) => ({ status: "active", input }),
      getPersistedSnapshot: (snapshot) => snapshot,
      start: ({ input }, { self }) => {
        this.#effect(name, [input]);
        this.#tasks.set(name, {
          resolve: (output) => self.send({ type: "xstate.ended", status: "done", output }),
          reject: (error) => self.send({ type: "xstate.ended", status: "error", error }),
        });
      },
      transition: (snapshot, event, { self }) => {
        if (event.type === "xstate.ended") return { ...snapshot, ...event };
        if (event.type !== "xstate.stop") return (this.#received(self.id, event), snapshot);
        this.#effect(`${name} released`, []);
        return { ...snapshot, status: "stopped" };
      },
    };
  }

  #received(id: string, event: AnyEventObject): void {
    if (!event.type.startsWith("xstate.")) this.#effect(`${event.type} to ${id}`, [event]);
  }

  /** What can happen next: a timer fires, a task ends either way, or an event arrives. */
  choices(): AnyEventObject[] {
    const snapshot = this.actor.getSnapshot();
    if (snapshot.status !== "active") return [];
    const tasks = this.#active.filter((name) => this.#model.tasks?.includes(name));
    return [
      ...this.#delays.map((delay) => ({ type: `xstate.after.${delay}`, delay })),
      ...tasks.flatMap((task) => [
        ...(this.#model.outputs?.[task] ?? [undefined]).map((output) => ({
          type: `xstate.done.${task}`,
          task,
          output,
        })),
        // A child machine's throw fails its parent, which is left to the supervisor.
        ...(this.#model.machine.implementations.actors[task] instanceof StateMachine
          ? []
          : [{ type: `xstate.error.${task}`, task, error: new Error("It went wrong.") }]),
      ]),
      ...this.#model.events(snapshot),
    ];
  }

  /** Only a task that runs can end, and only a timer that is set can fire. */
  allows({ task, delay }: AnyEventObject): boolean {
    return task ? this.#active.includes(task) : !delay || this.#delays.includes(delay);
  }

  /** Without an event, it starts the actor. It throws if the actor crashes or leaks. */
  async take(event: AnyEventObject = INIT): Promise<Step> {
    const before = this.actor.getSnapshot();
    const [effectsBefore, historyBefore] = [this.#effects.length, this.#history.length];
    const [wasActive, timersBefore] = [this.#active, [...this.#clock.timers]];
    const cause = causeOf(event);
    this.#events.push(event);
    this.#record(this.#history, `on ${cause}`, [event]);
    const sender = this.#held.get(this.#model.sentBy?.[event.type] ?? "");
    if (event === INIT) this.actor.start();
    else if (event.task) {
      this.#effect(cause, []);
      if (event.error) this.#tasks.get(event.task)!.reject(event.error);
      else this.#tasks.get(event.task)!.resolve(event.output);
      await flush();
    } else if (event.delay) this.#clock.fireNext();
    else if (sender) (sender[0] as (event: AnyEventObject) => void)(event);
    else this.actor.send(event);

    const after = this.actor.getSnapshot();
    if (after.status === "error") throw after.error;
    this.#noteActive(after);
    const isActive = this.#active;
    const history = this.#history;
    const timer = [...this.#clock.timers].find((set) => !timersBefore.includes(set));
    const ask = (names: string[]): string[] => {
      for (const name of names) this.#names.asked.add(name);
      return names;
    };
    const lastIndex = (names: string[], end = history.length): number => {
      ask(names);
      return history.findLastIndex(({ name }, index) => index < end && names.includes(name));
    };
    const foldUntil =
      (end: number): Fold =>
      (initial, reducers) => {
        ask(Object.keys(reducers));
        return history
          .slice(0, end)
          .reduce((value, { name, args }) => (reducers[name] ? reducers[name](value, ...args) : value), initial);
      };
    const now = this.#effects.slice(effectsBefore).map(({ name }) => name);
    const did = (...names: string[]): boolean => ask(names).some((name) => now.indexOf(name) >= 0);
    now.includes = (name) => did(name);
    return {
      input: this.#input,
      event,
      shown: this.#model.shows?.(after),
      wasShown: this.#model.shows?.(before),
      ended: after.status === "done",
      now,
      all: this.#effects,
      events: this.#events,
      timerMs: timer && timer.at - this.#clock.now(),
      on: (...causes) => ask(causes.map((name) => `on ${name}`)).includes(`on ${cause}`),
      did,
      had: (...names) => ask(names).some((name) => wasActive.includes(name)),
      has: (...names) => ask(names).some((name) => isActive.includes(name)),
      trace: (...names) => {
        ask(names);
        return history
          .filter(({ name }) => names.includes(name))
          .map(({ name }) => name)
          .join();
      },
      previous: (...names) => history[lastIndex(names, historyBefore)]?.name,
      latest: (...names) => history[lastIndex(names)]?.name,
      count: (counted, ...since) => {
        ask([counted]);
        return history.slice(lastIndex(since) + 1).filter(({ name }) => name === counted).length;
      },
      argsOf: (name) => history[lastIndex([name])]?.args ?? [],
      eventBehind: (...names) =>
        history.slice(0, lastIndex(names) + 1).findLast(({ name }) => name.startsWith("on "))?.args[0],
      fold: foldUntil(history.length),
      foldBefore: foldUntil(historyBefore),
    };
  }

  /** Also checks that a state holds its own resources and timers, and no others. */
  #noteActive(snapshot: AnyMachineSnapshot): void {
    const isRunning = snapshot.status === "active";
    const invoked = Object.values<AnyActor>(isRunning ? snapshot.children : {})
      .filter((child) => child.getSnapshot().status === "active")
      .map(({ src }) => src as string);
    const delays = (isRunning ? getNextTransitions(snapshot) : []).map(({ eventType }) => eventType.split("."));
    this.#delays = [...new Set(delays.filter(([, kind]) => kind === "after").map(([, , delay]) => delay!))];
    this.#active = [...invoked, ...this.#delays.map((delay) => `after ${delay}`)];
    for (const name of this.#active) this.#names.seen.add(name);
    const resources = invoked.filter((name) => this.#model.resources?.includes(name));
    assert.equal(
      [...this.#held.keys()].toSorted().join(),
      resources.toSorted().join(),
      "A resource is held by no state.",
    );
    assert.equal(this.#clock.timers.size, this.#delays.length, "A timer belongs to no state.");
  }

  #record(list: Effect[], name: string, args: unknown[]): void {
    list.push({ name, args });
    this.#names.seen.add(name);
  }

  #effect(name: string, args: unknown[]): void {
    this.#record(this.#effects, name, args);
    this.#record(this.#history, name, args);
  }

  #call(name: string, ...args: unknown[]): unknown {
    this.#effect(name, args);
    if (this.#model.tasks?.includes(name)) return this.#tasks.set(name, Promise.withResolvers()).get(name)!.promise;
    if (!this.#model.resources?.includes(name)) return undefined;
    this.#held.set(name, args);
    return () => {
      this.#held.delete(name);
      this.#effect(`${name} released`, []);
    };
  }
}

export function causeOf({ type, task, error, delay }: AnyEventObject): string {
  if (task) return `${task} ${error ? "failed" : "done"}`;
  return delay ? `after ${delay}` : type;
}
