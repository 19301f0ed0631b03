import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { checkedSettings } from "../common/host-api.ts";
import { KIT, LIMITS, priority } from "./protocol.ts";

const count = z.int().check(z.minimum(0));
const schema = z.object({
  maxDepth: z._default(count, LIMITS.maxDepth),
  maxAgents: z._default(count, LIMITS.maxAgents),
  maxCost: z._default(z.number().check(z.minimum(0)), LIMITS.maxCost),
  priority: z._default(priority, "low"),
});
export type Settings = z.infer<typeof schema>;

const EXPECTED: Record<keyof Settings, string> = {
  maxDepth: "a whole number, 0 or more",
  maxAgents: "a whole number, 0 or more",
  maxCost: "a number of dollars",
  priority: '"low", "background" or "normal"',
};

export async function settingsIn(peer: Peer, cwd: string): Promise<Settings> {
  return checkedSettings(KIT, schema, EXPECTED, await peer.ask(services, "settings", { cwd }));
}
