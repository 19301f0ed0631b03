import { createActorWith, type EffectsOf } from "../../../machines/effects.ts";
import { pairingMachine, type Terms } from "../../../machines/host/pairing.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { Device, PairingRequest } from "../../../machines/protocol/connections.ts";
import type { FrameOf, PairingRefusal } from "../../../machines/protocol/frames.ts";
import type { Arrival } from "../../../machines/protocol/network.ts";
import { commitmentTo, digitsOf, newNonce, REQUEST_LIFETIME_MS } from "../../../machines/protocol/pairing-digits.ts";
import { Refusal, refusalOf } from "../../../machines/protocol/refusal.ts";
import type { Link, LinkListener } from "../../../transports/link.ts";
import { DEFAULT_IDLE_DAYS, type Devices, digest, newSecret } from "../store/devices.ts";

const LINK_LIFETIME_MS = 600_000;
const MAX_LINKS = 20;
/** The limits for requests without a valid pairing link. A request with a link is never held up by them. */
const RATE = { windowMs: 600_000, fromOneAddress: 5, inAll: 20, waiting: 3 };

interface OpenLink {
  readonly id: string;
  readonly codeHash: string;
  readonly terms: Partial<Terms>;
  readonly timer: unknown;
}

/** What the owner may decide when allowing a device. */
type Chosen = Partial<Terms> & { readonly name?: string };

interface Waiting {
  readonly request: PairingRequest;
  readonly allow: (chosen: Chosen) => Device;
  readonly deny: () => void;
}

export interface PairingRequestsOptions {
  readonly clock: Clock;
  readonly devices: Devices;
  readonly changed: () => void;
  readonly failed: (error: unknown) => void;
}

/** The unused pairing links and the waiting requests. Both are forgotten when the host stops. */
export class PairingRequests {
  readonly #options: PairingRequestsOptions;
  readonly #links = new Map<string, OpenLink>();
  readonly #waiting = new Map<string, Waiting>();
  #attempts: { at: number; address?: string }[] = [];
  #uninvited = 0;

  constructor(options: PairingRequestsOptions) {
    this.#options = options;
  }

  get links(): string[] {
    return [...this.#links.keys()];
  }

  get requests(): PairingRequest[] {
    return [...this.#waiting.values()].map(({ request }) => request);
  }

  invite(terms: Partial<Terms>): { id: string; code: string; expiresAt: number } {
    const { clock, changed } = this.#options;
    if (this.#links.size >= MAX_LINKS) this.cancelLink(this.links[0] ?? "");
    const [id, code] = [crypto.randomUUID(), newSecret()];
    const timer = clock.setTimeout(() => this.cancelLink(id), LINK_LIFETIME_MS);
    this.#links.set(id, { id, codeHash: digest(code), terms, timer });
    changed();
    return { id, code, expiresAt: clock.now() + LINK_LIFETIME_MS };
  }

  cancelLink(id: string): void {
    const link = this.#links.get(id);
    if (!link) return;
    this.#options.clock.clearTimeout(link.timer);
    this.#links.delete(id);
    this.#options.changed();
  }

  allow(id: string, chosen: Chosen): Device {
    return this.#find(id).allow(chosen);
  }

  deny(id: string): void {
    this.#find(id).deny();
  }

  /** Takes over a link whose first frame asked to pair. */
  async hear(asked: FrameOf<"pair">, link: Link, arrival: Arrival): Promise<LinkListener | undefined> {
    const codeHash = asked.code === undefined ? undefined : digest(asked.code);
    const invited = this.#links.values().find((open) => open.codeHash === codeHash);
    const reason = invited ? undefined : this.#refusalFor(asked, arrival);
    if (reason) {
      link.post({ is: "pair-refused", reason });
      link.close();
      return undefined;
    }
    if (invited) this.cancelLink(invited.id);
    else this.#uninvited++;
    const nonce = newNonce();
    return this.#run({ asked, link, arrival, invited, nonce, commitment: await commitmentTo(nonce) });
  }

  #find(id: string): Waiting {
    const waiting = this.#waiting.get(id);
    if (!waiting) throw new Refusal("not-found", "That request was already answered or cancelled, or it has expired.");
    return waiting;
  }

  #refusalFor({ code }: FrameOf<"pair">, { address }: Arrival): PairingRefusal | undefined {
    // A code cannot be guessed, and a request with a wrong one is never shown to the owner.
    if (code !== undefined) return "bad-link";
    const now = this.#options.clock.now();
    this.#attempts = this.#attempts.filter(({ at }) => at > now - RATE.windowMs);
    const own = this.#attempts.filter((attempt) => attempt.address === address);
    if (own.length >= RATE.fromOneAddress || this.#attempts.length >= RATE.inAll || this.#uninvited >= RATE.waiting)
      return "busy";
    this.#attempts.push({ at: now, address });
    return undefined;
  }

  #run({ asked, link, arrival, invited, nonce, commitment }: Exchange): LinkListener {
    const { clock, devices, changed, failed } = this.#options;
    const { name, companion } = asked;
    const { trust, address, user } = arrival;
    const id = crypto.randomUUID().slice(0, 8);
    let pin: string | undefined;
    let digits = "";
    let listedAs = name;
    let outcome: Device | Refusal;
    const { access: offered = "write", idleDays: lasting = DEFAULT_IDLE_DAYS } = invited?.terms ?? {};
    const allow = ({ access = offered, idleDays = lasting, name: given = name }: Chosen): Device => {
      listedAs = given;
      actor.send({ type: "allow", terms: { access, idleDays } });
      if (outcome instanceof Refusal) throw outcome;
      return outcome;
    };
    const effects: EffectsOf<typeof pairingMachine> = {
      commit: () => link.post({ is: "pair-commitment", commitment }),
      async workOutDigits(given) {
        pin = given.bound ? arrival.pin : undefined;
        digits = await digitsOf(nonce, given.nonce, pin);
      },
      reveal: () => link.post({ is: "pair-reveal", nonce }),
      showRequest: () => {
        const terms = { link: invited?.id, access: offered, bound: pin !== undefined };
        const expiresAt = clock.now() + REQUEST_LIFETIME_MS;
        const request = { id, name, companion, digits, expiresAt, trust, address, user, ...terms };
        this.#waiting.set(id, { request, allow, deny: () => actor.send({ type: "deny" }) });
        changed();
        return () => {
          this.#waiting.delete(id);
          changed();
        };
      },
      grant(terms) {
        try {
          const { device, grant } = devices.pair(listedAs, companion, terms);
          outcome = device;
          link.post({ is: "pair-granted", grant });
        } catch (error) {
          outcome = refusalOf(error);
          failed(error);
          link.post({ is: "pair-refused", reason: "failed" });
        }
      },
      refuse: (reason) => link.post({ is: "pair-refused", reason }),
      hangUp: () => {
        if (!invited) this.#uninvited--;
        // The link closes after this step, so that the actor does not get an event about its own close.
        queueMicrotask(() => link.close());
      },
    };
    const actor = createActorWith(pairingMachine, effects, { clock }).start();
    const isOver = (): boolean => actor.getSnapshot().status !== "active";
    return {
      received: (frame) =>
        frame.is === "pair-nonce" && !isOver() ? actor.send({ type: "nonce", ...frame }) : link.close(),
      closed: () => isOver() || actor.send({ type: "link.closed" }),
    };
  }
}

interface Exchange {
  readonly asked: FrameOf<"pair">;
  readonly link: Link;
  readonly arrival: Arrival;
  readonly invited: OpenLink | undefined;
  readonly nonce: string;
  readonly commitment: string;
}
