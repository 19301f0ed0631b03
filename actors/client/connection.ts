import type { Actor } from "xstate";
import { connectionMachine } from "../../machines/client/link/connection.ts";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import type { Clock } from "../../machines/protocol/clock.ts";
import { type Credential, type FrameOf, PROTOCOL_VERSION } from "../../machines/protocol/frames.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Channel } from "../../transports/channel.ts";
import { Link } from "../../transports/link.ts";
import { Requester } from "../../transports/requester.ts";

export interface ConnectOptions {
  readonly dial: () => Channel;
  readonly credential: () => Credential | undefined;
  /** The kind of this client. */
  readonly client?: string;
  readonly clock: Clock;
  /** Called with the identity that the host has given this client, before any request is sent. */
  readonly welcomed?: (welcome: FrameOf<"welcome">) => void;
  /** Called with events that the host sends unasked, which it does only to a window. */
  readonly sent?: (frame: FrameOf<"send">) => void;
}

export interface Connection {
  readonly peer: Requester;
  readonly actor: Actor<typeof connectionMachine>;
}

/** Connects to a host and stays connected until the actor is stopped. */
export function connect({ dial, credential, client, clock, welcomed, sent }: ConnectOptions): Connection {
  const peer = new Requester();
  let current: Link;
  let device: string | undefined;
  const effects: EffectsOf<typeof connectionMachine> = {
    link(report) {
      const link = new Link(dial(), {
        received(frame) {
          if (frame.is === "welcome") {
            // What a revoked device asked for must not happen once it has been paired again.
            if (device !== undefined && device !== frame.device)
              peer.refuseAsks(new Refusal("forbidden", "This device was signed out in the meantime."));
            ({ device } = frame);
            welcomed?.(frame);
            report({ type: "welcomed" });
          } else if (frame.is === "rejected") report({ type: "rejected", reason: frame.reason });
          else if (frame.is === "ping") report({ type: "pinged" });
          else if (frame.is === "pong") report({ type: "ponged" });
          else if (frame.is === "send") sent?.(frame);
          else peer.receive(frame);
        },
        closed: () => report({ type: "link.closed" }),
      });
      link.post({ is: "hello", version: PROTOCOL_VERSION, credential: credential(), client });
      current = link;
      return () => link.close();
    },
    attach: () => peer.attach(current),
    detach: () => peer.detach(),
    ping: () => current.post({ is: "ping" }),
    pong: () => current.post({ is: "pong" }),
  };
  return { peer, actor: createActorWith(connectionMachine, effects, { clock }).start() };
}
