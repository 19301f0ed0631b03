import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { directRoute } from "../../../machines/client/link/direct-route.ts";
import { messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import { remoteHostId } from "../../../machines/protocol/remote-hosts.ts";
import { readSmallFile } from "../../system/small-file.ts";

const sshRoute = z.object({ kind: z.literal("ssh"), target: z.string(), tau: z.optional(z.string()) });
export type SshRoute = z.infer<typeof sshRoute>;

const savedRemoteHost = z.object({
  id: remoteHostId,
  name: z.string(),
  route: z.discriminatedUnion("kind", [directRoute, sshRoute]),
  /** The tokens of its two devices there. */
  owner: z.string(),
  companion: z.optional(z.string()),
});
export type SavedRemoteHost = z.infer<typeof savedRemoteHost>;
export type Route = SavedRemoteHost["route"];
export type Role = "owner" | "companion";

const file = z.object({ version: z.literal(1), machines: z.array(savedRemoteHost) });

/** A file that cannot be read is never written over, since its tokens exist nowhere else. */
export function readRemoteHosts(path: string): SavedRemoteHost[] {
  try {
    const bytes = readSmallFile(path);
    return bytes ? Refusal.unlessValid(file, JSON.parse(new TextDecoder().decode(bytes)), "entry").machines : [];
  } catch (error) {
    throw new Refusal(
      "failed",
      `${path} cannot be read: ${messageOf(error)}. Fix it, or delete it and add the machines again.`,
    );
  }
}

export function writeRemoteHosts(path: string, remoteHosts: readonly SavedRemoteHost[]): void {
  writeFileAtomic.sync(path, JSON.stringify({ version: 1, machines: remoteHosts }, undefined, 2), { mode: 0o600 });
}
