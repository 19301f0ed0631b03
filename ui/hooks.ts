import { useSelector } from "@xstate/react";
import { useCallback, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { type ConnectionStatus, statusOf } from "../machines/client/link/connection.ts";
import type { Outgoing } from "../machines/client/outbox/outbox.ts";
import type { Readable } from "../machines/client/store.ts";
import type { AllSettings } from "../machines/host/settings.ts";
import type { Slot } from "../machines/kit/slot.ts";
import type {
  Address,
  EventOf,
  MessageType,
  PayloadOf,
  Protocol,
  ReplyOf,
  StateOf,
  Watch,
} from "../machines/protocol/actor.ts";
import { messageOf } from "../machines/protocol/refusal.ts";
import { useWorkbench } from "./workbench.ts";

const whole = <Selected>(value: unknown): Selected => value as Selected;

/**
 * Returns a store's value or a part of it, and draws again when that changes. `select` must return the same thing for
 * as long as its part has not changed.
 */
export function useStore<Value, Selected = Value>(
  store: Readable<Value>,
  select: (value: Value) => Selected = whole,
): Selected {
  const subscribe = useCallback((listener: () => void) => store.subscribe(listener), [store]);
  return useSyncExternalStore(subscribe, () => select(store.current));
}

/** Streaming text reads as well at half the frame rate, which leaves every other frame for typing. */
const THROTTLE_MS = 24;

/** When an event is drawn: at once, with the next frame, or with the one after. */
export type Pace = "now" | "frame" | "unhurried";

/** Follows a watched actor's state, or a part of it. A snapshot draws at once. However fast events come, they draw once a frame. */
export function useWatched<State, Event, Selected = State>(
  watch: Watch<State, Event> | undefined,
  select: (state: State) => Selected = whole,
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

/** Watches the actor at an address, such as a kit's own, while the component is mounted. */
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
  return useWatched(held?.path === path ? held?.watch : undefined);
}

/** Returns the combined contributions to a slot, and draws again when they change. */
export function useSlot<Input, Output>(slot: Slot<Input, Output>): Output {
  const { registry } = useWorkbench();
  return useSyncExternalStore(registry.subscribe, () => registry.read(slot));
}

/** Returns a setting's value in a project, or on the host. It is `undefined` until the host has answered. */
export function useConfig<Key extends keyof AllSettings>(key: Key, project?: string): AllSettings[Key] | undefined {
  const { config } = useWorkbench();
  const view = config.of(project);
  const [own, hosts] = [useStore(view, () => view.get(key)), useStore(config.host, () => config.host.get(key))];
  return view.current ? own : hosts;
}

export function useConnection(): ConnectionStatus {
  return useSelector(useWorkbench().connection, statusOf);
}

/** The prompts that this device has yet to deliver to the host on screen. */
export function useOutgoing(): readonly Outgoing[] {
  return useStore(useWorkbench().outbox).prompts;
}

/** Returns the current time, for a ticking display. Mount such a component only while it is needed. */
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

type Load = () => Promise<unknown> | undefined;

/**
 * Loads a value for a view, and drops stale answers. Given an address, a message's type and its payload, it asks that
 * actor. Given a function, it calls that, so wrap it in `useCallback`. It loads again when these or `revision` change.
 */
export function useLoaded<P extends Protocol, Type extends MessageType<P>>(
  to: Address<P>,
  type: Type,
  payload: PayloadOf<P, Type>,
  revision?: unknown,
): Loaded<ReplyOf<P, Type>>;
export function useLoaded<Value>(load: () => Promise<Value> | undefined, revision?: unknown): Loaded<Value>;
export function useLoaded(source: Address | Load, ...rest: unknown[]): Loaded<unknown> {
  const { peer } = useWorkbench();
  const [type, payload] = rest;
  const isCall = typeof source === "function";
  const [question, revision] = isCall ? [source, rest[0]] : [JSON.stringify([source.path, type, payload]), rest[2]];
  // oxlint-disable-next-line react-hooks/exhaustive-deps -- Callers make the address and the payload anew as they draw.
  const load = useCallback(() => (isCall ? source() : peer.ask(source, type as string, payload)), [peer, question]);
  const [state, setState] = useState<{ by?: Load; value?: unknown; error?: string }>({});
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
