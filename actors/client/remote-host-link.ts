import { type Actor, waitFor } from "xstate";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import { isDialling, type RemoteHostLinkEvent, remoteHostLinkMachine } from "../../machines/host/remote-host-link.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { type Frame, PROTOCOL_VERSION } from "../../machines/protocol/frames.ts";
import { type HostIdentity, hostIdentity, network } from "../../machines/protocol/network.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import type { Channel } from "../../transports/channel.ts";
import { Link } from "../../transports/link.ts";
import { Relay } from "../../transports/relay.ts";
import { LinkFault } from "./link-fault.ts";

const IDENTITY_DEADLINE_MS = 30_000;

type Report = (event: RemoteHostLinkEvent) => void;

const REJECTIONS = {
  version: { status: "outdated", problem: "It runs an incompatible version of Tau. Update the older of the two." },
  "signed-out": {
    status: "signed-out",
    problem: "Its owner has revoked this machine, or its access has expired. Add it again.",
  },
} as const;

export interface RemoteHostLinkOptions {
  /** `signal` ends the attempt, and later the channel. */
  readonly open: (signal: AbortSignal) => Promise<Channel>;
  readonly token: () => string;
  readonly clock: Clock;
  readonly online: () => void;
}

/** One device's connection to a remote host, shared by everything that uses it. */
export class RemoteHostLink {
  readonly relay: Relay = new Relay({
    demand: (wanted) => this.#send({ type: wanted ? "wanted" : "unwanted" }),
    asked: () => this.#send({ type: "hurry" }),
  });
  readonly actor: Actor<typeof remoteHostLinkMachine>;
  readonly #options: RemoteHostLinkOptions;
  #link: Link | undefined;

  constructor(options: RemoteHostLinkOptions) {
    this.#options = options;
    const effects: EffectsOf<typeof remoteHostLinkMachine> = {
      link: (report) => this.#dial(report),
      attach: () => {
        if (this.#link) this.relay.attach(this.#link);
        options.online();
      },
      detach: () => this.relay.detach(),
      pong: () => this.#link?.post({ is: "pong" }),
      refuseAsks: (problem) => this.relay.refuseAsks(new Refusal("disconnected", problem)),
    };
    this.actor = createActorWith(remoteHostLinkMachine, effects, { clock: options.clock }).start();
  }

  /** Resolves once it is online, or an attempt has failed. */
  async check(): Promise<void> {
    const release = this.relay.hold();
    this.#send({ type: "retry" });
    // It rejects only if the remote host is removed meanwhile.
    await Promise.allSettled([waitFor(this.actor, (snapshot) => !isDialling(snapshot))]);
    release();
  }

  /** Signs in again with the current token. */
  renew(): void {
    this.#link?.close();
    this.#send({ type: "retry" });
  }

  async identity(): Promise<HostIdentity> {
    const asked = { is: "ask", id: crypto.randomUUID(), to: network.path, type: "identity", payload: {} } as const;
    const answer = await this.relay.at(asked.to).ask(asked, AbortSignal.timeout(IDENTITY_DEADLINE_MS));
    return Refusal.unlessValid(hostIdentity, answer, "reply");
  }

  end(refusal: Refusal): void {
    this.actor.stop();
    this.relay.end(refusal);
  }

  #send(event: RemoteHostLinkEvent): void {
    if (this.actor.getSnapshot().status === "active") this.actor.send(event);
  }

  #dial(report: Report): () => void {
    const stop = new AbortController();
    let link: Link | undefined;
    const received = (frame: Frame): void => {
      if (frame.is === "welcome") report({ type: "welcomed", access: frame.access === "read" ? "read" : "write" });
      else if (frame.is === "rejected") report({ type: "refused", ...REJECTIONS[frame.reason] });
      else if (frame.is === "ping") report({ type: "pinged" });
      else this.relay.receive(frame);
    };
    const greet = (channel: Channel): void => {
      if (stop.signal.aborted) return channel.close();
      const closed = (fault?: string): void => report({ type: "lost", problem: fault ?? "The connection was lost." });
      this.#link = link = new Link(channel, { received, closed });
      link.post({
        is: "hello",
        version: PROTOCOL_VERSION,
        credential: { token: this.#options.token() },
        client: "host",
      });
    };
    this.#options
      .open(stop.signal)
      .then(greet)
      .catch((error: unknown) => {
        const [status, problem] = [error instanceof LinkFault ? error.status : "unreachable", messageOf(error)];
        report(status === "unreachable" ? { type: "lost", problem } : { type: "refused", status, problem });
      });
    return () => {
      link?.close();
      stop.abort();
    };
  }
}
