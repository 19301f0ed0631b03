import * as z from "zod/mini";
import { type Address, repeatable, wholeFeed } from "./actor.ts";

const model = z.object({
  /** `provider/id` */
  key: z.string(),
  name: z.string(),
  provider: z.string(),
  /** 0 where the runtime does not say. */
  contextWindow: z.number(),
  thinkingLevels: z.array(z.string()),
  images: z.boolean(),
  /** Paid for by a subscription rather than by the token. */
  subscription: z.boolean(),
  /** Dollars per million tokens, over the provider's API. */
  price: z.optional(z.object({ input: z.number(), output: z.number() })),
  /** When it was added to a provider that the host already knew. */
  addedAt: z.optional(z.number()),
  /** When its maker released it, where that is known. */
  releasedAt: z.optional(z.number()),
});
/** A model that a runtime offers. */
export type Model = z.infer<typeof model>;

const amount = z.number().check(z.minimum(0));
/** Tokens of each kind, and their cost in dollars. */
export const spending = z.object({
  input: amount,
  output: amount,
  cacheRead: amount,
  cacheWrite: amount,
  cost: amount,
});

export const signInMethod = z.enum(["api_key", "oauth"]);

const provider = z.object({
  id: z.string(),
  name: z.string(),
  methods: z.array(z.object({ method: signInMethod, label: z.string() })),
  /** A description of where its credential comes from, if it has one. */
  access: z.optional(z.string()),
  /** The runtime keeps the credential, and so can forget it. */
  stored: z.boolean(),
});
export type Provider = z.infer<typeof provider>;

/** The program of a runtime that Tau does not bundle. Unless it is ready, the catalog's `problem` has the remedy. */
const program = z.object({
  state: z.enum(["ready", "missing", "signed-out", "outdated", "failed"]),
  executable: z.optional(z.string()),
  /** The environment variable that names it. */
  variable: z.optional(z.string()),
  version: z.optional(z.string()),
  /** A description of the account that it is signed in to. */
  account: z.optional(z.string()),
  /** Tau can start its sign-in, and its sign-out. */
  signsIn: z.optional(z.boolean()),
  signsOut: z.optional(z.boolean()),
});
export type ProgramState = z.infer<typeof program>["state"];

/** The models that a runtime can use now, and its defaults. */
export const catalog = z.object({
  models: z.array(model),
  defaultModel: z.optional(z.string()),
  defaultThinking: z.optional(z.string()),
  /** Ways of working besides `default`, such as planning first. */
  modes: z.array(z.object({ id: z.string(), label: z.string() })),
  providers: z.optional(z.array(provider)),
  /** The paths of the runtime's own extensions. */
  extensions: z.optional(z.array(z.string())),
  /** Chords that those extensions have registered. Sending `prompt` to a thread runs one there. */
  shortcuts: z.optional(z.array(z.object({ key: z.string(), description: z.string(), prompt: z.string() }))),
  program: z.optional(program),
  problem: z.optional(z.string()),
});
/** The models and modes that a runtime offers. */
export type Catalog = z.infer<typeof catalog>;

/** A request for one answer, outside any thread. */
export const completion = z.object({ model: z.string(), system: z.string(), prompt: z.string(), maxTokens: z.int() });
export type Completion = z.infer<typeof completion>;

export const slashCommand = z.object({
  name: z.string(),
  description: z.string(),
  source: z.enum(["runtime", "extension", "template", "skill"]),
});
/** A command that a runtime offers in the composer. */
export type SlashCommand = z.infer<typeof slashCommand>;

export const modelsProtocol = {
  /** `null` until the runtime has answered for the first time. */
  feed: wholeFeed("read", z.nullable(catalog)),
  messages: {
    /** Asks the runtime again if its set-up has changed. `force` always asks, and needs `write` access. */
    refresh: repeatable("read", { force: z.optional(z.boolean()) }, catalog),
    /** The slash commands that are available in that project. */
    commands: repeatable("write", { cwd: z.string() }, z.array(slashCommand)),
  },
};
export type ModelsProtocol = typeof modelsProtocol;

/** Returns the address of a runtime's catalog of models. */
export function modelsOf(runtime: string): Address<ModelsProtocol> {
  return { path: `models/${runtime}`, protocol: modelsProtocol };
}
