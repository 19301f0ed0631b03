// Makes small wrong changes to a machine's config, and asks its model about each.
import type { AnyStateMachine, AnyStateNode } from "xstate";
import { getStateNodes } from "xstate/graph";
import { firstObjection } from "./check.ts";
import type { Model } from "./model.ts";

type Path = (string | number)[];

interface Mutant {
  readonly name: string;
  /** The place in the config, and what is put there. */
  readonly path: Path;
  readonly value: unknown;
}

export interface Score {
  readonly caught: string[];
  readonly survived: string[];
  /** Mutants whose eventless transitions loop without end. Any use shows that, so they are not counted. */
  readonly looping: string[];
}

const listOf = (value: unknown): any[] => (value === undefined ? [] : [value].flat());

/** Copies along the path, because several transitions may share one object. */
function withValue(holder: any, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const copy = Array.isArray(holder) ? [...holder] : { ...holder };
  return Object.assign(copy, { [key]: withValue(holder[key], rest, value) });
}

function withoutEachAction(actions: unknown): [string, unknown[]][] {
  return listOf(actions).map((action, index, all) => {
    const name = typeof action === "string" ? action : action.type.replace("xstate.", "");
    return [`without action ${index + 1} (${name})`, all.toSpliced(index, 1)];
  });
}

/** The sibling that follows the target in the config, or else the first. */
function wrongTarget(source: AnyStateNode, target: string): AnyStateNode | undefined {
  const [base, keys] = target.startsWith(".") ? [source, target.slice(1)] : [source.parent!, target];
  const right = source.machine.getStateNodeById(target.startsWith("#") ? target : `${base.id}.${keys}`);
  const siblings = Object.values(right.parent!.states);
  return siblings.length > 1 ? siblings[(siblings.indexOf(right) + 1) % siblings.length] : undefined;
}

function transitionMutants(source: AnyStateNode, label: string, path: Path, config: unknown): Mutant[] {
  const all = listOf(config).map((transition) =>
    typeof transition === "string" ? { target: transition } : transition,
  );
  return all.flatMap((transition, index) => {
    const { target, guard, actions, reenter } = transition;
    const changes: [string, object][] = withoutEachAction(actions).map(([name, rest]) => [name, { actions: rest }]);
    const wrong = target && wrongTarget(source, target);
    if (wrong) changes.push([`goes to ${wrong.key}`, { target: `#${wrong.id}` }]);
    if (target && actions) changes.push(["without its target", { target: undefined }]);
    if (guard) changes.push(["without its guard", { guard: undefined }]);
    if (reenter) changes.push(["does not re-enter", { reenter: false }]);
    const prefix = all.length > 1 ? `${label} #${index + 1}` : label;
    return [
      { name: `${prefix}: removed`, path, value: all.length > 1 ? all.toSpliced(index, 1) : undefined },
      ...changes.map(([name, change]) => ({
        name: `${prefix}: ${name}`,
        path,
        value: all.with(index, { ...transition, ...change }),
      })),
    ];
  });
}

function stateMutants(node: AnyStateNode): Mutant[] {
  const config: any = node.config;
  const here = node.path.flatMap((key) => ["states", key]);
  const at = (label: string, path: Path, value: unknown): Mutant[] =>
    transitionMutants(node, `${node.id} ${label}`, [...here, ...path], value);
  return [
    ...["on", "after"].flatMap((kind) =>
      Object.entries(config[kind] ?? {}).flatMap(([key, value]) =>
        at(`${kind} ${key}`, [kind, key], value).map((mutant) => {
          if (mutant.value) return mutant;
          // To XState, a key without a value forbids the event, which would also hide the parent's transition.
          const { [key]: _, ...others } = config[kind];
          return { name: mutant.name, path: [...here, kind], value: others };
        }),
      ),
    ),
    ...["always", "onDone"].flatMap((kind) => at(kind, [kind], config[kind])),
    ...listOf(config.invoke).flatMap((invoke, index) =>
      ["onDone", "onError", "onSnapshot"].flatMap((kind) =>
        at(`${invoke.src} ${kind}`, ["invoke", ...(Array.isArray(config.invoke) ? [index] : []), kind], invoke[kind]),
      ),
    ),
    ...["entry", "exit"].flatMap((kind) =>
      withoutEachAction(config[kind]).map(([name, value]) => ({
        name: `${node.id} ${kind}: ${name}`,
        path: [...here, kind],
        value,
      })),
    ),
  ];
}

function mutantsOf(machine: AnyStateMachine): Mutant[] {
  return [machine.root, ...getStateNodes(machine)].flatMap(stateMutants);
}

export async function mutate(model: Model): Promise<Score> {
  const { machine } = model;
  const { config } = machine;
  const objection = await firstObjection(model);
  if (objection) throw new Error(`The ${machine.id} model fails without any mutation: ${objection.join(" ")}`);
  const score: Score = { caught: [], survived: [], looping: [] };
  try {
    for (const { name, path, value } of mutantsOf(machine)) {
      // The actor gets its machine from `provide`, which builds it anew from this config.
      machine.config = withValue({ ...config, options: { maxIterations: 100 } }, path, value) as typeof config;
      const [, why] = (await firstObjection(model)) ?? [];
      if (why === undefined) score.survived.push(name);
      else score[why.includes("Infinite loop") ? "looping" : "caught"].push(name);
    }
  } finally {
    machine.config = config;
  }
  return score;
}

export const REQUIRED_PERCENT = 95;

export function percentCaught({ caught, survived }: Score): number {
  return (100 * caught.length) / (caught.length + survived.length);
}

/** Why the run fails, if it does. `listed` has a reason for each accepted survivor, which still counts as not caught. */
export function complaintsAbout(score: Score, listed: Readonly<Record<string, string>>): string[] {
  return [
    ...score.survived.filter((name) => !listed[name]).map((name) => `Survived, and is not listed: ${name}`),
    ...Object.keys(listed)
      .filter((name) => !score.survived.includes(name))
      .map((name) => `Listed, but did not survive: ${name}`),
    ...(percentCaught(score) < REQUIRED_PERCENT ? [`Fewer than ${REQUIRED_PERCENT}% of the mutants were caught.`] : []),
  ];
}
