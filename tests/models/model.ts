// Checks a machine by walking its state graph with the actor that `actors/` provides, and watching the effects.
import assert from "node:assert/strict";
import {
  type AnyActor,
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type AnyTransitionDefinition,
  createActor,
  getNextTransitions,
  type InspectionEvent,
} from "xstate";
import { getAdjacencyMap, getStateNodes } from "xstate/graph";
import { createActorWith } from "../../machines/effects.ts";
import { flush, ManualClock } from "../support/manual-clock.ts";
import { Random } from "../support/random.ts";

export interface Effect {
  /** An effect's name; for a task's end `name done` or `name failed`, and for a resource's `name released`. */
  readonly name: string;
  readonly args: unknown[];
}

/** What an invariant sees after each step. */
export interface Step {
  readonly before: AnyMachineSnapshot;
  readonly event: AnyEventObject;
  readonly after: AnyMachineSnapshot;
  /** The effects of this step, and of the whole path. */
  readonly now: readonly string[];
  readonly all: readonly Effect[];
  /** The names of the whole path's effects that are among `names`, joined by commas. */
  readonly trace: (...names: string[]) => string;
}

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
  /** Events that a resource sends, through the function that it was given. */
  readonly sentBy?: Readonly<Record<string, string>>;
  /** The part of the context that tells states apart. Without it, all of the context does. */
  abstract?(context: never): unknown;
  readonly invariants: Readonly<Record<string, (step: Step) => boolean>>;
  readonly alwaysReachable: Readonly<Record<string, (snapshot: AnyMachineSnapshot) => boolean>>;
}

type Graph = Map<string, { snapshot: AnyMachineSnapshot; edges: { event: AnyEventObject; to: string }[] }>;

const WALKS = 100;
const WALK_LENGTH = 40;

function nameOf(transition: AnyTransitionDefinition): string {
  const { source, eventType } = transition;
  const siblings: unknown[] = source.transitions.get(eventType) ?? source.always ?? [];
  return `${source.id} on ${eventType || "always"} #${siblings.indexOf(transition)}`;
}

function keyOf(model: Model, { value, context }: AnyMachineSnapshot): string {
  return JSON.stringify([value, model.abstract ? model.abstract(context as never) : context]);
}

function graphOf(model: Model, machine: AnyStateMachine, input: unknown): Graph {
  const events = (snapshot: AnyMachineSnapshot): AnyEventObject[] => {
    if (snapshot.status !== "active") return [];
    const automatic = new Set(
      getNextTransitions(snapshot)
        .map(({ eventType }) => eventType)
        .filter((type) => type.startsWith("xstate.")),
    );
    return [...[...automatic].map((type) => ({ type, error: new Error("It went wrong.") })), ...model.events(snapshot)];
  };
  const adjacency = getAdjacencyMap(machine, {
    input,
    events,
    limit: 1_000_000,
    serializeState: (snapshot) => keyOf(model, snapshot),
  });
  return new Map(
    Object.entries(adjacency).map(([key, { state, transitions }]) => [
      key,
      {
        snapshot: state,
        edges: Object.values(transitions).map(({ event, state: next }) => ({ event, to: keyOf(model, next) })),
      },
    ]),
  );
}

/** One path for each edge: the shortest way to its state, then the edge. Then seeded walks, for longer histories. */
function pathsOf(graph: Graph): AnyEventObject[][] {
  const [start = ""] = graph.keys();
  const ways = new Map<string, AnyEventObject[]>([[start, []]]);
  const paths: AnyEventObject[][] = [];
  for (const [key, way] of ways) {
    for (const { event, to } of graph.get(key)!.edges) {
      paths.push([...way, event]);
      if (!ways.has(to)) ways.set(to, [...way, event]);
    }
  }
  const random = new Random(1);
  for (let walk = 0; walk < WALKS; walk++) {
    const path: AnyEventObject[] = [];
    for (let { edges } = graph.get(start)!; edges.length > 0 && path.length < WALK_LENGTH;) {
      const { event, to } = random.pick(edges);
      path.push(event);
      ({ edges } = graph.get(to)!);
    }
    paths.push(path);
  }
  return paths;
}

/** The provided actor, with effects that only record, and tasks that end when the path says so. */
class Run {
  readonly effects: Effect[] = [];
  readonly clock = new ManualClock();
  readonly actor: AnyActor;
  readonly #model: Model;
  readonly #tasks = new Map<string, PromiseWithResolvers<void>>();
  readonly #held = new Map<string, unknown[]>();

  constructor(model: Model, input: unknown) {
    this.#model = model;
    const effects = new Proxy(
      {},
      {
        get:
          (_, name: string) =>
          (...args: unknown[]) =>
            this.#call(name, args),
      },
    );
    this.actor =
      model.create?.(effects as never, this.clock, input as never) ??
      createActorWith(model.machine, effects as never, { clock: this.clock, input, delays: model.delays });
  }

  async take(event: AnyEventObject): Promise<void> {
    const [, ending, id] = /^xstate\.(done|error)\.actor\.(.*)/.exec(event.type) ?? [];
    const sender = this.#held.get(this.#model.sentBy?.[event.type] ?? "");
    if (id) {
      const name = String(this.actor.getSnapshot().children[id].src);
      this.effects.push({ name: `${name} ${ending === "done" ? "done" : "failed"}`, args: [] });
      if (ending === "done") this.#tasks.get(name)!.resolve();
      else this.#tasks.get(name)!.reject(event.error);
      await flush();
    } else if (event.type.startsWith("xstate.after")) this.clock.fireNext();
    else if (sender) (sender[0] as (event: AnyEventObject) => void)(event);
    else this.actor.send(event);
  }

  /** A state holds its own resources and timers, and no others. */
  assertNoLeak(): void {
    const snapshot = this.actor.getSnapshot();
    const invoked = Object.values<AnyActor>(snapshot.children).map(({ src }) => src as string);
    const active = snapshot.status === "active";
    assert.deepEqual(
      [...this.#held.keys()],
      active ? invoked.filter((name) => this.#model.resources?.includes(name)) : [],
      "a resource is held by no state",
    );
    const delays = active
      ? getNextTransitions(snapshot).filter(({ eventType }) => eventType.startsWith("xstate.after"))
      : [];
    assert.equal(this.clock.timers.size, delays.length, "a timer belongs to no state");
  }

  #call(name: string, args: unknown[]): unknown {
    this.effects.push({ name, args });
    if (this.#model.tasks?.includes(name)) return this.#tasks.set(name, Promise.withResolvers()).get(name)!.promise;
    if (!this.#model.resources?.includes(name)) return undefined;
    this.#held.set(name, args);
    return () => {
      this.#held.delete(name);
      this.effects.push({ name: `${name} released`, args: [] });
    };
  }
}

export interface Verdict {
  /** For each sentence that does not hold, the first path that shows it. */
  readonly broken: Map<string, string>;
  readonly uncovered: string[];
}

export const FOLLOWS_ITS_MACHINE = "the provided actor follows the machine, and leaks no timer or resource";

async function walk(
  model: Model,
  graph: Graph,
  input: unknown,
  path: AnyEventObject[],
  inspect: (event: InspectionEvent) => void,
  broken: Verdict["broken"],
): Promise<void> {
  const run = new Run(model, input);
  run.actor.system.inspect(inspect);
  run.actor.subscribe({ error: () => {} });
  run.actor.start();
  let [key = ""] = graph.keys();
  for (const [index, event] of path.entries()) {
    const fail = (sentence: string, why = ""): unknown =>
      broken.has(sentence) || broken.set(sentence, `${why} after ${JSON.stringify(path.slice(0, index + 1))}`);
    const before = run.actor.getSnapshot();
    const earlier = run.effects.length;
    key = graph.get(key)!.edges.find((edge) => edge.event === event)!.to;
    try {
      await run.take(event);
      assert.notEqual(run.actor.getSnapshot().status, "error");
      assert.equal(keyOf(model, run.actor.getSnapshot()), key);
      run.assertNoLeak();
    } catch (error) {
      fail(FOLLOWS_ITS_MACHINE, String(error));
      break;
    }
    const names = run.effects.map(({ name }) => name);
    const step: Step = {
      before,
      event,
      after: run.actor.getSnapshot(),
      now: names.slice(earlier),
      all: run.effects,
      trace: (...kept) => names.filter((name) => kept.includes(name)).join(),
    };
    for (const [sentence, holds] of Object.entries(model.invariants)) if (!holds(step)) fail(sentence);
  }
  run.actor.stop();
}

function deadEnd(graph: Graph, isGoal: (snapshot: AnyMachineSnapshot) => boolean): string | undefined {
  const stuck = new Set([...graph].filter(([, { snapshot }]) => !isGoal(snapshot)).map(([key]) => key));
  for (let size = Infinity; stuck.size < size;) {
    size = stuck.size;
    for (const key of stuck) if (graph.get(key)!.edges.some(({ to }) => !stuck.has(to))) stuck.delete(key);
  }
  return [...stuck][0];
}

export async function check(model: Model): Promise<Verdict> {
  // Built anew from its config, as `provide` does for the actor.
  const machine = model.machine.provide({});
  const uncovered = new Set(
    [machine.root, ...getStateNodes(machine)]
      .flatMap((node) => [...[...node.transitions.values()].flat(), ...(node.always ?? [])])
      .map(nameOf),
  );
  const inspect = (event: InspectionEvent): void => {
    if (event.type === "@xstate.microstep")
      for (const transition of event._transitions) uncovered.delete(nameOf(transition));
  };
  const broken = new Map<string, string>();
  for (const input of model.inputs ?? [undefined]) {
    // An actor takes its first transitions as it is made, before anyone can listen.
    createActor(machine, { input, inspect });
    const graph = graphOf(model, machine, input);
    for (const path of pathsOf(graph)) await walk(model, graph, input, path, inspect, broken);
    for (const [sentence, isGoal] of Object.entries(model.alwaysReachable)) {
      const stuck = deadEnd(graph, isGoal);
      if (stuck) broken.set(sentence, `not from ${stuck}`);
    }
  }
  return { broken, uncovered: [...uncovered] };
}

/** "If this, then that." */
export function implies(condition: boolean, consequence: boolean): boolean {
  return !condition || consequence;
}
