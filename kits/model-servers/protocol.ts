import { command, repeatable } from "tau/kit";
import * as z from "zod/mini";

export const MAX_MODELS = 2000;

/** Pi's names for the protocols. */
export const api = z.enum(["openai-completions", "openai-responses", "anthropic-messages"]);
export type Api = z.infer<typeof api>;

const line = z.string().check(z.maxLength(4000));
const model = z.object({
  id: line.check(z.minLength(1)),
  contextWindow: z.optional(z.int().check(z.positive())),
  images: z.optional(z.boolean()),
});
export type Model = z.infer<typeof model>;

const connection = z.object({
  /** The saved server that is being edited. */
  id: z.optional(line),
  api,
  address: line,
  /** An empty key means none. Without this field, the saved key stays. */
  key: z.optional(line),
});
export type Connection = z.infer<typeof connection>;

const server = z.object({
  id: z.string(),
  name: z.string(),
  api,
  address: z.string(),
  hasKey: z.boolean(),
  models: z.array(z.string()),
});
export type Server = z.infer<typeof server>;

const edited = z.extend(connection, {
  name: line,
  models: z.array(model).check(z.maxLength(MAX_MODELS)),
  /** The saved models that the dialog showed. One that the file has gained since then is kept. */
  shownModels: z.optional(z.array(z.string())),
});
export type EditedServer = z.infer<typeof edited>;

export const modelServers = {
  path: "kit/tau.model-servers",
  protocol: {
    messages: {
      /** Reads Pi's models.json, and contacts no server. */
      list: repeatable("write", {}, z.array(server)),
      "fetch-models": repeatable("write", connection.shape, z.array(model)),
      /** Asks the model for a few tokens, and answers with the milliseconds that this took. */
      test: repeatable("write", { ...connection.shape, model: line }, z.number()),
      save: command("write", edited.shape),
      remove: command("write", { id: line }),
    },
  },
};
