import { command, doctorProtocol, repeatable } from "tau/kit";
import * as z from "zod/mini";

/** The kinds of runtime whose set-up this kit knows. */
export const KINDS = ["pi", "claude-code", "codex", "gemini", "opencode"] as const;
export type Kind = (typeof KINDS)[number];
export const isKnownKind = (kind: string): kind is Kind => (KINDS as readonly string[]).includes(kind);

/** `other` is what the user did not write: a plugin's, an administrator's or the program's own. */
const scope = z.enum(["user", "project", "other"]);
export type Scope = z.infer<typeof scope>;

const server = z.object({
  name: z.string(),
  scope,
  /** The file that defines it. */
  file: z.optional(z.string()),
  /** Its program or the origin of its address. The rest may be secret. */
  summary: z.string(),
  state: z.enum(["unchecked", "connected", "failed", "needs-sign-in", "off", "untrusted"]),
  tools: z.optional(z.int()),
  /** The error, or what else the user should know about its state. */
  note: z.optional(z.string()),
  canSwitch: z.boolean(),
  canRemove: z.boolean(),
});
export type Server = z.infer<typeof server>;

const skill = z.object({
  name: z.string(),
  description: z.string(),
  scope,
  path: z.string(),
  on: z.boolean(),
  problem: z.optional(z.string()),
});
export type Skill = z.infer<typeof skill>;

/** `problems` are those of whole files. */
const servers = z.object({ servers: z.array(server), problems: z.array(z.string()), trusted: z.boolean() });
export type Servers = z.infer<typeof servers>;

const line = z.string().check(z.maxLength(10_000));
const values = z.record(line, line);
const newServer = z.union([
  z.object({ command: line, args: z.array(line), env: values }),
  z.object({ url: line, headers: values }),
]);
export type NewServer = z.infer<typeof newServer>;

/** Without `project`, only the user's own set-up counts. */
const target = z.object({ runtime: line, project: z.optional(line) });
export type Target = z.infer<typeof target>;
const named = { ...target.shape, name: line };

const messages = {
  /** With `connect`, the agent starts each server that is on, and reports its state. */
  servers: repeatable("write", { ...target.shape, connect: z.boolean() }, servers),
  "add-server": command("write", { ...named, server: newServer }),
  "switch-server": command("write", { ...named, on: z.boolean() }),
  "remove-server": command("write", named),
  skills: repeatable("write", target.shape, z.array(skill)),
  "add-skill": command("write", { ...named, description: line, instructions: z.string().check(z.maxLength(100_000)) }),
  "switch-skill": command("write", { ...target.shape, path: line, on: z.boolean() }),
  /** Answers with the address of the page on which to sign in. `attempt` is an id of the sender's choice. */
  "start-sign-in": repeatable("write", { ...named, attempt: line }, z.optional(z.string())),
  /** Answers once the user has signed in. */
  "await-sign-in": repeatable("write", { attempt: line }),
  /** For a browser on another device, which cannot reach the address that it was sent back to. */
  "finish-sign-in": command("write", { attempt: line, address: line }),
  "close-sign-in": repeatable("write", { attempt: line }),
};

export const setups = { path: "kit/tau.mcp", protocol: { messages } };
export const worker = { path: "worker/setups", protocol: { messages: { ...messages, ...doctorProtocol.messages } } };

/** One line of the report of `tau doctor`. */
export type Finding = z.infer<typeof doctorProtocol.messages.examine.reply>[number];
