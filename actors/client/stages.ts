import type { Actor } from "xstate";
import { type DeviceStorage, StoredRecords } from "../../machines/client/device/device-storage.ts";
import { logInPage } from "../../machines/client/device/page-log.ts";
import {
  type Stage,
  type StageInput,
  stageMachine,
  type Stages,
  type TabHandle,
} from "../../machines/client/stage/machine.ts";
import {
  restoredFrom,
  stagesToForget,
  storedFrom,
  type StoredStage,
  storedStage,
} from "../../machines/client/stage/stored.ts";
import type { TabTarget } from "../../machines/client/stage/tabs.ts";
import { createActorWith } from "../../machines/effects.ts";
import type { Inspect } from "../../machines/inspection/actor-tree.ts";
import type { ThreadRow } from "../../machines/protocol/thread.ts";

class LiveStage implements Stage {
  readonly actor: Actor<typeof stageMachine>;
  readonly #handles = new Map<string, { handle: TabHandle; closed: Set<() => void> }>();

  constructor(input: StageInput) {
    const release = (id: string): void => {
      // Listeners run later, so that one that throws cannot stop the stage's actor.
      for (const listener of this.#handles.get(id)?.closed ?? []) queueMicrotask(listener);
      this.#handles.delete(id);
    };
    this.actor = createActorWith(stageMachine, { release: (ids) => ids.forEach(release) }, { input });
  }

  /** Nothing would be lost by restoring it from storage. */
  get unused(): boolean {
    return this.#handles.size === 0;
  }

  handleOf(id: string): TabHandle {
    const known = this.#handles.get(id);
    if (known) return known.handle;
    const closed = new Set<() => void>();
    const handle: TabHandle = {
      setTitle: (title) => this.actor.send({ type: "retitle", id, title }),
      setDirty: (dirty) => this.actor.send({ type: "dirty", id, dirty }),
      onClose: (listener) => (closed.add(listener), () => closed.delete(listener)),
      close: () => this.actor.send({ type: "close", id }),
    };
    this.#handles.set(id, { handle, closed });
    return handle;
  }
}

export interface StoredStagesOptions {
  readonly storage: DeviceStorage;
  readonly inspect: Inspect;
  readonly isOnScreen: (owner: string) => boolean;
  /** Returns the rows of those threads that still exist. */
  readonly rowsOf: (ids: string[]) => Promise<ThreadRow[]>;
}

const KEPT_LIVE = 12;

/** A stage for each thread and draft, kept on this device. */
export class StoredStages implements Stages {
  readonly #options: StoredStagesOptions;
  readonly #stored: StoredRecords<StoredStage>;
  readonly #live = new Map<string, LiveStage>();

  constructor(options: StoredStagesOptions) {
    this.#options = options;
    this.#stored = new StoredRecords(options.storage, "tau.stage.", storedStage);
  }

  get holdUnsavedWork(): boolean {
    return this.#live.values().some(({ actor }) => actor.getSnapshot().context.dirty.length > 0);
  }

  of(owner: string): Stage {
    return this.#live.get(owner) ?? this.#restore(owner);
  }

  ownersOf(matches: (target: TabTarget) => boolean): string[] {
    return [...this.#stored.current].flatMap(([owner, stored]) =>
      restoredFrom(stored).tabs.some(({ target }) => matches(target)) ? owner : [],
    );
  }

  drop(isGone: (target: TabTarget) => boolean, owner?: string): void {
    for (const { actor } of owner === undefined ? this.#live.values() : [this.of(owner)]) {
      const gone = actor.getSnapshot().context.tabs.filter(({ target }) => isGone(target));
      if (gone.length > 0) actor.send({ type: "drop", ids: gone.map(({ id }) => id) });
      const panel = actor.getSnapshot().context.drawer;
      if (panel !== undefined && isGone({ kind: "panel", panel })) actor.send({ type: "drawer" });
    }
  }

  /** `isUnsent`: a draft, or a thread whose first prompt is on its way. */
  async prune(isUnsent: (id: string) => boolean): Promise<void> {
    const stages = this.#stored.current;
    if (stages.size === 0) return;
    const unsentBefore = new Set(stages.keys().filter(isUnsent));
    const threads = await this.#options.rowsOf([...stages.keys()].filter((id) => !unsentBefore.has(id)));
    for (const id of stagesToForget(stages, { threads, isUnsent: (owner) => unsentBefore.has(owner), now: Date.now() }))
      if (this.#stored.current.get(id) === stages.get(id)) this.#stored.put(id, undefined);
  }

  #restore(owner: string): LiveStage {
    const { inspect, isOnScreen, rowsOf } = this.#options;
    for (const [other, { unused, actor }] of this.#live) {
      if (this.#live.size < KEPT_LIVE || !unused || isOnScreen(other)) continue;
      actor.stop();
      this.#live.delete(other);
    }
    const input = restoredFrom(this.#stored.current.get(owner));
    const stage = new LiveStage(input);
    this.#live.set(owner, stage);
    inspect(`stages/${owner}`, stage.actor);
    stage.actor.subscribe((snapshot) => {
      const stored = storedFrom(snapshot, Date.now());
      if (stored ?? this.#stored.current.has(owner)) this.#stored.put(owner, stored);
    });
    stage.actor.start();

    const shown = input.tabs.flatMap(({ target }) => (target.kind === "thread" ? [target.thread] : []));
    const dropForgotten = (rows: ThreadRow[]): void => {
      const gone = shown.filter((thread) => rows.every(({ id }) => id !== thread));
      this.drop((target) => target.kind === "thread" && gone.includes(target.thread), owner);
    };
    // If the host cannot answer, the tab itself shows that its thread is gone.
    if (shown.length > 0)
      rowsOf(shown).then(dropForgotten, logInPage("The threads of the open tabs could not be looked up"));
    return stage;
  }
}
