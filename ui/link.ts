// What the page does about a link that is down, or has died without saying so.
import type { Workbench } from "./workbench.ts";

/** What the user asked for happens at once. The host's answer is used only if it comes by then. */
const PATIENCE_MS = 1000;

function isOnline({ connection }: Pick<Workbench, "connection">): boolean {
  return connection.getSnapshot().matches({ linked: "online" });
}

/** For a command that would meet another state of the thread if it waited for the link. */
export function requireLink(workbench: Workbench, consequence: string): void {
  if (!isOnline(workbench)) throw new Error(`There is no connection to the host, so ${consequence}.`);
}

/** The same for a link that turns out to be dead: `signal` then aborts, so that the command is not asked again. */
export async function whileLinked<Result>(
  workbench: Workbench,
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

/** The host's answer, or `undefined` if it does not come quickly. */
export async function ifQuick<Answer>(
  workbench: Workbench,
  ask: () => Promise<Answer>,
  ms = PATIENCE_MS,
): Promise<Answer | undefined> {
  if (!isOnline(workbench)) return undefined;
  return Promise.race([ask(), new Promise<undefined>((resolve) => setTimeout(resolve, ms, undefined))]);
}
