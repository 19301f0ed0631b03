import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { machineId } from "../../../machines/protocol/machines.ts";
import { keyPin } from "../../../machines/protocol/network.ts";
import { messageOf, parseOrRefuse, Refusal } from "../../../machines/protocol/refusal.ts";
import { readSmallFile } from "../../system/small-file.ts";

export const MAX_PLACES = 16;

const place = z.object({ url: z.string(), ca: z.boolean() });
/** An address, and whether a certificate vouches for it rather than the key. */
export type Place = z.infer<typeof place>;

/** The first place is the one that the machine was added at. */
const directRoute = z.object({ kind: z.literal("direct"), places: z.array(place), pin: z.optional(keyPin) });
export type DirectRoute = z.infer<typeof directRoute>;

/** With the addresses that the machine names in place of those that it named before. It cannot change its key so. */
export function withEndpoints({ places, pin }: DirectRoute, endpoints: readonly Place[]): DirectRoute {
  const named = endpoints
    .filter(({ url, ca }) => url.startsWith("https://") && url !== places[0]?.url && (ca || pin !== undefined))
    .map(({ url, ca }) => ({ url, ca }));
  return { kind: "direct", places: [...places.slice(0, 1), ...named].slice(0, MAX_PLACES), pin };
}

const sshRoute = z.object({ kind: z.literal("ssh"), target: z.string(), tau: z.optional(z.string()) });
export type SshRoute = z.infer<typeof sshRoute>;

const savedMachine = z.object({
  id: machineId,
  name: z.string(),
  route: z.discriminatedUnion("kind", [directRoute, sshRoute]),
  /** The tokens of its two devices there. */
  owner: z.string(),
  companion: z.optional(z.string()),
});
export type SavedMachine = z.infer<typeof savedMachine>;
export type Route = SavedMachine["route"];
export type Role = "owner" | "companion";

const file = z.object({ version: z.literal(1), machines: z.array(savedMachine) });

/** A file that cannot be read is never written over, since its tokens exist nowhere else. */
export function readMachines(path: string): SavedMachine[] {
  try {
    const bytes = readSmallFile(path);
    return bytes ? parseOrRefuse(file, JSON.parse(new TextDecoder().decode(bytes)), "entry").machines : [];
  } catch (error) {
    throw new Refusal(
      "failed",
      `${path} cannot be read: ${messageOf(error)}. Mend it, or delete it and add the machines again.`,
    );
  }
}

export function writeMachines(path: string, machines: readonly SavedMachine[]): void {
  writeFileAtomic.sync(path, JSON.stringify({ version: 1, machines }, undefined, 2), { mode: 0o600 });
}
