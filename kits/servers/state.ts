import { kitState, Store, useStore, whileWritable } from "tau/kit/view";
import { type ProcessInfo, servers } from "./protocol.ts";

export const PANEL = "servers";

export const shared = kitState((workbench, { atEnd }) => {
  const all = new Store<readonly ProcessInfo[]>([]);
  atEnd(
    whileWritable(workbench, () => {
      const watch = workbench.peer.watch(servers);
      watch.subscribe(() => all.set(watch.current.status === "ready" ? watch.current.state : []));
      const stopRetrying = workbench.kits.subscribe(() => watch.retry());
      return () => {
        stopRetrying();
        watch.close();
        all.set([]);
      };
    }),
  );
  return { all, /** The server whose log the panel shows. */ chosen: new Store<string | undefined>(undefined) };
});

/** The servers of a folder, and the commands that its threads have left running. */
export function useProcesses(thread: string, cwd: string): ProcessInfo[] {
  return useStore(shared.current.all).filter((info) => info.cwd === cwd || info.thread === thread);
}
