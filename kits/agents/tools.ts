// Every request to a model carries these, so they are short.
import * as z from "zod/mini";
import { AccessLevel } from "../access/protocol.ts";

const words = z.string().check(z.regex(/\S/, "it is empty"), z.maxLength(200_000));
const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  z.optional(schema).check(z.describe(description));

export const TOOLS = {
  spawn: {
    description:
      "Starts a sub-agent, which sees only `task`, and returns at once. Its report comes from agent_wait, or as a message after your turn. Delegate only when asked, or for large independent work.",
    parameters: z.object({
      name: z.string(),
      task: words,
      definition: described(z.string(), "From agent_list"),
      runtime: described(z.string(), "Default: yours"),
      model: z.optional(z.string()),
      access: z.optional(AccessLevel),
      worktree: described(z.boolean(), "Work in a new Git worktree of HEAD"),
      machine: described(z.string(), "From agent_list, or auto. Implies worktree"),
    }),
  },
  message: {
    description: "Steers a working sub-agent, or gives one that has ended more to do.",
    parameters: z.object({ name: z.string(), text: words }),
  },
  wait: {
    description: "Waits for your sub-agents, or those named, and returns their reports.",
    parameters: z.object({
      names: z.optional(z.array(z.string())),
      any: described(z.boolean(), "Return at the first report"),
      seconds: z.optional(z.number().check(z.minimum(0), z.maximum(86_400))),
    }),
  },
  list: {
    description: "Lists your sub-agents, the agent definitions, runtimes and machines, or one runtime's models.",
    parameters: z.object({ runtime: z.optional(z.string()) }),
  },
  stop: {
    description: "Stops a sub-agent and its own.",
    parameters: z.object({ name: z.string() }),
  },
};

export type ToolName = keyof typeof TOOLS;
export type InputOf<Name extends ToolName> = z.infer<(typeof TOOLS)[Name]["parameters"]>;
