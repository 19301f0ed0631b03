import { useSelector } from "@xstate/react";
import { useCallback, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { type ConnectionStatus, statusOf } from "../machines/client/link/connection.ts";
import type { Outgoing } from "../machines/client/outbox/outbox.ts";
import type { Readable } from "../machines/client/store.ts";
import type { AllSettings } from "../machines/host/settings.ts";
import type { Slot } from "../machines/kit/slot.ts";
import type { Address, EventOf, Protocol, StateOf, Watch } from "../machines/protocol/actor.ts";
import { messageOf } from "../machines/protocol/refusal.ts";
import { useWorkbench } from "./workbench.ts";

/** Returns part of a store's value. `select` must return the same thing for as long as that part has not changed. */
export function useSelected<Value, Selected>(store: Readable<Value>, select: (value: Value) => Selected): Selected {
  const subscribe = useCallback((listener: () => void) => store.subscribe(listener), [store]);
  return useSyncExternalStore(subscribe, () => select(store.current));
}

/** Returns a store's value, and draws again when it changes. */
export function useStore<Value>(store: Readable<Value>): Value {
  return useSelected(store, (value) => value);
}

/** Streaming text reads as well at half the frame rate, which leaves every other frame for typing. */
const THROTTLE_MS = 24;

/** When an event is drawn: at once, with the next frame, or with the one after. */
export type Pace = "now" | "frame" | "unhurried";

/** Follows part of a watched actor's state. A snapshot draws at once. However fast events come, they draw once a frame. */
export function useWatched<State, Selected, Event>(
  watch: Watch<State, Event> | undefined,
  select: (state: State) => Selected,
  paceOf?: (event: Event) => Pace,
): Selected | undefined {
  const subscribe = useCallback(
    (listener: () => void) => {
      let frame = 0;
      let timer: ReturnType<typeof setTimeout> | undefined;
      const draw = (): void => {
        frame ||= requestAnimationFrame(() => {
          clearTimeout(timer);
          [frame, timer] = [0, undefined];
          listener();
        });
      };
      const stop = watch?.subscribe((event) => {
        const pace = event ? paceOf?.(event) : "now";
        if (pace === "now") listener();
        else if (pace === "unhurried") timer ??= setTimeout(draw, THROTTLE_MS);
        else draw();
      });
      return () => {
        cancelAnimationFrame(frame);
        clearTimeout(timer);
        stop?.();
      };
    },
    [watch, paceOf],
  );
  return useSyncExternalStore(subscribe, () =>
    watch?.current.status === "ready" ? select(watch.current.state) : undefined,
  );
}

/** The state of an actor, such as a kit's own, watched while the component is mounted. Its path says which. */
export function useActor<P extends Protocol>(address: Address<P> | undefined): StateOf<P> | undefined {
  const { peer, kits } = useWorkbench();
  const [held, hold] = useState<{ path: string; watch: Watch<StateOf<P>, EventOf<P>> }>();
  const open = useEffectEvent(() => address && peer.watch(address));
  const path = address?.path;
  useEffect(() => {
    const watch = open();
    if (!watch || path === undefined) return undefined;
    const stop = watch.subscribe(() => hold((before) => (before?.watch === watch ? before : { path, watch })));
    // A kit that was being built or restarted may be available now.
    const stopRetrying = kits.subscribe(() => watch.retry());
    return () => [stop, stopRetrying, () => watch.close()].forEach((end) => end());
  }, [path, kits]);
  return useWatched(held?.path === path ? held?.watch : undefined, (state) => state);
}

/** Returns the combined contributions to a slot, and draws again when they change. */
export function useSlot<Input, Output>(slot: Slot<Input, Output>): Output {
  const { registry } = useWorkbench();
  return useSyncExternalStore(registry.subscribe, () => registry.read(slot));
}

/** A setting as it holds in a project, or on the host. `undefined` until the host has answered. */
export function useConfig<Key extends keyof AllSettings>(key: Key, project?: string): AllSettings[Key] | undefined {
  const { config } = useWorkbench();
  const view = config.of(project);
  const [own, hosts] = [useSelected(view, () => view.get(key)), useSelected(config.host, () => config.host.get(key))];
  return view.current ? own : hosts;
}

export function useConnection(): ConnectionStatus {
  return useSelector(useWorkbench().connection, statusOf);
}

/** The prompts that this device has yet to deliver to the machine shown. */
export function useOutgoing(): readonly Outgoing[] {
  return useStore(useWorkbench().outbox).prompts;
}

/** The time, for something that counts. Mount such a component only while it has to. */
export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export interface Loaded<Value> {
  /** The last answer stays while the next is on its way, so a list does not flicker. */
  readonly value?: Value;
  readonly error?: string;
  readonly loading: boolean;
}

/** Calls `load` whenever it or `revision` changes, so give it from `useCallback`. A late answer to an earlier call is dropped. */
export function useLoaded<Value>(load: () => Promise<Value> | undefined, revision?: unknown): Loaded<Value> {
  const [state, setState] = useState<{ by?: unknown; value?: Value; error?: string }>({});
  useEffect(() => {
    let current = true;
    Promise.resolve(load()).then(
      (value) => current && setState({ by: load, value }),
      (error: unknown) => current && setState({ by: load, error: messageOf(error) }),
    );
    return () => {
      current = false;
    };
  }, [load, revision]);
  return { value: state.value, error: state.error, loading: state.by !== load };
}
