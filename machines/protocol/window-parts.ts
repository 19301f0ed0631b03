import * as z from "zod/mini";
import { repeatable } from "./actor.ts";

/** The client names that the window's process sends in its hello. */
export const WINDOW_CLIENTS = { seen: "window", unseen: "unseen-window" };

/** Each kit's window part has a link of its own to the host, inside the window's. Both ends serve this address. */
export const windowParts = {
  path: "window-parts",
  protocol: {
    messages: {
      /** From the host. Without `script`, the kit is a bundled one. */
      run: repeatable("owner", { tunnel: z.string(), kit: z.string(), script: z.optional(z.string()) }),
      carry: repeatable("owner", { tunnel: z.string(), packet: z.optional(z.instanceof(Uint8Array)) }),
    },
  },
};
