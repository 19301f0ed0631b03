import { Refusal } from "tau/kit";
import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { DEFAULT_LIMITS } from "../triggers/host-api.ts";

const between = (least: number, most: number, standard: number) =>
  z._default(z.number().check(z.minimum(least), z.maximum(most)), standard);

const settings = z.object({
  rounds: between(1, 100, DEFAULT_LIMITS.rounds),
  dollars: between(0.01, 10_000, DEFAULT_LIMITS.dollars),
  // A timer cannot be longer than 24 days.
  days: between(0.001, 24, 7),
  pollSeconds: between(0.1, 3600, 15),
});
export type WatchSettings = z.infer<typeof settings>;

export const DEFAULT_SETTINGS = settings.parse({});

/** They are the user's own, so that no project can raise a limit. */
export async function readSettings(peer: Peer): Promise<WatchSettings> {
  return Refusal.unlessValid(settings, await peer.ask(services, "settings", {}), "setting of tau.requests");
}

/** The pause grows by half with each look that brings nothing new, up to 20 times the first. */
export function pauseMs({ pollSeconds }: WatchSettings, times: number): number {
  return pollSeconds * 1000 * Math.min(1.5 ** times, 20);
}
