import {
  type AnyActor,
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  isMachineSnapshot,
  type StateValue,
} from "xstate";
import type { ActorSummary, RecordedEvent } from "../protocol/inspector.ts";

const KEPT_EVENTS = 40;

/** Puts an actor into the Inspector's tree, with the machines that it invokes or spawns, each until it stops. */
export type Inspect = (path: string, actor: AnyActor, label?: () => string) => void;

export interface Inspected {
  readonly actor: AnyActor;
  readonly label?: () => string;
  readonly events: RecordedEvent[];
}

function stateOf(value: StateValue | undefined = ""): string {
  if (typeof value === "string") return value;
  return Object.entries(value)
    .map(([key, inner]) => `${key}.${stateOf(inner)}`.replace(/\.$/, ""))
    .join(", ");
}

/** The parts of an event or context that may be shown: only flags, numbers and kinds, since text may be secret. */
export function factsOf(value: unknown, depth = 2): string {
  if (typeof value !== "object" || value === null || value instanceof Error) return "";
  const facts = Object.entries(value).map(([key, held]: [string, unknown]) => {
    if (typeof held === "boolean" || typeof held === "number" || (key === "kind" && typeof held === "string"))
      return `${key}: ${held}`;
    if (Array.isArray(held)) return `${key}: [${held.length}]`;
    const inner = depth > 0 && factsOf(held, depth - 1);
    return inner && `${key}: { ${inner} }`;
  });
  return facts.filter(Boolean).join(", ");
}

/** The running actors of one process, each with its latest events. */
export class ActorTree {
  readonly #actors = new Map<string, Inspected>();
  readonly #listeners = new Set<() => void>();

  readonly add: Inspect = (rootPath, root, label) => {
    const pathOf = (actor: AnyActor | undefined): string | undefined => {
      if (actor === root) return rootPath;
      const above = actor && pathOf(actor._parent as AnyActor | undefined);
      return above && `${above}/${actor.id}`;
    };
    this.#actors.set(rootPath, { actor: root, label, events: [] });
    root.system.inspect((seen) => {
      if (seen.type !== "@xstate.snapshot" || !isMachineSnapshot(seen.snapshot)) return;
      const path = pathOf(seen.actorRef as AnyActor);
      if (path) this.#record(path, seen.actorRef as AnyActor, seen.event);
    });
    this.#changed();
  };

  get(path: string): Inspected | undefined {
    return this.#actors.get(path);
  }

  list(): ActorSummary[] {
    return [...this.#actors].map(([path, { actor, label, events }]) => ({
      path,
      // An actor that is named after a thread, as a delegation is, takes that thread's title.
      label: (label ?? this.#actors.get(`threads/${path.slice(path.lastIndexOf("/") + 1)}`)?.label)?.(),
      machine: (actor.logic as AnyStateMachine).id,
      state: stateOf((actor.getSnapshot() as AnyMachineSnapshot).value as StateValue),
      revision: events.at(-1)?.seq ?? 0,
    }));
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #record(path: string, actor: AnyActor, event: AnyEventObject): void {
    const { status, value } = actor.getSnapshot() as { status: string; value: StateValue };
    if (event.type === "xstate.init" && this.#actors.get(path)?.actor !== actor)
      this.#actors.set(path, { actor, events: [] });
    const known = this.#actors.get(path);
    if (known?.actor !== actor) return;
    const seq = (known.events.at(-1)?.seq ?? 0) + 1;
    known.events.push({
      seq,
      at: Date.now(),
      type: event.type,
      facts: factsOf(event),
      state: stateOf(value),
    });
    if (known.events.length > KEPT_EVENTS) known.events.shift();
    if (status !== "active") this.#actors.delete(path);
    this.#changed();
  }

  #changed(): void {
    for (const listener of this.#listeners) listener();
  }
}
