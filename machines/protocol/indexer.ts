// The link between the host and the worker thread that indexes journals.
import * as z from "zod/mini";
import { repeatable } from "./actor.ts";
import { searchText } from "./thread.ts";
import { scanProgress, searchHit } from "./threads.ts";

export const indexer = {
  path: "indexer",
  protocol: {
    messages: {
      /** Answers once indexing has finished that phase. `rescan` checks every file first. */
      "catch-up": repeatable("owner", { phase: z.enum(["listing", "reading"]), rescan: z.optional(z.boolean()) }),
      /** A transcript in the store has changed, or its thread has. */
      stored: repeatable("owner", { thread: z.string() }),
      /** These threads were deleted for good. Answers when no trace of them is left in the search index's files. */
      erase: repeatable("owner", { threads: z.array(z.string()) }),
      search: repeatable("owner", { text: searchText, limit: z.int() }, z.array(searchHit)),
    },
  },
};

export const indexOwner = {
  path: "owner",
  protocol: {
    messages: {
      /** These threads were added or changed or, with `vanished`, their journals were not found. */
      listed: repeatable("owner", { ids: z.array(z.string()), vanished: z.boolean() }),
      failed: repeatable("owner", { message: z.string() }),
      /** The system has no file watches left, so the indexer polls. */
      "watch-refused": repeatable("owner", { cause: z.string() }),
      "store-damaged": repeatable("owner", { message: z.string() }),
      progressed: repeatable("owner", { scan: scanProgress }),
    },
  },
};
