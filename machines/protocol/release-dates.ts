import * as z from "zod/mini";
import { repeatable } from "./actor.ts";

const models = z.array(z.string()).check(z.maxLength(50_000, "at most 50,000 models are dated at once"));

/** What a kit serves to say when models were released. Both name a model as `provider/id`. */
export const releaseDatesProtocol = {
  messages: {
    /** Answers from the dates that the host already has. A model with no known date is left out. */
    known: repeatable("read", { models }, z.record(z.string(), z.number())),
    /** Fetches stale dates again, because a user wants to sort by them. */
    update: repeatable("write", {}),
  },
};
