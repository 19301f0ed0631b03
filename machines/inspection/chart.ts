import type { AnyMachineSnapshot, AnyStateMachine, AnyStateNode } from "xstate";
import type { ActorDetail, ChartState } from "../protocol/inspector.ts";
import { factsOf, type Inspected } from "./actor-tree.ts";

/** Gives XState's own events readable names. */
function eventName(type: string): string {
  const [, kind, delay] = /^xstate\.(done|error|after|init|stop)(?:\.([^.]+))?/.exec(type) ?? [];
  return kind === "after" ? `after ${delay}` : (kind ?? (type || "always"));
}

function statesOf(node: AnyStateNode, snapshot: AnyMachineSnapshot): ChartState[] {
  const path = node.path.join(".");
  const transitions = [...[...node.transitions.values()].flat(), ...(node.always ?? [])].flatMap(
    ({ eventType, guard, target = [] }) =>
      target.map((to) => ({
        event: eventName(eventType as string),
        guard: typeof guard === "string" ? guard : typeof guard === "object" ? (guard.type as string) : undefined,
        target: to.path.join("."),
      })),
  );
  const state: ChartState = {
    path,
    transitions,
    active: path === "" || snapshot.matches(path),
    initial: node.parent?.type === "compound" && node.parent.config.initial === node.key,
    description: node.description,
    invokes: node.invoke.map(({ src }) => (typeof src === "string" ? src : "an actor")),
  };
  return [state, ...Object.values(node.states).flatMap((child: AnyStateNode) => statesOf(child, snapshot))];
}

export function describeActor({ actor, events }: Inspected): ActorDetail {
  const snapshot = actor.getSnapshot() as AnyMachineSnapshot;
  return {
    states: statesOf((actor.logic as AnyStateMachine).root, snapshot),
    facts: factsOf(snapshot.context),
    events: events.map((event) => ({ ...event, type: eventName(event.type) })),
  };
}
