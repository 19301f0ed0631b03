// The text that the page and `tau pair` show about devices.
import type { Access } from "../../protocol/actor.ts";
import type { Device, OpenConnection, PairingRequest } from "../../protocol/connections.ts";

export const ACCESS_NAMES: Record<Access, string> = { write: "Full", read: "Read only", owner: "Owner" };

export const ACCESS_HINTS: Record<Access, string> = {
  read: "It can read every thread, with all that agents printed in them, and change nothing.",
  write: "It can prompt agents, open terminals and edit files, and so run anything as the host's user.",
  owner: "It can do everything, and decides who else may connect.",
};

export function describeOrigin({ trust, address, user }: Pick<OpenConnection, "trust" | "address" | "user">): string {
  if (trust === "loopback") return "this machine";
  return trust === "proxy" ? `${user ? `${user} at ` : ""}${address}, through a proxy` : address;
}

export function describeRequest(request: PairingRequest): string {
  const how = request.link === undefined ? "without a pairing link" : "with your pairing link";
  const second = request.companion === undefined ? "" : ` It asks for a second device too: “${request.companion}”.`;
  return `It asks from ${describeOrigin(request)}, ${how}.${second}`;
}

/** Returns what matching digits do not prove for this request, if anything. */
export function caveatOf({ bound, trust }: PairingRequest): string | undefined {
  return bound || trust !== "network"
    ? undefined
    : "A browser cannot check this host's key. If it warned about the certificate, equal digits do not rule out someone in between.";
}

/** When the device's token expires, unless it is used before then. */
export function expiryOf({ usedAt, idleDays }: Device): number | undefined {
  return idleDays === null ? undefined : usedAt + idleDays * 86_400_000;
}
