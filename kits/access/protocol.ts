import { Prompt, repeatable } from "tau/kit";
import * as z from "zod/mini";

export const AccessLevel = Prompt.fields.access.def.innerType;
export type AccessLevel = z.infer<typeof AccessLevel>;

const grant = z.discriminatedUnion("kind", [
  z.object({
    kind: z.enum(["command", "outside-sandbox"]),
    words: z.readonly(z.array(z.string())),
    exact: z.boolean(),
  }),
  /** A path in the thread's folder is relative to it, so that the rule also applies in the project's worktrees. */
  z.object({ kind: z.enum(["edits", "secrets"]), path: z.string() }),
  z.object({ kind: z.enum(["tool", "host"]), name: z.string() }),
]);
/** What a rule allows. */
export type Grant = z.infer<typeof grant>;

/** Without `thread`, a rule applies to every thread of the project. */
export const rule = z.object({ id: z.string(), project: z.string(), thread: z.optional(z.string()), grant });
export type Rule = z.infer<typeof rule>;

export const approvalRules = {
  path: "kit/tau.access/rules",
  protocol: {
    messages: { list: repeatable("write", {}, z.array(rule)), remove: repeatable("write", { id: z.string() }) },
  },
};

const quoted = (word: string): string => (/^[\w@%+=:,./~-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Completes the sentence "Allow …". */
export function describeGrant(given: Grant): string {
  if ("words" in given) {
    const what = `${given.exact ? "the command" : "commands that start with"} \`${given.words.map(quoted).join(" ")}\``;
    return given.kind === "command" ? what : `${what}, outside the sandbox`;
  }
  if ("name" in given) return `${given.kind === "tool" ? "the tool" : "connections to"} \`${given.name}\``;
  if (given.kind === "secrets") return `reading \`${given.path}\``;
  return given.path === "." ? "edits anywhere in the project" : `edits under \`${given.path}\``;
}

/** What each level means, in the order in which menus list them. */
export const LEVEL_DETAILS: Record<AccessLevel, string> = {
  "read-only": "The agent reads and searches, and changes nothing.",
  ask: "You approve commands and edits.",
  edits: "The agent edits the project's files. You approve commands.",
  sandbox: "The agent works without asking, in a sandbox that limits its file and network access.",
  default: "The agent uses its own permission settings. Pi has none, so it has full access.",
  full: "Every tool runs without asking, with all your permissions.",
};
