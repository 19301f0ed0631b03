import * as z from "zod/mini";
import { type Address, repeatable, wholeFeed } from "./actor.ts";

const model = z.object({
  /** `provider/id` */
  key: z.string(),
  name: z.string(),
  provider: z.string(),
  contextWindow: z.number(),
  thinkingLevels: z.array(z.string()),
  images: z.boolean(),
  /** Paid for by a subscription rather than by the token. */
  subscription: z.boolean(),
});
export type Model = z.infer<typeof model>;

/** The models that a runtime can use now, with the ones it starts on. */
export const catalog = z.object({
  models: z.array(model),
  defaultModel: z.optional(z.string()),
  defaultThinking: z.optional(z.string()),
  /** Ways of working besides `default`, such as planning first. */
  modes: z.array(z.object({ id: z.string(), label: z.string() })),
  problem: z.optional(z.string()),
});
export type Catalog = z.infer<typeof catalog>;

export const slashCommand = z.object({
  name: z.string(),
  description: z.string(),
  source: z.enum(["runtime", "extension", "template", "skill"]),
});
export type SlashCommand = z.infer<typeof slashCommand>;

export const modelsProtocol = {
  /** `null` until the runtime has answered for the first time. */
  feed: wholeFeed("read", z.nullable(catalog)),
  messages: {
    /** Asks the runtime again if its set-up has changed, or in any case with `force`. */
    refresh: repeatable("read", { force: z.optional(z.boolean()) }, catalog),
    /** What a prompt in that project can start with, after a slash. */
    commands: repeatable("write", { cwd: z.string() }, z.array(slashCommand)),
  },
};
export type ModelsProtocol = typeof modelsProtocol;

export function modelsOf(runtime: string): Address<ModelsProtocol> {
  return { path: `models/${runtime}`, protocol: modelsProtocol };
}
