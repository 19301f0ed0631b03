import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { checkedSettings } from "../common/host-api.ts";
import { KIT } from "./protocol.ts";

const schema = z.object({
  hosts: z._default(z.array(z.string().check(z.trim(), z.toLowerCase(), z.regex(/^(\*\.)?[\w.-]+$/))), []),
  localPorts: z._default(z.array(z.int().check(z.minimum(1), z.maximum(65_535))), []),
  variables: z._default(z.array(z.string().check(z.regex(/^[\w*]+$/))), []),
  localServers: z._default(z.boolean(), false),
});
export type Settings = z.infer<typeof schema>;

const EXPECTED: Record<keyof Settings, string> = {
  hosts: 'a list of host names, like ["example.com", "*.example.com"]',
  localPorts: "a list of port numbers, like [5432]",
  variables: 'a list of variable names, like ["NPM_TOKEN"]',
  localServers: "true or false",
};

/** Each of these settings loosens the sandbox, so only the user's own apply, and never a project's. */
export async function readSettings(peer: Peer): Promise<Settings> {
  return checkedSettings(KIT, schema, EXPECTED, await peer.ask(services, "settings", {}));
}
