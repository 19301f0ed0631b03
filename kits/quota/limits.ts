import type { Account, Limit } from "./protocol.ts";

/** From this share on, the composer warns. */
const NEARLY_REACHED = 0.9;
const MAX_LIMITS = 12;

/** A report may name only some of an account's limits. The others stay until they reset. */
export function withReport(accounts: readonly Account[], reported: Account, now: number): Account[] {
  const earlier = accounts.find(({ runtime }) => runtime === reported.runtime)?.limits ?? [];
  const running = earlier.filter(({ resetsAt = 0 }) => resetsAt > now);
  const limits = [...new Map([...running, ...reported.limits].map((limit) => [limit.id, limit])).values()]
    .slice(-MAX_LIMITS)
    .toSorted((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
  return [...accounts.filter(({ runtime }) => runtime !== reported.runtime), { ...reported, limits }].toSorted((a, b) =>
    a.label.localeCompare(b.label),
  );
}

/** Once a limit has reset, what was reported no longer counts. */
export function limitAt(limit: Limit, now: number): Limit {
  return limit.resetsAt !== undefined && limit.resetsAt <= now ? { ...limit, used: 0, resetsAt: undefined } : limit;
}

/** Only a limit that is reached reads 100. */
export function percentUsed({ used }: Limit): number {
  return used >= 1 ? 100 : Math.min(99, Math.round(used * 100));
}

export function levelOf({ used }: Limit): "reached" | "near" | undefined {
  return used >= 1 ? "reached" : used >= NEARLY_REACHED ? "near" : undefined;
}
