import { useEffect, useState } from "react";
import { peerOn, threads } from "tau/kit";
import { useWorkbench } from "tau/kit/view";
import type { ThreadRow } from "../common/api.ts";

/** A remote host's newest threads. Watching them keeps its connection open, and so its status current. */
export function useThreadsOn(hostId: string): readonly ThreadRow[] | undefined {
  const { home } = useWorkbench().whereabouts;
  const [rows, setRows] = useState<readonly ThreadRow[]>();
  useEffect(() => {
    const watch = peerOn(home, hostId).watch(threads);
    watch.subscribe(() => setRows(watch.current.status === "ready" ? watch.current.state.rows : undefined));
    return () => watch.close();
  }, [home, hostId]);
  return rows;
}
