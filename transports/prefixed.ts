import type { Address, Peer, Protocol } from "../machines/protocol/actor.ts";

/** Puts `prefix/` before every address, so that several conversations can use one link. */
export function prefixed(peer: Peer, prefix: string): Peer {
  const at = <P extends Protocol>(to: Address<P>): Address<P> => ({ ...to, path: `${prefix}/${to.path}` });
  return {
    send: (to, ...rest) => peer.send(at(to), ...rest),
    ask: (to, ...rest) => peer.ask(at(to), ...rest),
    watch: (to) => peer.watch(at(to)),
  };
}

/** Splits a path that `prefixed` has made into the prefix and the original path. */
export function splitPrefix(path: string): [prefix: string, path: string] {
  const [prefix = "", ...rest] = path.split("/");
  return [prefix, rest.join("/")];
}
