import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { job } from "./job.ts";
import { activity, sourceKind } from "./protocol.ts";
import { releases } from "./releases.ts";

const known = z.partial(
  z.extend(releases, {
    /** The file that `version` is of. */
    stamp: z.string(),
    version: z.string(),
    source: sourceKind,
    checkedAt: z.number(),
    /** An update has run since that check. */
    tried: z.boolean(),
  }),
);
export type Known = z.infer<typeof known>;

const kept = z.object({
  tools: z.record(z.string(), known),
  log: z.array(activity),
  underWay: z.optional(job),
  offered: z.boolean(),
});
type Kept = z.infer<typeof kept>;

/** What the kit keeps across restarts. A change holds in this host even if it cannot be stored. */
export class Memory {
  readonly #store: KitHost["store"];
  #now: Kept;

  private constructor(store: KitHost["store"], now: Kept) {
    this.#store = store;
    this.#now = now;
  }

  static async read(store: KitHost["store"]): Promise<Memory> {
    return new Memory(store, (await store.read("memory", kept)) ?? { tools: {}, log: [], offered: false });
  }

  get now(): Kept {
    return this.#now;
  }

  of(tool: string): Known {
    return Object.hasOwn(this.#now.tools, tool) ? (this.#now.tools[tool] ?? {}) : {};
  }

  set(changes: Partial<Kept>): Promise<void> {
    return this.#store.write("memory", (this.#now = { ...this.#now, ...changes }));
  }

  learn(tool: string, facts: Known, more: Partial<Kept> = {}): Promise<void> {
    return this.set({ ...more, tools: { ...this.#now.tools, [tool]: { ...this.of(tool), ...facts } } });
  }
}
