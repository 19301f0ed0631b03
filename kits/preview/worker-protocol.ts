// Between the host part and the worker that drives the browser.
import { repeatable } from "tau/kit";
import * as z from "zod/mini";
import { addressText, size, status } from "./protocol.ts";

export const BROWSER_STOPPED = "The browser has stopped.";

const thread = z.string();

export const browsing = {
  path: "worker/browser",
  protocol: {
    messages: {
      open: repeatable("owner", { thread, cwd: z.string(), address: addressText, size: z.optional(size) }),
      /** `input` is JSON text. */
      call: repeatable(
        "owner",
        { id: z.string(), thread, cwd: z.string(), tool: z.string(), input: z.string() },
        z.object({ text: z.string(), jpeg: z.optional(z.instanceof(Uint8Array)), title: z.optional(z.string()) }),
      ),
      cancel: repeatable("owner", { id: z.string() }),
      /** Answers once the page has closed. */
      end: repeatable("owner", { thread }),
      /** While a browser is `alive` this waits for a change, and so keeps the worker from counting as idle. */
      changes: repeatable("owner", {}, z.object({ pages: z.array(z.tuple([thread, status])), alive: z.boolean() })),
      /** A client's message for that thread's page. */
      page: repeatable("owner", { thread, type: z.string(), payload: z.unknown() }, z.unknown()),
    },
  },
};
