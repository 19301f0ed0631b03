import { checkNewHost, type SavedHost } from "../../machines/mobile/hosts.ts";
import type { Offer } from "../../machines/mobile/shell.ts";
import { deviceName } from "../../machines/protocol/frames.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { systemName } from "../browser/sign-in.ts";
import { type Contact, contactAt, type ContactOptions, pairWith } from "../client/first-contact.ts";
import { LinkFault } from "../client/link-fault.ts";
import { realClock as clock } from "../system/clock.ts";
import { pinnedDialer } from "./socket.ts";

/** What the host's owner sees this device as. */
export const DEVICE_NAME = `Tau app on ${systemName()}`;

const invalid = (message: string): Refusal => new Refusal("invalid", message);

async function contactFor(offer: Offer): Promise<Contact> {
  if ("nearby" in offer) return { route: offer.nearby.route };
  // The camera may catch any code, and the app must not dial whatever that names.
  if ("scanned" in offer && !offer.scanned.includes("#pair="))
    throw invalid("That QR code is not a pairing link. Scan the one that Tau shows on your computer.");
  const contact = await contactAt(pinnedDialer, "typed" in offer ? offer.typed.trim() : offer.scanned);
  if (!contact) throw invalid("Enter a pairing link, or an address such as desk.local:7470.");
  const places = contact.route.places.filter(({ url }) => url.startsWith("https://"));
  if (places.length > 0) return { ...contact, route: { ...contact.route, places } };
  throw invalid(
    contact.link
      ? "That link works only on the computer itself. Turn on network access there, in Settings → Connections, and create a new link."
      : "The address of a host must start with https://.",
  );
}

/** Returns the host to save. If `showDigits` asks for a confirmation, the caller must get it before saving. */
export async function pairWithOffer(
  offer: Offer,
  hosts: readonly SavedHost[],
  options: Pick<ContactOptions, "showDigits" | "signal">,
): Promise<SavedHost> {
  const { identity, route, grant } = await pairWith(pinnedDialer, await contactFor(offer), {
    ...options,
    names: { name: DEVICE_NAME },
    clock,
    validate: (id, found) => checkNewHost(hosts, id, found),
  }).catch((error: unknown) => {
    if (!(error instanceof LinkFault)) throw error;
    throw new Error(
      error.status === "key-changed"
        ? "The computer that answered has a different key than expected, so Tau sent it nothing. Create a new pairing link and try again."
        : `${error.message} Check that this device and the computer are on the same network.`,
    );
  });
  return { id: identity.id, name: deviceName.safeParse(identity.name).data ?? identity.id, route, token: grant.token };
}
