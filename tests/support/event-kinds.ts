import { expect } from "vitest";
import type { AgentEvent } from "../../machines/protocol/agent.ts";

/**
 * Checks that each of a protocol's `kinds` is mapped or `ignored`, and that any other becomes a plain row. `eventsFor`
 * gives a driver an event of that kind without its fields, so a TypeError means that a mapping tried to read them.
 */
export async function checkKinds(
  kinds: readonly string[],
  ignored: ReadonlyMap<string, string>,
  eventsFor: (kind: string) => AgentEvent[] | Promise<AgentEvent[]>,
): Promise<void> {
  const unknown: string[] = [];
  for (const kind of [...kinds, "madeUp"]) {
    const events = await Promise.try(eventsFor, kind).catch((error: unknown) => {
      if (error instanceof TypeError && !ignored.has(kind)) return [];
      throw error;
    });
    if (ignored.has(kind)) expect(events, kind).toEqual([]);
    unknown.push(...events.flatMap((event) => (event.type === "unknown" ? event.kind : [])));
  }
  expect(kinds.length).toBeGreaterThan(ignored.size);
  expect(unknown).toEqual(["madeUp"]);
  expect([...ignored.keys()].filter((kind) => !kinds.includes(kind))).toEqual([]);
}
