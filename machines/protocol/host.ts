import * as z from "zod/mini";
import { command, repeatable, wholeFeed } from "./actor.ts";
import { attachment } from "./prompt.ts";

const runtimeInfo = z.object({
  id: z.string(),
  label: z.string(),
  /** The runtime that it is an instance of: itself, unless the user has added it. */
  kind: z.string(),
  /** The providers that are its maker's own, besides the one of its name. */
  homeProviders: z.array(z.string()),
});
/** A runtime as the host lists it. */
export type RuntimeInfo = z.infer<typeof runtimeInfo>;

/** What the user can add one more runtime of. Without `command`, they name the program. */
const runtimeKind = z.object({
  id: z.string(),
  label: z.string(),
  command: z.optional(z.string()),
  args: z.array(z.string()),
  /** The variable that gives its program another home. */
  homeVariable: z.optional(z.string()),
  /** It can list the conversations that it keeps. */
  imports: z.boolean(),
});
export type RuntimeKind = z.infer<typeof runtimeKind>;

const hostInfo = z.object({
  version: z.string(),
  safe: z.boolean(),
  home: z.string(),
  /** In the order that every list follows. */
  runtimes: z.array(runtimeInfo),
  runtimeKinds: z.array(runtimeKind),
  runtimeProblems: z.array(z.string()),
  defaultRuntime: z.string(),
  /** What the user should know about the host itself. */
  warnings: z.array(z.string()),
});
export type HostInfo = z.infer<typeof hostInfo>;

export const conversationInfo = z.object({
  id: z.string(),
  title: z.string(),
  cwd: z.string(),
  updatedAt: z.number(),
  /** Why it cannot be imported. */
  skip: z.optional(z.string()),
});
export type ConversationInfo = z.infer<typeof conversationInfo>;

const importResult = z.object({
  /** The ids of the new threads, and of those that have changed. */
  threads: z.array(z.string()),
  updated: z.array(z.string()),
  /** A title and a reason for each conversation that was left out, and for each that could not be read. */
  skipped: z.array(z.string()),
  problems: z.array(z.string()),
});
export type ImportResult = z.infer<typeof importResult>;

const finding = z.object({
  subject: z.string(),
  level: z.enum(["ok", "warning", "fault"]),
  text: z.string(),
  remedy: z.optional(z.string()),
});
/** One line of the report of `tau doctor`. */
export type Finding = z.infer<typeof finding>;

/** What a kit with `"doctor": true` in its manifest serves at the path `doctor`. */
export const doctorProtocol = { messages: { examine: repeatable("write", { cwd: z.string() }, z.array(finding)) } };

export const MAX_NAMES = 500;

/** The address of the host itself: its version, its runtimes and its state. */
export const host = {
  path: "host",
  protocol: {
    feed: wholeFeed("read", hostInfo),
    messages: {
      /** The code of a sign-in link. Not a command, because a kept answer would keep the secret. */
      "sign-in-code": repeatable("owner", {}, z.string()),
      quit: repeatable("owner", {}),
      /** How many threads a quit would interrupt. */
      working: repeatable("read", {}, z.int()),
      /** Builds a checkout's source, reads settings and kits again, and has runtimes start anew. No turn is cut short. */
      reload: repeatable(
        "write",
        {},
        z.object({ running: z.int(), page: z.boolean(), host: z.boolean(), window: z.boolean() }),
      ),
      examine: repeatable("write", { cwd: z.string() }, z.array(finding)),
      /** The conversations that a runtime keeps on this computer, each with its thread if it has one. */
      conversations: repeatable(
        "write",
        { runtime: z.string() },
        z.array(
          z.extend(conversationInfo, {
            thread: z.optional(z.string()),
            /** It may have more than its thread does. */
            outdated: z.optional(z.boolean()),
          }),
        ),
      ),
      /** Makes threads of those that have none, and brings the threads of the others up to date. */
      import: command(
        "write",
        { runtime: z.string(), conversations: z.array(z.string()).check(z.maxLength(20_000)) },
        importResult,
      ),
      /** Folders whose path starts with `prefix`, for completing a project's path. */
      folders: repeatable("write", { prefix: z.string() }, z.array(z.string())),
      /** The project's files that match best, as paths from its root. */
      files: repeatable("write", { cwd: z.string(), query: z.string().check(z.maxLength(1000)) }, z.array(z.string())),
      /** For each bare name, the file at the project's root, or else its only one so named. It knows those made before `since`. */
      "files-named": repeatable(
        "write",
        {
          cwd: z.string(),
          names: z.array(z.string().check(z.maxLength(255))).check(z.maxLength(MAX_NAMES)),
          since: z.number(),
        },
        z.array(z.nullable(z.string())),
      ),
      /** Stores a file for a prompt or an answer to name. */
      upload: repeatable("write", { attachment, bytes: z.instanceof(Uint8Array) }),
      /** The real path of a folder, or a refusal that names it. */
      "resolve-folder": repeatable("write", { path: z.string() }, z.string()),
    },
  },
};
