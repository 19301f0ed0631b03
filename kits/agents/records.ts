import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { priority, spent } from "./protocol.ts";
import { toolLimit } from "./tool-limits.ts";

export type Store = Pick<KitHost["store"], "readAll" | "write">;

/** A remote host, with the local checkout and the commit that a child there starts from. */
const remote = z.object({ id: z.string(), name: z.string(), root: z.string(), base: z.string() });
export type Remote = z.infer<typeof remote>;

/** Each key ends with a child's id, and its value is the id of that child's remote host. */
export const PENDING_STOPS = "owed-stop/";

export const AGENTS = "agent/";
export const agentRecord = z.object({
  id: z.string(),
  parent: z.string(),
  /** The folder of the thread at the top, whose settings limit the tree. */
  home: z.string(),
  name: z.string(),
  task: z.string(),
  runtime: z.string(),
  model: z.optional(z.string()),
  priority,
  ownFolder: z.boolean(),
  /** The lists of tools of its own definition and of those above it. */
  toolLimits: z.optional(z.array(toolLimit)),
  remote: z.optional(remote),
  branch: z.optional(z.string()),
  /** Known once its thread is there. */
  cwd: z.optional(z.string()),
  addedFolders: z.optional(z.readonly(z.array(z.string()))),
  spawnedAt: z.number(),
  /**
   * The task that it has not ended, whose id is its report's. `ordered`: by its parent, in the prompt of that id.
   * `retried`: it went on after a failure. `own`: it went on for the user or by itself, which the parent is not told.
   */
  open: z.optional(z.object({ id: z.string(), kind: z.enum(["ordered", "retried", "own"]), since: z.number() })),
  ending: z.optional(z.object({ kind: z.enum(["done", "failed", "stopped"]), reason: z.optional(z.string()) })),
  elapsedMs: z.number(),
  spent,
});
export type AgentRecord = z.infer<typeof agentRecord>;

export const REPORTS = "report/";
export const report = z.object({
  id: z.string(),
  parent: z.string(),
  agent: z.string(),
  at: z.number(),
  text: z.string(),
  /** It went out as a tool's result in that turn, which ends with `receipt`. */
  handed: z.optional(z.object({ turn: z.string(), receipt: z.string() })),
  /** It goes out in the prompt of that id. */
  prompt: z.optional(z.string()),
});
export type Report = z.infer<typeof report>;
