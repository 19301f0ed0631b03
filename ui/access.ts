import { type Access, whyNot } from "../machines/protocol/actor.ts";
import { useStore } from "./hooks.ts";
import { useWorkbench, type Workbench } from "./workbench.ts";

/** Why this device may not do what `needs` that access, in words for the user. `undefined` if it may. */
export function lockOf({ access }: Workbench, needs: Access = "write"): string | undefined {
  return whyNot(access.current, needs);
}

/** As `lockOf`, and draws again when the owner changes this device's preset. */
export function useLock(needs: Access = "write"): string | undefined {
  return useStore(useWorkbench().access, (granted) => whyNot(granted, needs));
}

/** Keeps `start` running while this device may write, which no effect knows as the page starts. Returns its end. */
export function whileWritable(workbench: Workbench, start: () => () => unknown): () => void {
  let stop: (() => unknown) | undefined;
  const follow = (): void => {
    if (lockOf(workbench)) stop?.();
    stop = lockOf(workbench) ? undefined : (stop ?? start());
  };
  const unsubscribe = workbench.access.subscribe(follow);
  follow();
  return () => {
    unsubscribe();
    stop?.();
  };
}
