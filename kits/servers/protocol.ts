// A command and its output may hold secrets, so even looking needs `write`.
import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import type { Address } from "../common/api.ts";

const PATH = "kit/tau.servers";
export const MAX_LOG_LENGTH = 200_000;

const script = z.object({
  name: z.string(),
  command: z.string(),
  /** The file that defines it. A script from the settings has none. */
  file: z.optional(z.string()),
  /** What that file says it runs. */
  body: z.optional(z.string()),
  isServer: z.boolean(),
});
export type Script = z.infer<typeof script>;

const processInfo = z.object({
  id: z.string(),
  /** Tau runs a `server` itself and keeps its log. An agent has started a `background` command in its own shell. */
  kind: z.enum(["server", "background"]),
  name: z.string(),
  command: z.string(),
  cwd: z.string(),
  /** The thread whose row shows it. */
  thread: z.optional(z.string()),
  state: z.enum(["starting", "running", "stopping", "stopped", "failed"]),
  ports: z.array(z.int()),
  url: z.optional(z.string()),
  /** How it has ended, unless it was told to. */
  ending: z.optional(z.string()),
});
export type ProcessInfo = z.infer<typeof processInfo>;

const folder = { cwd: z.string() };
const id = { id: z.string() };

export const servers = {
  path: PATH,
  protocol: {
    feed: wholeFeed("write", z.array(processInfo)),
    messages: {
      /** `problems` name the files and settings that could not be read. */
      scripts: repeatable("write", folder, z.object({ scripts: z.array(script), problems: z.array(z.string()) })),
      /** Looks at the system first. With `cwd`, it lists only that folder's processes. */
      list: repeatable("write", { cwd: z.optional(z.string()) }, z.array(processInfo)),
      /** Starts a script unless it runs already, and answers with its id. */
      start: command(
        "write",
        { ...folder, name: z.string(), thread: z.optional(z.string()), restart: z.optional(z.boolean()) },
        z.string(),
      ),
      /** Answers once it listens or has ended, or after a few seconds if it does neither. */
      "await-start": repeatable("write", id, processInfo),
      /** Answers once it has ended. */
      stop: command("write", id),
      /** Takes one that has ended off the list. */
      dismiss: command("write", id),
      /** Starts the folder's servers that ended with the last host. */
      resume: repeatable("write", folder),
    },
  },
};

export const appendToLog = (log: string, text: string): string => (log + text).slice(-MAX_LOG_LENGTH);

export const logProtocol = {
  feed: { access: "write" as const, state: z.string(), event: z.string(), fold: appendToLog },
  messages: {},
};
export const logOf = (server: string): Address<typeof logProtocol> => ({
  path: `${PATH}/log/${server}`,
  protocol: logProtocol,
});

export const isLive = ({ state }: ProcessInfo): boolean => state !== "stopped" && state !== "failed";

/** Its state in a few words. */
export function describeState({ state, ending, url }: ProcessInfo): string {
  if (state === "running") return url ? `Running at ${url}` : "Running";
  return ending ?? { starting: "Starting", stopping: "Stopping", stopped: "Stopped", failed: "Failed" }[state];
}

/** One entry of the setting `tau.workspace/scripts`. */
export const scriptSetting = z.union([z.string(), z.object({ command: z.string(), server: z.optional(z.boolean()) })]);

/** Whether a script's name says that it keeps running, as `dev`, `docs:serve` and `start-api` do. */
export function looksLikeServer(name: string): boolean {
  const words = name.toLowerCase().split(/[^a-z]+/);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  return (
    has(/^(dev|develop|start|serve|server|runserver|preview|storybook)$/) &&
    !has(/^(build|test|lint|check|deploy|install|setup|migrate|seed|reset|clean|stop|down)$/)
  );
}
