import { repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import { catalog } from "./format.ts";

export const MODELS_DEV = "https://models.dev/api.json";

export const VARIABLES = {
  url: "TAU_MODEL_CATALOG_URL",
  key: "TAU_MODEL_CATALOG_KEY",
  datesUrl: "TAU_RELEASE_DATES_URL",
} as const;
export type SettingName = keyof typeof VARIABLES;

/** Why the last check brought no catalog. */
export const problem = z.object({ kind: z.enum(["refused", "unreachable"]), cause: z.string() });
export type Problem = z.infer<typeof problem>;

const status = z.object({
  /** `offline`: the copy is used, and nothing is fetched. */
  state: z.enum(["off", "offline", "checking", "on"]),
  /** What is wrong with a setting, or which variable keeps Tau off the network. */
  reason: z.optional(z.string()),
  /** The settings that the host's environment overrides. */
  overridden: z.array(z.enum(["url", "key", "datesUrl"])),
  revision: z.optional(z.int()),
  /** The copy's models, as `provider/id`. */
  models: z.array(z.string()),
  checkedAt: z.optional(z.number()),
  problem: z.optional(problem),
});
export type Status = z.infer<typeof status>;

export const modelCatalog = {
  path: "kit/tau.model-catalog",
  protocol: {
    // Its problems can quote the address, which is a kit setting.
    feed: wholeFeed("write", status),
    messages: {
      /** Checks now, unless it is off or offline. Answers once Pi's list shows the result; a failure is its `problem`. */
      refresh: repeatable("write", {}, status),
      entries: repeatable("read", {}, catalog.shape.models),
    },
  },
};
