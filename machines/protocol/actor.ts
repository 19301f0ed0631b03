import * as z from "zod/mini";
import type { Refusal } from "./refusal.ts";

export const access = z.enum(["read", "write", "owner"]);
/** Who may send an event. Each level includes the ones before it. */
export type Access = z.infer<typeof access>;

export function permits(granted: Access, needed: Access): boolean {
  return access.options.indexOf(granted) >= access.options.indexOf(needed);
}

/** Why `granted` is not enough, in words for the user. `undefined` if it is. */
export function whyNot(granted: Access, needed: Access): string | undefined {
  if (permits(granted, needed)) return undefined;
  return needed === "owner"
    ? "Only the owner can do that, on the computer that runs Tau."
    : "This device has read-only access.";
}

export const caller = z.object({ device: z.string(), access });
/** The client that an event came from. `device` is its id under Settings → Connections, or `host` for the host token. */
export type Caller = z.infer<typeof caller>;

/** One event that an actor accepts. */
export interface Message<Payload = unknown, Reply = unknown> {
  readonly access: Access;
  readonly payload: z.ZodMiniType<Payload>;
  readonly reply: z.ZodMiniType<Reply>;
  /** Whether a repeat of the same id gets the first answer instead of running again. */
  readonly once: boolean;
}

type Payload<Shape extends z.core.$ZodShape> = z.infer<z.ZodMiniObject<Shape>>;

function messageKind(once: boolean) {
  return <Shape extends z.core.$ZodShape, Reply = void>(
    needs: Access,
    shape: Shape,
    reply?: z.ZodMiniType<Reply>,
  ): Message<Payload<Shape>, Reply> & { readonly shape: Shape } => ({
    shape,
    access: needs,
    payload: z.object(shape),
    reply: reply ?? (z.void() as z.ZodMiniType as z.ZodMiniType<Reply>),
    once,
  });
}

/** Declares a message that changes something. The receiver keeps its answer, so sending it again is safe. */
export const command = messageKind(true);
/** Declares a message that can be handled twice without harm, such as a question. */
export const repeatable = messageKind(false);

/** What a watcher gets: a snapshot, then events that `fold` applies to it. */
export interface FeedShape<State = unknown, Event = unknown> {
  readonly access: Access;
  readonly state: z.ZodMiniType<State>;
  readonly event: z.ZodMiniType<Event>;
  fold(state: State, event: Event): State;
}

/** Declares a feed that is small enough to be sent whole at each change. */
export function wholeFeed<State>(needs: Access, state: z.ZodMiniType<State>): FeedShape<State, State> {
  return { access: needs, state, event: state, fold: (_previous, next) => next };
}

export interface Protocol {
  readonly messages: Readonly<Record<string, Message>>;
  readonly feed?: FeedShape;
}

/** An actor's path, and the protocol that it speaks. */
export interface Address<P extends Protocol = Protocol> {
  readonly path: string;
  readonly protocol: P;
}

export type MessageType<P extends Protocol> = keyof P["messages"] & string;
export type PayloadOf<P extends Protocol, T extends MessageType<P>> = z.infer<P["messages"][T]["payload"]>;
export type ReplyOf<P extends Protocol, T extends MessageType<P>> = z.infer<P["messages"][T]["reply"]>;
export type StateOf<P extends Protocol> = z.infer<NonNullable<P["feed"]>["state"]>;
export type EventOf<P extends Protocol> = z.infer<NonNullable<P["feed"]>["event"]>;

export type Watched<State> =
  | { readonly status: "loading" }
  | { readonly status: "ready"; readonly state: State }
  | { readonly status: "refused"; readonly refusal: Refusal };

export interface Watch<State, Event> {
  readonly current: Watched<State>;
  /** Calls `listener` after each change, with the event unless the change was a snapshot or a refusal. */
  subscribe(listener: (event?: Event) => void): () => void;
  /** Folds an event into this watcher's copy alone, such as a page of older history it asked for. */
  foldLocally(event: Event): void;
  /** Asks again, if it was refused. */
  retry(): void;
  close(): void;
}

/** The other end of a link, with the three things that can be done over it: send, ask and watch. */
export interface Peer {
  /** Delivers a message at most once, and drops it while the link is down. */
  send<P extends Protocol, T extends MessageType<P>>(to: Address<P>, type: T, payload: PayloadOf<P, T>): void;
  /**
   * Asks again after each reconnect until there is an answer. Pass `id` to repeat an earlier command. Once
   * `signal` aborts it is not asked again, but a copy that has left may still arrive.
   */
  ask<P extends Protocol, T extends MessageType<P>>(
    to: Address<P>,
    type: T,
    payload: PayloadOf<P, T>,
    id?: string,
    signal?: AbortSignal,
  ): Promise<ReplyOf<P, T>>;
  watch<P extends Protocol>(to: Address<P>): Watch<StateOf<P>, EventOf<P>>;
}
