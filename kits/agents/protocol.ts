import { command, repeatable, threads, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";

export const KIT = "tau.agents";

export const priority = threads.protocol.messages.start.shape.priority.def.innerType;

export const LIMITS = { maxDepth: 2, maxAgents: 30, maxCost: 20 };

/**
 * `queued`: waits for a run slot. `delegating`: waits for its own agents. `interrupted`: the host stopped during its
 * task. `unreachable`: its remote host is down. `stopping`: its task has ended here, but the stop has not arrived.
 */
const agentStatus = z.enum([
  "queued",
  "working",
  "asking",
  "delegating",
  "interrupted",
  "unreachable",
  "stopping",
  "done",
  "failed",
  "stopped",
]);
export type AgentStatus = z.infer<typeof agentStatus>;

export const spent = z.object({ cost: z.number(), covered: z.number(), tokens: z.number() });
export type Spent = z.infer<typeof spent>;

const agentRow = z.extend(spent, {
  /** The id of its thread. */
  id: z.string(),
  /** 0 for an agent of the thread that was asked about. */
  level: z.int(),
  name: z.string(),
  task: z.string(),
  runtime: z.string(),
  model: z.optional(z.string()),
  worktree: z.optional(z.string()),
  machine: z.optional(z.object({ id: z.string(), name: z.string() })),
  /** The local branch that has its work from the remote host. */
  branch: z.optional(z.string()),
  status: agentStatus,
  reason: z.optional(z.string()),
  /** The total time of its finished tasks. */
  elapsedMs: z.number(),
  /** When it got the task that it has not ended. */
  since: z.optional(z.number()),
});
export type AgentRow = z.infer<typeof agentRow>;

const definitionList = z.object({
  definitions: z.array(z.object({ name: z.string(), description: z.string(), path: z.string() })),
  problems: z.array(z.string()),
});

/** For each thread with agents that have not ended, how many there are below it. */
const counts = z.record(z.string(), z.object({ working: z.int(), interrupted: z.int(), stopping: z.int() }));
export type Counts = z.infer<typeof counts>;

export const agents = {
  path: `kit/${KIT}`,
  protocol: {
    feed: wholeFeed("read", counts),
    messages: {
      /** Its parent is told that the user stopped it. */
      stop: command("write", { agent: z.string() }),
      definitions: repeatable("write", { cwd: z.string() }, definitionList),
    },
  },
};

/** Depth first. `null` until the agents have been read. */
export const treeProtocol = { feed: wholeFeed("read", z.nullable(z.array(agentRow))), messages: {} };

export const TREE = "tree/";

export function treeOf(thread: string): Address<typeof treeProtocol> {
  return { path: `kit/${KIT}/${TREE}${thread}`, protocol: treeProtocol };
}
