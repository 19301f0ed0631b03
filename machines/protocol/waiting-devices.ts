import * as z from "zod/mini";
import { wholeFeed } from "./actor.ts";

/** How many devices wait for the owner. This is separate from `connections`, as every owner's page watches it. */
export const waitingDevices = {
  path: "waiting-devices",
  protocol: { feed: wholeFeed("owner", z.int()), messages: {} },
};
