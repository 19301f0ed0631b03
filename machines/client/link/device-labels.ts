// The text that the page and `tau pair` show about devices.
import type { Access } from "../../protocol/actor.ts";
import type { Device, OpenConnection, PairingRequest } from "../../protocol/connections.ts";

export const ACCESS_NAMES: Record<Access, string> = { write: "Full", read: "Read only", owner: "Owner" };

export const ACCESS_HINTS: Record<Access, string> = {
  read: "It can read every thread, including command output, but cannot change anything.",
  write: "It can prompt agents, open terminals and edit files, so it can run anything under your account.",
  owner: "It can do everything, and decides who else may connect.",
};

export function describeOrigin({ trust, address, user }: Pick<OpenConnection, "trust" | "address" | "user">): string {
  if (trust === "loopback") return "this machine";
  return trust === "proxy" ? `${user ? `${user} at ` : ""}${address}, through a proxy` : address;
}

export function describeRequest(request: PairingRequest): string {
  const how = request.link === undefined ? "without a pairing link" : "with your pairing link";
  const second =
    request.companion === undefined ? "" : ` It also asks for separate access for its agents: “${request.companion}”.`;
  return `The request came from ${describeOrigin(request)}, ${how}.${second}`;
}

/** Returns what matching digits do not prove for this request, if anything. */
export function caveatOf({ bound, trust }: PairingRequest): string | undefined {
  return bound || trust !== "network"
    ? undefined
    : "If the device's browser showed a certificate warning, matching digits do not prove that the connection is private.";
}

/** When the device's token expires, unless it is used before then. */
export function expiryOf({ usedAt, idleDays }: Device): number | undefined {
  return idleDays === null ? undefined : usedAt + idleDays * 86_400_000;
}
