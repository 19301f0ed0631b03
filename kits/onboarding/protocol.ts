import { repeatable } from "tau/kit";
import * as z from "zod/mini";

const found = z.object({
  /** The ones last worked in come first. */
  repositories: z.array(z.string()),
});

// It lists folders of the host, so it needs the same access as any folder listing.
export const survey = { path: "kit/tau.onboarding", protocol: { messages: { look: repeatable("write", {}, found) } } };
