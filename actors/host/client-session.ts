import type { AnyActor } from "xstate";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import { clientSessionMachine } from "../../machines/host/client-session.ts";
import type { Caller } from "../../machines/protocol/actor.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import type { Credential, Frame, FrameOf } from "../../machines/protocol/frames.ts";
import type { Channel } from "../../transports/channel.ts";
import { GREETING_LIMITS, LIMITS } from "../../transports/codec.ts";
import { Link, type LinkListener } from "../../transports/link.ts";
import { Responder, type ResponderOptions } from "../../transports/responder.ts";

export interface Admission extends Caller {
  readonly renewed?: boolean;
}

export interface AcceptOptions extends Omit<ResponderOptions, "access" | "caller"> {
  readonly clock: Clock;
  readonly authenticate: (credential: Credential) => Admission | undefined;
  /** Takes over a link that asks to pair. Without this function, the link is closed. */
  readonly pair?: (asked: FrameOf<"pair">) => Promise<LinkListener | undefined>;
  readonly signedIn?: (session: AnyActor, claim: string | undefined, caller: Caller) => void;
  readonly ponged?: () => void;
  readonly closed: (fault?: string) => void;
}

/** Serves one client, once its hello has proved who it is. */
export function acceptClient(channel: Channel, options: AcceptOptions): Link {
  let responder: Responder | undefined;
  let claim: string | undefined;
  let admission: Admission | undefined;
  let asked: FrameOf<"pair">;
  let pairing: LinkListener | undefined;
  const receive = (frame: Frame): void => {
    if (pairing) pairing.received(frame);
    else if (frame.is === "hello") {
      claim = frame.client;
      admission = frame.credential && options.authenticate(frame.credential);
      session.send({ type: "hello", version: frame.version, access: admission?.access });
    } else if (frame.is === "pair") {
      asked = frame;
      session.send({ type: "pair", version: frame.version });
    } else if (frame.is === "pong") {
      session.send({ type: "pong" });
      options.ponged?.();
    } else if (responder && frame.is === "ping") link.post({ is: "pong" });
    else if (responder) responder.receive(frame);
    else session.send({ type: "request" });
  };
  const link = new Link(channel, {
    received: receive,
    closed(fault) {
      responder?.close();
      pairing?.closed();
      if (session.getSnapshot().status === "active") session.send({ type: "link.closed" });
      options.closed(fault);
    },
  });
  link.limits = GREETING_LIMITS;

  const effects: EffectsOf<typeof clientSessionMachine> = {
    welcome(access) {
      const { device, renewed } = admission as Admission;
      const caller = { device, access };
      responder = new Responder(link, { ...options, access, caller });
      link.limits = LIMITS;
      options.signedIn?.(session, claim, caller);
      link.post({ is: "welcome", access, device, renewed });
    },
    handOver: () =>
      void Promise.resolve(options.pair?.(asked))
        .catch((error: unknown) => {
          options.failed?.(error, "pairing");
          return undefined;
        })
        .then((listener) => {
          pairing = listener;
          if (session.getSnapshot().status !== "active") pairing?.closed();
          else if (!pairing) link.close();
        }),
    refusePairing: () => link.post({ is: "pair-refused", reason: "version" }),
    reject: (reason) => link.post({ is: "rejected", reason }),
    ping: () => link.post({ is: "ping" }),
    hangUp: () => link.close(),
  };
  const session = createActorWith(clientSessionMachine, effects, { clock: options.clock }).start();
  return link;
}
