import type { DirectRoute, Place } from "../../machines/client/link/direct-route.ts";
import type { Channel, ChannelListener } from "../../transports/channel.ts";
import type { Check, Dialer } from "./dialer.ts";
import { LinkFault } from "./link-fault.ts";

/** Each address has this much of a head start on the next. */
const STAGGER_MS = 250;

export interface Opened extends Channel {
  readonly place: Place;
  /** The pin of the key that it showed. */
  readonly key: string | undefined;
}

/** Ends early if `signal` aborts. */
function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((passed) => {
    const timer = setTimeout(passed, ms);
    signal.addEventListener("abort", () => passed(clearTimeout(timer)));
  });
}

/** Resolves once the other end has passed the check. Nothing but an empty packet has been sent by then. */
function openAt(dial: Dialer["dial"], place: Place, check: Check, signal: AbortSignal): Promise<Opened> {
  signal.throwIfAborted();
  const dialled = dial(place.url, check);
  const close = (): void => dialled.close();
  signal.addEventListener("abort", close);
  let listener: ChannelListener | undefined;
  return new Promise((resolve, reject) => {
    dialled.listen({
      received: (packet) => listener?.received(packet),
      closed() {
        const { kind = "unreachable", message = `Tau does not answer at ${place.url}.` } = dialled.problem ?? {};
        reject(new LinkFault(kind === "key-changed" ? kind : "unreachable", message));
        listener?.closed();
      },
    });
    dialled.send(new Uint8Array(), () =>
      resolve({
        place,
        close,
        key: dialled.key,
        listen: (given) => void (listener = given),
        send: (packet, written) => dialled.send(packet, written),
      }),
    );
  });
}

/** Opens the first of the addresses that answers. `signal` also closes it. Without a pin, any key is accepted. */
export async function openDirect(
  dial: Dialer["dial"],
  { places, pin }: DirectRoute,
  signal: AbortSignal,
): Promise<Opened> {
  signal.throwIfAborted();
  const stops = places.map(() => new AbortController());
  const attempts = places.map(async (place, index) => {
    const own = AbortSignal.any([signal, (stops[index] as AbortController).signal]);
    await pause(index * STAGGER_MS, own);
    return openAt(dial, place, place.ca ? "ca" : pin === undefined ? "learn" : { pin }, own);
  });
  try {
    const opened = await Promise.any(attempts);
    for (const [index, stop] of stops.entries()) if (places[index] !== opened.place) stop.abort();
    return opened;
  } catch (error) {
    const faults = (error as AggregateError).errors as unknown[];
    const changed = faults.find((fault) => fault instanceof LinkFault && fault.status === "key-changed");
    if (!(changed instanceof LinkFault)) throw faults[0];
    throw new LinkFault(
      "key-changed",
      `${changed.message} Tau sent it nothing. If you know why its key changed, remove the machine and add it again.`,
    );
  }
}
