import type { Peer } from "../../machines/protocol/actor.ts";
import { threads } from "../../machines/protocol/threads.ts";

const UUID_LENGTH = 36;

/** Returns the id of the one thread whose id starts with that text. */
export async function threadIdOf(peer: Peer, start: string): Promise<string> {
  return start.length >= UUID_LENGTH ? start : peer.ask(threads, "resolve", { start });
}
