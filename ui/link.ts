import type { Workbench } from "./workbench.ts";

/** What the user asked for happens at once. The host's answer is used only if it comes by then. */
const PATIENCE_MS = 1000;

/** The host's answer, or `undefined` if it does not come quickly. */
export async function ifQuick<Answer>(
  { connection }: Workbench,
  ask: () => Promise<Answer>,
  ms = PATIENCE_MS,
): Promise<Answer | undefined> {
  if (!connection.getSnapshot().matches({ linked: "online" })) return undefined;
  return Promise.race([ask(), new Promise<undefined>((resolve) => setTimeout(resolve, ms, undefined))]);
}
