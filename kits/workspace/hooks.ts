import { useActor, useLoaded, useStore, useWorkbench, useWorkRevision } from "tau/kit/view";
import { awaitingTrust } from "./project-settings.ts";
import { type Checkout, workspace } from "./protocol.ts";

export interface Seen {
  readonly cwd: string;
  readonly checkout?: Checkout | null;
  readonly error?: string;
}

/** Asks Git as the thread works, the window gets the focus, or Git's own files change. Never otherwise. */
export function useCheckout(thread: string, cwd: string): Seen {
  const { value, error, loading } = useLoaded(
    workspace,
    "checkout",
    { cwd },
    useWorkRevision(thread) + (useActor(workspace)?.revision ?? 0),
  );
  return loading ? { cwd } : { cwd, checkout: value, error };
}

/** Whether the project's own file has one of these settings, which count only once it is trusted. */
export function useAwaitsTrust(project: string | undefined, ...names: string[]): boolean {
  return useStore(useWorkbench().config.of(project), (levels) => awaitingTrust(levels, names).length > 0);
}
