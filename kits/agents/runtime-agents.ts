// The sub-agents that a runtime starts by itself. The thread reports them, and this kit only shows them.
import { useThreadWatch, useWatched } from "tau/kit/view";
import type { ThreadInfo } from "../common/api.ts";
import type { AgentRow } from "./protocol.ts";

export interface ShownRow extends AgentRow {
  /** How many files it has changed. Only a runtime's own sub-agent has this. */
  readonly files?: number;
}

/** Depth first. */
export function runtimeRowsOf({ subAgents = [], runtime }: ThreadInfo): ShownRow[] {
  const listed = new Set<string | undefined>(subAgents.map(({ thread }) => thread));
  const byParent = Map.groupBy(subAgents, ({ parent }) => (listed.has(parent) ? parent : undefined));
  const below = (parent: string | undefined, level: number): ShownRow[] =>
    (byParent.get(parent) ?? []).flatMap((agent) => [
      { ...agent, id: agent.thread, level, runtime, cost: 0, covered: 0 },
      ...below(agent.thread, level + 1),
    ]);
  return below(undefined, 0);
}

export function useWorkingInRuntime(thread: string): number {
  const working = useWatched(
    useThreadWatch(thread),
    ({ info }) => info.subAgents?.filter(({ since }) => since !== undefined).length,
  );
  return working ?? 0;
}
