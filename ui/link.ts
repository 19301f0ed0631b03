// What the page does about a link that is down, or has died without saying so.
import type { Peer } from "../machines/protocol/actor.ts";
import { threadProtocol } from "../machines/protocol/thread.ts";
import { threads } from "../machines/protocol/threads.ts";
import type { Workbench } from "./workbench.ts";

type Linked = Pick<Workbench, "connection">;

/** What the user asked for happens at once. The host's answer is used only if it comes by then. */
const PATIENCE_MS = 1000;

function isOnline({ connection }: Linked): boolean {
  return connection.getSnapshot().matches({ linked: "online" });
}

/** Throws unless the link to the host is up. Call it in a command that must not wait and act later. */
export function requireLink(workbench: Linked, consequence: string): void {
  if (!isOnline(workbench)) throw new Error(`There is no connection to the host, so ${consequence}.`);
}

/** The same for a link that turns out to be dead: `signal` then aborts, so that the command is not asked again. */
export async function whileLinked<Result>(
  workbench: Linked,
  consequence: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { connection } = workbench;
  requireLink(workbench, consequence);
  const lost = new AbortController();
  const reason = new Error(
    "The connection was lost before the host answered. Try again if nothing has happened once it is back.",
  );
  const following = connection.subscribe(() => isOnline(workbench) || lost.abort(reason));
  const doubt = setTimeout(() => connection.send({ type: "returned" }), PATIENCE_MS);
  try {
    return await work(lost.signal);
  } finally {
    clearTimeout(doubt);
    following.unsubscribe();
  }
}

/** These carry what the user wrote, which a refusal would lose. */
const WAITS_FOR_LINK = new Set(["prompt", "start", "answer"]);

/** A peer that runs each command to a thread through `whileLinked`, unless the caller gives an id or a signal. */
export function guardThreadCommands(linked: Linked, peer: Peer): Peer {
  return {
    send: (to, type, payload) => peer.send(to, type, payload),
    watch: (to) => peer.watch(to),
    ask(to, type, payload, id, signal) {
      const isForThread = [threadProtocol, threads.protocol].some((protocol) => protocol === (to.protocol as unknown));
      const isGuarded = isForThread && to.protocol.messages[type]?.once && !WAITS_FOR_LINK.has(type);
      return isGuarded && id === undefined && !signal
        ? whileLinked(linked, "the thread cannot be changed from here", (lost) => peer.ask(to, type, payload, id, lost))
        : peer.ask(to, type, payload, id, signal);
    },
  };
}

/** The host's answer, or `undefined` if it does not come quickly. */
export async function ifQuick<Answer>(
  workbench: Workbench,
  ask: () => Promise<Answer>,
  ms = PATIENCE_MS,
): Promise<Answer | undefined> {
  if (!isOnline(workbench)) return undefined;
  return Promise.race([ask(), new Promise<undefined>((resolve) => setTimeout(resolve, ms, undefined))]);
}
