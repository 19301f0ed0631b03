// Checks a machine by exploring its state graph with the actor that `actors/` provides, and watching the effects.
import {
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyTransitionDefinition,
  createActor,
  type InspectionEvent,
} from "xstate";
import { getStateNodes } from "xstate/graph";
import { stopTree } from "../../machines/effects.ts";
import { Random } from "../support/random.ts";
import { conditions, type Model, type Step } from "./model.ts";
import { causeOf, type Names, Run } from "./run.ts";

export interface Verdict {
  /** For each sentence that does not hold, the first path that shows it. */
  readonly broken: Map<string, string>;
  readonly uncovered: string[];
  /** The invariants with an `implies` whose condition never held. */
  readonly vacuous: string[];
  /** The effects and events that the model names and no path produced. */
  readonly unknown: string[];
  /** Whether every edge was taken. If not, the graph is too large, or `abstract` hides something that matters. */
  readonly complete: boolean;
}

interface State {
  readonly snapshot: AnyMachineSnapshot;
  /** The shortest known way here. */
  way: AnyEventObject[];
  readonly untaken: AnyEventObject[];
  /** The states that follow it, each with the events that lead there. */
  readonly next: Map<State, AnyEventObject[]>;
}

export const RUNS_CLEANLY = "the actor never crashes, and leaks no timer or resource";

const WALKS = 100;
const WALK_LENGTH = 40;
// A mutant can make the graph infinite.
const MAX_STATES = 5000;
const MAX_DEPTH = 60;

function nameOf(transition: AnyTransitionDefinition): string {
  const { source, eventType } = transition;
  const siblings: unknown[] = source.transitions.get(eventType) ?? source.always ?? [];
  return `${source.id} on ${eventType || "always"} #${siblings.indexOf(transition)}`;
}

function describe(event: AnyEventObject): string {
  return event.task || event.delay || Object.keys(event).length === 1
    ? causeOf(event) + (event.output ? ` with ${JSON.stringify(event.output)}` : "")
    : JSON.stringify(event);
}

function deadEnd(graph: Map<string, State>, isGoal: (snapshot: AnyMachineSnapshot) => boolean): string | undefined {
  const stuck = new Set([...graph.values()].filter(({ snapshot }) => !isGoal(snapshot)));
  for (let size = Infinity; stuck.size < size;) {
    size = stuck.size;
    for (const state of stuck) if (state.next.keys().some((next) => !stuck.has(next))) stuck.delete(state);
  }
  return [...graph].find(([, state]) => stuck.has(state))?.[0];
}

const takeUntaken = ({ untaken }: State): AnyEventObject | undefined => untaken.pop();
const everyEdge = ({ next }: State): AnyEventObject[][] => [...next.values()].flat().map((event) => [event]);

/** Grouped by their target, and without those that end the actor, so that a walk gets far. */
function edgesOnward({ next }: State): AnyEventObject[][] {
  return [...next].filter(([{ snapshot }]) => snapshot.status === "active").map(([, events]) => events);
}

class Checker {
  readonly broken = new Map<string, string>();
  readonly names: Names = { asked: new Set(), seen: new Set() };
  /** For each invariant, whether the condition of each of its `implies` has held. */
  readonly held = new Map<string, boolean[]>();
  readonly taken = new Set<AnyTransitionDefinition>();
  complete = true;
  readonly #model: Model;
  readonly #isForMutant: boolean;

  constructor(model: Model, isForMutant: boolean) {
    this.#model = model;
    this.#isForMutant = isForMutant;
  }

  readonly inspect = (event: InspectionEvent): void => {
    if (event.type === "@xstate.microstep") for (const transition of event._transitions) this.taken.add(transition);
  };

  get isOver(): boolean {
    return this.#isForMutant && this.broken.size > 0;
  }

  /** Takes every edge of the state graph, then seeded walks for longer histories. */
  async explore(input: unknown, walks: number): Promise<void> {
    const graph = new Map<string, State>();
    await this.#walk(graph, input, [], takeUntaken);
    for (const state of graph.values()) {
      while (state.untaken.length > 0 && !this.isOver && this.complete) {
        const left = state.untaken.length;
        await this.#walk(graph, input, state.way, takeUntaken);
        if (state.untaken.length === left || graph.size > MAX_STATES || state.way.length > MAX_DEPTH)
          this.complete = false;
      }
    }
    for (const [sentence, isGoal] of Object.entries(this.#model.alwaysReachable)) {
      const stuck = this.complete && !this.isOver && deadEnd(graph, isGoal);
      if (stuck) this.broken.set(sentence, `not from ${stuck}`);
    }
    const random = new Random(1);
    for (let walk = 0; walk < walks && !this.isOver; walk++) {
      const optionsIn = walk % 2 === 0 ? everyEdge : edgesOnward;
      await this.#walk(graph, input, [], (state) => {
        const options = optionsIn(state);
        return options.length > 0 ? random.pick(random.pick(options)) : undefined;
      });
    }
    for (const path of this.#model.paths ?? []) await this.#walk(graph, input, path, () => undefined);
  }

  /** Follows `way`, and then what `choose` picks. */
  async #walk(
    graph: Map<string, State>,
    input: unknown,
    way: AnyEventObject[],
    choose: (state: State) => AnyEventObject | undefined,
  ): Promise<void> {
    const run = new Run(this.#model, input, this.names, this.#isForMutant ? undefined : this.inspect);
    const path: AnyEventObject[] = [];
    const fail = (sentence: string, why = ""): void => {
      if (!this.broken.has(sentence)) this.broken.set(sentence, `${why} after: ${path.map(describe).join(", ")}`);
    };
    let from: State | undefined;
    try {
      while (!this.isOver) {
        const step = await run.take(path.at(-1));
        this.#judge(step, fail);
        const snapshot = run.actor.getSnapshot();
        const { value, context } = snapshot;
        const key = JSON.stringify([
          value,
          this.#model.abstract ? this.#model.abstract(context as never, step) : context,
        ]);
        const shortest = from ? [...from.way, step.event] : [];
        const state = graph.get(key) ?? {
          snapshot,
          way: shortest,
          untaken: run.choices(),
          next: new Map(),
        };
        graph.set(key, state);
        if (shortest.length < state.way.length) state.way = shortest;
        const known = from?.next.get(state) ?? [];
        if (!known.includes(step.event)) from?.next.set(state, [...known, step.event]);
        from = state;
        const event = path.length < way.length + WALK_LENGTH && (way[path.length] ?? choose(state));
        if (!event || !run.allows(event)) break;
        path.push(event);
      }
    } catch (error) {
      fail(RUNS_CLEANLY, String(error));
    }
    stopTree(run.actor);
  }

  #judge(step: Step, fail: (sentence: string, why?: string) => void): void {
    for (const [sentence, holds] of Object.entries(this.#model.invariants)) {
      conditions.length = 0;
      try {
        if (!holds(step)) fail(sentence);
      } catch (error) {
        // An invariant that throws has a fault of its own, so it has not caught a mutant.
        if (!this.#isForMutant) fail(sentence, String(error));
      }
      const held = this.held.get(sentence) ?? [];
      for (const [index, condition] of conditions.entries()) held[index] ||= condition;
      this.held.set(sentence, held);
    }
  }
}

async function explore(model: Model, checker: Checker): Promise<void> {
  const inputs = model.inputs ?? [undefined];
  for (const input of inputs)
    if (!checker.isOver) await checker.explore(input, model.walks ?? WALKS / Math.min(inputs.length, 2));
}

export async function check(model: Model): Promise<Verdict> {
  const checker = new Checker(model, false);
  const { machine, tasks = [], resources = [], sentBy = {} } = model;
  // An actor takes its first transitions as it is made, before anyone can listen.
  if (model.create)
    for (const input of model.inputs ?? [undefined]) createActor(machine, { input, inspect: checker.inspect });
  await explore(model, checker);
  const taken = new Set([...checker.taken].map(nameOf));
  const { asked, seen } = checker.names;
  const named = [
    ...asked,
    ...tasks,
    ...resources,
    ...Object.entries(sentBy).flatMap(([type, by]) => [`on ${type}`, by]),
  ];
  return {
    broken: checker.broken,
    uncovered: [machine.root, ...getStateNodes(machine)]
      .flatMap((node) => [...[...node.transitions.values()].flat(), ...(node.always ?? [])])
      .map(nameOf)
      .filter((name) => !taken.has(name)),
    vacuous: [...checker.held].filter(([, held]) => !held.every(Boolean)).map(([sentence]) => sentence),
    unknown: [...new Set(named).difference(seen)],
    complete: checker.complete,
  };
}

/** The first sentence that does not hold, and the path that shows it. */
export async function firstObjection(model: Model): Promise<[sentence: string, path: string] | undefined> {
  const checker = new Checker(model, true);
  await explore(model, checker);
  return [...checker.broken][0];
}
