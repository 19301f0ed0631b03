import type {
  Address,
  Caller,
  EventOf,
  MessageType,
  PayloadOf,
  Protocol,
  ReplyOf,
  StateOf,
} from "../machines/protocol/actor.ts";
import type { FrameOf } from "../machines/protocol/frames.ts";
import { Refusal } from "../machines/protocol/refusal.ts";
import type { Feed } from "./feed.ts";
import type { Link } from "./link.ts";

/** What a handler is told about an event besides its payload. */
export interface Envelope {
  /** The id that the sender gave the event. */
  readonly id: string;
  /** Absent if the event came from the host itself, a kit or a worker rather than a client. */
  readonly caller?: Caller;
}

/** One function for each message of a protocol. */
export type Handlers<P extends Protocol> = {
  [T in MessageType<P>]: (payload: PayloadOf<P, T>, envelope: Envelope) => ReplyOf<P, T> | Promise<ReplyOf<P, T>>;
};

/** An actor as the link sees it. */
export interface Served {
  readonly protocol: Protocol;
  readonly handlers: Readonly<Record<string, (payload: unknown, envelope: Envelope) => unknown>>;
  readonly feed?: Feed;
  /** Set if this is another host's actor, which only an owner may reach. */
  readonly relayed?: Relayed;
}

export interface Relayed {
  send(frame: FrameOf<"send">): void;
  /** Once `abandoned` aborts, a request that has not been sent yet is dropped. */
  ask(frame: FrameOf<"ask">, abandoned: AbortSignal): Promise<unknown>;
  /** Returns the function that stops it. */
  watch(client: Link, frame: FrameOf<"watch">, end: (error: unknown) => void): () => void;
}

/** Makes an actor from a protocol, its handlers and, if it can be watched, its feed. */
export function serve<P extends Protocol>(
  protocol: P,
  handlers: Handlers<P>,
  feed?: Feed<StateOf<P>, EventOf<P>>,
): Served {
  return { protocol, handlers: handlers as Served["handlers"], feed };
}

/** Finds the actor at a path, or refuses. */
export type Directory = (path: string, caller?: Caller) => Served | Promise<Served>;

export function nobodyAt(path: string): never {
  throw new Refusal("not-found", `There is no actor at ${JSON.stringify(path)}.`);
}

/** The directory of a process that serves one actor. */
export function only<P extends Protocol>(address: Address<P>, handlers: Handlers<P>): Directory {
  const served = serve(address.protocol, handlers);
  return (path) => (path === address.path ? served : nobodyAt(path));
}
