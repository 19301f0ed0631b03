import { phoneHistoryMachine } from "../../machines/client/device/phone-history.ts";
import { addressOn } from "../../machines/client/link/host-location.ts";
import type { Readable } from "../../machines/client/store.ts";
import { createActorWith } from "../../machines/effects.ts";
import { realClock } from "../system/clock.ts";
import { SHOWN_HOST_ID } from "./host-location.ts";

/** One level of the path from the list to the current screen. */
export interface Level {
  /** Its address, from the `?` on. */
  readonly search: string;
  /** Goes to the level before. */
  readonly leave?: () => void;
}

export interface PhonePath extends Readable<readonly Level[]> {
  /** Shows what the address names. */
  follow(): void;
}

function addressOf(search: string): string {
  return `/${addressOn(SHOWN_HOST_ID, Object.fromEntries(new URLSearchParams(search)))}`;
}

const depthHere = (): number => (history.state as { depth?: number } | null)?.depth ?? 0;

/** Keeps the browser's history as `path`, until the returned function is called. */
export function keepHistoryAs(path: PhonePath): () => void {
  let written = "";
  const actor = createActorWith(
    phoneHistoryMachine,
    {
      write(from) {
        for (const [depth, { search }] of path.current.entries())
          if (depth >= from) history[depth === from ? "replaceState" : "pushState"]({ depth }, "", addressOf(search));
      },
      rewind: (steps) => history.go(-steps),
      stepOut(to) {
        for (const { leave } of path.current.slice(to + 1).toReversed()) leave?.();
      },
      follow: () => path.follow(),
    },
    { clock: realClock, input: { at: depthHere() } },
  ).start();
  // One action often changes several stores, and Safari allows few writes.
  const report = (): void =>
    queueMicrotask(() => {
      const levels = path.current.map(({ search }) => search);
      if (written === levels.join() || life.signal.aborted) return;
      written = levels.join();
      actor.send({ type: "shown", depth: levels.length - 1 });
    });
  const life = new AbortController();
  const arrived = (): void => {
    // A sign-in link's fragment changes the address too.
    if (location.hash !== "") return;
    actor.send({ type: "arrived", depth: depthHere() });
    written = "?";
    report();
  };
  addEventListener("popstate", arrived, { signal: life.signal });
  const stop = path.subscribe(report);
  written = "?";
  report();
  return () => {
    life.abort();
    stop();
    actor.stop();
  };
}
