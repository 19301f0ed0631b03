import type { Duplex } from "node:stream";

/** Pipes two connections into each other. When one closes, the other sends what it still has and closes too. */
export function joinStreams(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on("error", () => from.destroy());
    from.on("close", () => to.end(() => to.destroy()));
    from.pipe(to);
  }
}
