import type { ReactNode } from "react";
import { RemoteHostSettings } from "tau/kit/widgets";
import type { RemoteHostInfo } from "./protocol.ts";
import { useThreadsOn } from "./use-threads.ts";

function Activity({ remote: { id, problem } }: { remote: RemoteHostInfo }): ReactNode {
  const running = useThreadsOn(id)?.filter(({ status }) => status === "running").length ?? 0;
  return problem === undefined && running > 0 && ` · ${running} working`;
}

export default function RemoteHostsPage(): ReactNode {
  return <RemoteHostSettings Activity={Activity} />;
}
