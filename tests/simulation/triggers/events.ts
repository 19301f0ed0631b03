// A source that keeps no record of its own, as if it read a forge. Only the trigger mechanism prevents a repeat.
import assert from "node:assert/strict";
import { fire, promptIdOf, type Trigger } from "../../../kits/triggers/host-api.ts";
import type { SimulatedHost } from "./host.ts";
import type { Source, World } from "./world.ts";

const MAX_EVENTS = 3;

export function eventSource(world: World): Source {
  const { random } = world;
  const events: Trigger[] = [];
  /** The events that a host has stored. They must arrive even if they are never fired again. */
  const owed = new Set<Trigger>();
  world.addThread("t");

  const send = (host: SimulatedHost, event: Trigger): void => {
    if (world.causes.includes(event.cause)) world.count("repeat of a delivered trigger");
    fire({ peer: host.client }, event).then(() => owed.add(event), host.failed);
  };
  return {
    kit: "events",
    hostPart: () => [],
    act(host) {
      if (events.length === MAX_EVENTS || (events.length > 0 && random.chance(0.5)))
        return send(host, random.pick(events));
      const id = `event ${events.length}`;
      const place = random.chance(0.3) ? { thread: `new${events.length}`, start: { cwd: "/" } } : { thread: "t" };
      events.push({ id, cause: id, content: { text: id }, ...place });
      send(host, events.at(-1)!);
    },
    crashed() {
      const jobs = world.database.all<{ id: string }>("SELECT id FROM jobs");
      for (const event of events.filter(({ id }) => jobs.some((job) => job.id.endsWith(promptIdOf(id))))) {
        world.count("crash in a trigger's job");
        owed.add(event);
      }
    },
    work: () => ({ kind: "completed" }),
    check() {
      for (const event of events) {
        const times = world.causes.filter((cause) => cause === event.cause).length;
        assert(times <= 1, `The trigger "${event.id}" was doubled.`);
        assert(times === 1 || !owed.has(event), `The trigger "${event.id}" was lost.`);
      }
    },
  };
}
