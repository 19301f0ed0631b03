import { command, isOlder, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

const words = z.array(z.string());
const text = z.optional(z.string());

export const sourceKind = z.enum(["formula", "cask", "npm", "pnpm", "bun", "installer"]);
export type SourceKind = z.infer<typeof sourceKind>;

/** `repair` finishes what a host left half done when it stopped. */
export const jobKind = z.enum(["update", "switch", "repair"]);

/** One executable, with every runtime that starts it. Its id is that of the first. */
const tool = z.object({
  id: z.string(),
  label: z.string(),
  runtimes: words,
  executable: z.string(),
  /** Absent if it is unknown. Tau then runs nothing for it. */
  source: z.optional(sourceKind),
  command: z.optional(words),
  version: text,
  /** The newest release at its source. */
  newest: text,
  /** Present while npm is ahead of its Homebrew source. */
  toNpm: z.optional(z.object({ version: z.string(), commands: z.array(words) })),
  /** Why the last check has no answer. */
  problem: text,
  doing: z.optional(z.union([z.literal("waiting"), jobKind])),
});
export type ToolStatus = z.infer<typeof tool>;

export const activity = z.object({
  at: z.number(),
  label: z.string(),
  kind: jobKind,
  automatic: z.boolean(),
  /** `restored`: a switch failed, and Homebrew's install is back. */
  outcome: z.enum(["done", "unchanged", "failed", "restored"]),
  from: text,
  /** The version afterwards. Absent if the program does not start. */
  left: text,
  commands: z.array(words),
  output: text,
});
export type Activity = z.infer<typeof activity>;

const status = z.object({
  /** Absent until the host has looked. */
  tools: z.optional(z.array(tool)),
  checking: z.boolean(),
  /** Absent until the user has chosen. */
  automatic: z.optional(z.boolean()),
  /** The user has been offered automatic updates. */
  offered: z.boolean(),
  /** The variable that forbids updates. */
  forbiddenBy: text,
  problem: text,
  /** Newest first. */
  log: z.array(activity),
});
export type Status = z.infer<typeof status>;

export const agentTools = {
  path: "kit/tau.agent-tools",
  protocol: {
    // A `look` can start an update, and the log holds what package managers printed.
    feed: wholeFeed("write", status),
    messages: {
      /** Finds the programs again. Their sources are asked only if a check is due. */
      look: repeatable("write", {}),
      /** Asks every source for its newest release, and every runtime for its models. */
      refresh: repeatable("write", {}),
      /** Answers once it is accepted. It runs when no turn of the tool's runtimes does, and ends in the log. */
      run: command("write", { tool: z.string(), kind: z.enum(["update", "switch"]) }),
      /** Answers `true` to the one client that is to offer automatic updates. */
      "claim-offer": command("write", {}, z.boolean()),
    },
  },
};

export const AUTOMATIC = { key: "kitSettings", entry: "tau.agent-tools/automatic" };

export function isBehind({ version, newest }: Pick<ToolStatus, "version" | "newest">): boolean {
  return version !== undefined && newest !== undefined && isOlder(version, newest);
}

/** Where either version is unknown, only the update itself can tell. */
export function canUpdate(known: Pick<ToolStatus, "source" | "version" | "newest">): boolean {
  return known.source !== undefined && (!known.version || !known.newest || isBehind(known));
}
