// The sub-agents that an agent's program starts by itself. Each has a thread that can only be read and stopped.
import * as z from "zod/mini";

const text = z.optional(z.string());
const reportedStatus = z.enum(["working", "done", "failed", "stopped"]);

/** Adds the sub-agent with this id, or changes it. Its transcript is reported through `AgentHost.subAgent`. */
export const subAgentEvent = z.object({
  type: z.literal("sub-agent"),
  id: z.string(),
  /** The id of the sub-agent that started it, unless the thread's own agent did. */
  parent: text,
  name: text,
  /** A prompt that it has been given. */
  task: text,
  model: text,
  status: z.optional(reportedStatus),
  reason: text,
  /** Its running total, for display. The thread's `spent` events must include these tokens. */
  tokens: z.optional(z.number()),
});
export type SubAgentEvent = z.infer<typeof subAgentEvent>;

export const subAgent = z.object({
  /** The program's own id for it. */
  id: z.string(),
  /** The thread that holds its transcript. */
  thread: z.string(),
  /** The thread of the sub-agent that started it, if one did. */
  parent: text,
  name: z.string(),
  task: z.string(),
  model: text,
  status: z.union([reportedStatus, z.literal("asking")]),
  reason: text,
  tokens: z.number(),
  /** How many files it has edited or written. */
  files: z.int(),
  /** The total time of its finished tasks. */
  elapsedMs: z.number(),
  /** When it got the task that it has not ended. */
  since: z.optional(z.number()),
});
export type SubAgent = z.infer<typeof subAgent>;
