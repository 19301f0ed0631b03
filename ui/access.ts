import { use } from "react";
import { Store } from "../machines/client/store.ts";
import { type Access, whyNot } from "../machines/protocol/actor.ts";
import { useStore } from "./hooks.ts";
import { type Workbench, WorkbenchContext } from "./workbench.ts";

/** The mobile app draws buttons before it has opened a host. */
const NO_HOST = new Store<Access>("read");

/** Returns why this device lacks the access `needs`, in words for the user, or `undefined` if it has it. */
export function lockOf({ access }: Workbench, needs: Access = "write"): string | undefined {
  return whyNot(access.current, needs);
}

/** Like `lockOf`, and renders again when the owner changes this device's preset. */
export function useLock(needs: Access = "write"): string | undefined {
  return useStore(use(WorkbenchContext)?.access ?? NO_HOST, (granted) => whyNot(granted, needs));
}

/** Keeps `start` running while this device may write, which is unknown at first. Returns a function that stops it. */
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
