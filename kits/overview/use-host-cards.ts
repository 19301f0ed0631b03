import { useEffect, useState } from "react";
import { useWorkbench } from "tau/kit/view";
import type { Peer } from "../common/api.ts";
import { hostsOf, type KnownHost, peerOf } from "../inbox/api.ts";
import { type Card, overview } from "./protocol.ts";

export interface HostCards extends KnownHost {
  /** Absent until the host has answered, and while it refuses. */
  readonly cards?: readonly Card[];
}

const watchCards = (peer: Peer) => peer.watch(overview);

/** The cards of each machine, with the one on screen first. A new `attempt` asks them all again. */
export function useHostCards(attempt: number): readonly HostCards[] {
  const workbench = useWorkbench();
  const [hosts, setHosts] = useState<readonly HostCards[]>([]);
  useEffect(() => {
    const watches = new Map<string | undefined, ReturnType<typeof watchCards>>();
    const read = (host: KnownHost): HostCards => {
      const now = watches.get(host.machine)?.current;
      const refusal = now?.status === "refused" ? now.refusal.message : undefined;
      return { ...host, cards: (now?.status === "ready" && now.state) || undefined, problem: host.problem ?? refusal };
    };
    const show = (): void => setHosts(hostsOf(workbench).map(read));
    const follow = (): void => {
      for (const { machine } of hostsOf(workbench)) {
        const known = watches.get(machine);
        if (known) known.retry();
        else
          watches
            .set(machine, watchCards(peerOf(workbench, machine)))
            .get(machine)
            ?.subscribe(show);
      }
      show();
    };
    const stop = workbench.whereabouts.machines.subscribe(follow);
    follow();
    return () => {
      stop();
      watches.forEach((watch) => watch.close());
    };
  }, [workbench, attempt]);
  return hosts;
}
