import type { Peer } from "../machines/protocol/actor.ts";
import type { Channel } from "./channel.ts";
import { Link } from "./link.ts";
import { Requester } from "./requester.ts";
import { Responder } from "./responder.ts";
import type { Directory } from "./served.ts";

export interface PairOptions {
  readonly directory: Directory;
  /** Omit it only if the other end never uses `send`, since an ask's failure is already reported to the asker. */
  readonly failed?: (error: unknown, to?: string) => void;
  readonly closed: (fault?: string) => void;
}

/** Joins a process to a worker it started. Holding the channel is the credential, and there is no reconnect. */
export function pair(channel: Channel, { directory, failed, closed }: PairOptions): Peer {
  const requester = new Requester();
  const link = new Link(channel, {
    received(frame) {
      requester.receive(frame);
      responder.receive(frame);
    },
    closed(fault) {
      responder.close();
      closed(fault);
      requester.end(fault ?? "The worker has ended.");
    },
  });
  const responder = new Responder(link, { directory, access: "owner", failed });
  requester.attach(link);
  return requester;
}
