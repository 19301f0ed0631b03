import type { Attributor } from "../../kits/rewind/attributor.ts";

/** For a recorder that has no host to ask: every change counts as the turn's. */
export const NO_ATTRIBUTION = {
  begin: async () => {},
  sample: async () => {},
  end: async () => new Map(),
  release() {},
} as unknown as Attributor;
