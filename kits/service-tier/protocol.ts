import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

/** A value of the request's `service_tier`. */
export const tier = z.enum(["default", "flex", "priority", "standard_only"]);
export type Tier = z.infer<typeof tier>;

export const TIERS_BY_PROVIDER = new Map<string | undefined, readonly Tier[]>([
  ["openai", ["default", "flex", "priority"]],
  ["openai-codex", ["flex", "priority"]],
  ["anthropic", ["standard_only"]],
]);

export const tiers = {
  path: "kit/tau.service-tier",
  protocol: {
    /** By the id of a thread, which its draft has already. */
    feed: wholeFeed("read", z.record(z.string(), tier)),
    messages: {
      chosen: repeatable("read", { thread: z.string() }, z.optional(tier)),
      choose: command("write", { thread: z.string().check(z.maxLength(128)), tier: z.optional(tier) }),
    },
  },
};
