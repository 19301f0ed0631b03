import { ECDH } from "node:crypto";
import { messageOf, Refusal } from "tau/kit";
import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { type Subscription, subscription, SUBSCRIPTION_PREFIX } from "./protocol.ts";
import { urlProblem } from "./push-services.ts";

const keyPair = z.object({ publicKey: z.string(), privateKey: z.string() });
type KeyPair = z.infer<typeof keyPair>;

/** The protocol asks for a contact, and Apple refuses one at a local name. */
const CONTACT = "mailto:tau@example.com";
const KEPT_FOR_S = 86_400;
const DEADLINE_MS = 15_000;

/** The devices that want pushes, and the way to each. */
export class Subscribers {
  /** Why the last push did not leave, by device. */
  readonly failures = new Map<string, string>();
  readonly #host: KitHost;
  #keys: Promise<KeyPair> | undefined;

  constructor(host: KitHost) {
    this.#host = host;
  }

  keys(): Promise<KeyPair> {
    this.#keys ??= this.#readOrMakeKeys();
    this.#keys.catch(() => (this.#keys = undefined));
    return this.#keys;
  }

  /** Returns the subscriptions by device, and removes those of revoked or expired devices. */
  async current(): Promise<Map<string, Subscription>> {
    const stored = await this.#host.store.readAll(SUBSCRIPTION_PREFIX, subscription);
    const devices = await this.#host.peer.ask(services, "devices", {});
    for (const device of stored.keys()) if (!devices.includes(device)) await this.remove(device);
    return new Map(stored.entries().filter(([device]) => devices.includes(device)));
  }

  async add(device: string, wanted: Subscription): Promise<void> {
    const objection = urlProblem(wanted.endpoint, process.env);
    if (objection) throw new Refusal("forbidden", objection);
    if (!(await this.#host.peer.ask(services, "devices", {})).includes(device))
      throw new Refusal("forbidden", "Only a paired device or a signed-in browser can get push notifications.");
    try {
      ECDH.convertKey(wanted.keys.p256dh, "prime256v1", "base64url");
    } catch {
      throw new Refusal("invalid", "The subscription's key is not a P-256 key.");
    }
    // A browser that pairs again is a new device at the same address.
    for (const [other, { endpoint }] of await this.current())
      if (other !== device && endpoint === wanted.endpoint) await this.remove(other);
    await this.#host.store.write(SUBSCRIPTION_PREFIX + device, wanted);
  }

  remove(device: string): Promise<void> {
    this.failures.delete(device);
    return this.#host.store.write(SUBSCRIPTION_PREFIX + device, undefined);
  }

  /** Answers whether a later try may do better. */
  async post(device: string, to: Subscription, message: object, signal: AbortSignal): Promise<"over" | "again"> {
    const objection = urlProblem(to.endpoint, process.env);
    if (objection) return (this.failures.set(device, objection), "over");
    const { host } = new URL(to.endpoint);
    try {
      const status = await this.#request(to, message, signal);
      if (status === 404 || status === 410) await this.remove(device);
      if (status < 300) this.failures.delete(device);
      else this.failures.set(device, `${host} answered with status ${status}.`);
      return status === 429 || status >= 500 ? "again" : "over";
    } catch (error) {
      if (!signal.aborted)
        this.failures.set(device, `${host} could not be reached: ${messageOf((error as Error).cause ?? error)}`);
      return "again";
    }
  }

  async #request(to: Subscription, message: object, signal: AbortSignal): Promise<number> {
    const { generateRequestDetails } = await import("web-push");
    const { headers, body } = generateRequestDetails(to, JSON.stringify(message), {
      vapidDetails: { subject: CONTACT, ...(await this.keys()) },
      TTL: KEPT_FOR_S,
      urgency: "high",
    });
    const response = await fetch(to.endpoint, {
      method: "POST",
      headers,
      body: new Uint8Array(body),
      // A redirect could lead anywhere.
      redirect: "manual",
      signal: AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]),
    });
    await response.body?.cancel();
    return response.status;
  }

  async #readOrMakeKeys(): Promise<KeyPair> {
    const { store } = this.#host;
    const stored = await store.read("keys", keyPair);
    if (stored) return stored;
    const made = (await import("web-push")).generateVAPIDKeys();
    await store.write("keys", made);
    return made;
  }
}
