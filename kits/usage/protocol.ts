import { defineSlot, repeatable } from "tau/kit";
import * as z from "zod/mini";
import type { RegionView } from "../common/api.ts";

/** Sections at the top of the Usage page. */
export const usageSections = defineSlot<RegionView>("usageSections");

export const RANGES = [7, 30, 90] as const;

/** Days are those of the client's time zone. */
const period = { since: z.number(), timeZone: z.string().check(z.maxLength(100)) };
const place = { day: z.string(), cwd: z.string(), model: z.string() };

export const TOKEN_KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

export const spending = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  cost: z.number(),
});

const spentRow = z.object({ ...place, spent: spending });
export type SpentRow = z.infer<typeof spentRow>;

/** `cwd` is the project, for its worktrees too. `cost` leaves out what a subscription `covered`. */
const row = z.object({ ...place, cost: z.number(), covered: z.number(), tokens: z.number() });
export type Row = z.infer<typeof row>;

export const usage = {
  path: "kit/tau.usage",
  protocol: {
    messages: { report: repeatable("read", period, z.object({ rows: z.array(row), unreadable: z.int() })) },
  },
};

export const counter = {
  path: "worker/counter",
  protocol: {
    messages: { count: repeatable("read", period, z.object({ rows: z.array(spentRow), unreadable: z.int() })) },
  },
};
