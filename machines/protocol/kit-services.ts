// What the host does for a kit's host part, besides the actors that clients address too.
import * as z from "zod/mini";
import { agentProgram } from "../kit/agent-program.ts";
import type { Permission } from "../kit/permissions.ts";
import { repeatable, wholeFeed } from "./actor.ts";
import { jobRequest, jobShape } from "./job.ts";
import { kitStatus, statusName } from "./kit-status.ts";
import { completion, spending } from "./models.ts";
import { executionPolicy } from "./tools.ts";

export const mediaItem = z.object({
  id: z.string(),
  mime: z.string(),
  title: z.string(),
  turn: z.optional(z.string()),
});
export type MediaItem = z.infer<typeof mediaItem>;

export const mediaBytes = z.object({ mime: z.string(), bytes: z.instanceof(Uint8Array) });
export type MediaBytes = z.infer<typeof mediaBytes>;

/** Every process in the terminal has a tag that starts with `tag`. `isNew` means it was opened for one command. */
export const terminalUse = z.object({ cwd: z.string(), tag: z.string(), at: z.number(), isNew: z.boolean() });

const backgroundCommand = z.object({
  thread: z.string(),
  cwd: z.string(),
  /** Parents come before their children. */
  pids: z.array(z.int()),
  commandLines: z.array(z.string()),
  /** The process of the agent's program that it may end with. */
  heldBy: z.optional(z.int()),
  /** The turn that started it is still running. */
  inTurn: z.boolean(),
});
export type BackgroundCommand = z.infer<typeof backgroundCommand>;

const modelPrice = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.optional(z.number()),
  cacheWrite: z.optional(z.number()),
});

const key = z.string().check(z.maxLength(500));
const line = z.string().check(z.minLength(1), z.maxLength(300));
const MAX_VALUE_LENGTH = 1_000_000;

/** While a kit stores anything under this key, its host part starts with the host. */
export const OPEN_WORK = "open-work";

const messages = {
  /** The kit's entries of `kitSettings` that apply in that project, without the kit's id in their keys. */
  settings: repeatable("read", { cwd: z.optional(z.string()) }, z.record(z.string(), z.unknown())),
  /** The same, for another kit. */
  "settings-of": repeatable(
    "read",
    { kit: z.string(), cwd: z.optional(z.string()) },
    z.record(z.string(), z.unknown()),
  ),
  stored: repeatable("read", { key }, z.optional(z.string())),
  "stored-under": repeatable("read", { prefix: key }, z.array(z.tuple([z.string(), z.string()]))),
  store: repeatable("read", {
    key,
    value: z.optional(
      z.string().check(z.maxLength(MAX_VALUE_LENGTH, "a stored value can be up to 1,000,000 characters long")),
    ),
  }),
  /** Reports this kit's state for a thread. Without `status`, it removes the one of that name. */
  "set-status": repeatable("read", { thread: z.string(), name: statusName, status: z.optional(kitStatus) }),
  /** Whether the user trusts that folder's project. */
  "is-trusted": repeatable("read", { cwd: z.string() }, z.boolean()),
  /** The strictest of the kits' policies for that folder. */
  policy: repeatable("read", { cwd: z.string() }, executionPolicy),

  /** Where each thread's conversation is kept. For Pi, `journal` is a session file. */
  journals: repeatable(
    "read",
    {},
    z.array(z.object({ id: z.string(), runtime: z.string(), cwd: z.string(), journal: z.string() })),
  ),
  /** The user's `modelPrices` that apply in that project. */
  prices: repeatable("read", { cwd: z.string() }, z.record(z.string(), modelPrice)),
  /** What each of these cost at that project's prices. What a subscription pays for is `covered` instead. */
  costs: repeatable(
    "read",
    { cwd: z.string(), runtime: z.string(), rows: z.array(z.object({ model: z.string(), spent: spending })) },
    z.array(z.object({ cost: z.number(), covered: z.number(), tokens: z.number() })),
  ),
  /** Takes over a Pi session from elsewhere, as a new thread in that project. Answers with its id. */
  "import-thread": repeatable(
    "read",
    { cwd: z.string(), session: z.instanceof(Uint8Array), origin: z.string() },
    z.string(),
  ),
  /** What the threads of runtimes other than Pi have spent since a time. */
  spending: repeatable(
    "read",
    { since: z.number() },
    z.array(z.object({ runtime: z.string(), cwd: z.string(), at: z.number(), model: z.string(), spent: spending })),
  ),
  /** The runtimes whose programs run on this computer, and whether each has a running turn. */
  programs: repeatable(
    "read",
    {},
    z.array(
      z.object({
        id: z.string(),
        label: z.string(),
        program: agentProgram,
        executable: z.optional(z.string()),
        folder: z.string(),
        working: z.boolean(),
      }),
    ),
  ),
  /** How Tau starts a runtime's program, with its account's variables. `cwd` is an empty folder. */
  "program-launch": repeatable(
    "read",
    { runtime: z.string() },
    z.object({
      executable: z.string(),
      args: z.array(z.string()),
      env: z.record(z.string(), z.optional(z.string())),
      cwd: z.string(),
    }),
  ),
  /**
   * Closes a runtime's programs and holds its next turns back, while its program is replaced. Refused while a turn runs.
   * The pause ends with `paused: false`, or with the kit.
   */
  "pause-runtime": repeatable("read", { runtime: z.string(), paused: z.boolean() }),
  /** One answer from one of Pi's models, outside any thread. */
  complete: repeatable("read", completion.shape, z.string()),
  /** A program's path, by the login shell's PATH. */
  "find-command": repeatable(
    "read",
    { name: z.string().check(z.regex(/^[\w.+-]+$/, "not a program's name")) },
    z.nullable(z.string()),
  ),
  /** The login shell's environment. With `cwd`, it includes the variables that kits add for that folder. */
  environment: repeatable(
    "read",
    { cwd: z.optional(z.string()), thread: z.optional(z.string()) },
    z.record(z.string(), z.optional(z.string())),
  ),
  /**
   * If the thread's access level is `sandbox`, a program that runs its arguments in that sandbox. Without `thread`, any such
   * thread in `cwd` counts. Whatever is run for a thread must go through it. In a worktree that is not the thread's, it is a
   * sandbox with the same limits for that folder alone.
   */
  sandbox: repeatable("read", { cwd: z.string(), thread: z.optional(z.string()) }, z.optional(z.string())),
  /** Tells every kit's observers that this kit has written files for the user. */
  "files-written": repeatable("read", { paths: z.array(z.string()) }),
  /** What `runJob` sends. The host then asks the kit's host part for the plan and for each step. */
  "run-job": repeatable("read", { ...jobRequest.shape, ...jobShape.shape }, z.optional(z.string())),
  /** For each thread, the ids of its runtime's processes and of all that they have started. */
  processes: repeatable("read", { threads: z.array(z.string()) }, z.array(z.array(z.int()))),
  /** The commands that agents have started and that still run. */
  "background-commands": repeatable("read", {}, z.array(backgroundCommand)),
  /** Tells every kit's observers that the user is typing into a shell, or has started a command. */
  "terminal-used": repeatable("read", terminalUse.shape),
  /** Writes an error that nobody waits for to the host's log. */
  "log-error": repeatable("read", { message: z.string(), error: z.string() }),
  /** An address on the host, from its root, at which that one file can be fetched for an hour without signing in. */
  "share-file": repeatable(
    "read",
    {
      path: z.string(),
      // A script's or stylesheet's type would let the page's own CSP admit the file.
      mime: z.string().check(z.regex(/^((image|audio|video)\/[\w.+-]+|application\/pdf)$/, "not a type of media")),
    },
    z.string(),
  ),
  /** A folder's environment, in which a `pi` also shares its session with Tau. */
  "terminal-environment": repeatable(
    "read",
    { cwd: z.optional(z.string()) },
    z.record(z.string(), z.optional(z.string())),
  ),
  /** The ids of the devices and browsers that can sign in, as a handler's `caller` names them. */
  devices: repeatable("read", {}, z.array(z.string())),
  "resolve-folder": repeatable("read", { path: z.string() }, z.string()),
  folders: repeatable(
    "read",
    {},
    z.object({ home: z.string(), piAgent: z.string(), state: z.string(), built: z.string() }),
  ),
  /** What decides where the secrets are for a thread with these folders. `globs` is the setting `access.secrets`. */
  "secret-sources": repeatable(
    "read",
    { folders: z.array(z.string()) },
    z.object({
      home: z.string(),
      piAgent: z.string(),
      state: z.string(),
      environments: z.array(z.record(z.string(), z.optional(z.string()))),
      globs: z.array(z.string()),
    }),
  ),
  /** The ports that the host listens on, and a token that makes it refuse any request whose User-Agent contains it. */
  "own-listeners": repeatable("read", {}, z.object({ ports: z.array(z.int()), mark: z.string() })),
  /**
   * Holds the proxy listener open, and answers with its origin. `endpoints` are the HTTPS origins that the kit's tunnel
   * forwards there, once it knows them. Both end with `null`, or with the kit.
   */
  "publish-endpoints": repeatable(
    "read",
    { endpoints: z.nullable(z.array(z.object({ url: line, label: line })).check(z.maxLength(10))) },
    z.string(),
  ),
  "list-media": repeatable("read", { thread: z.string() }, z.array(z.extend(mediaItem, { kit: z.string() }))),
  "read-media": repeatable("read", { thread: z.string(), kit: z.string(), id: z.string() }, mediaBytes),
};

/** The permission that each message needs, or `null` if it needs none. */
export const SERVICE_NEEDS: Record<keyof typeof messages, Permission | null> = {
  settings: null,
  stored: null,
  "stored-under": null,
  store: null,
  "set-status": "threads:write",
  "is-trusted": null,
  policy: null,
  journals: "threads:read",
  prices: "threads:read",
  costs: "threads:read",
  spending: "threads:read",
  programs: "commands",
  "program-launch": "subprocess",
  "pause-runtime": "threads:write",
  "import-thread": "threads:write",
  complete: "models",
  "find-command": "commands",
  environment: "subprocess",
  sandbox: "subprocess",
  "files-written": "files",
  "run-job": "files",
  processes: "threads:read",
  "background-commands": "subprocess",
  "settings-of": "files",
  "terminal-used": "subprocess",
  "log-error": null,
  "share-file": "files",
  "terminal-environment": "subprocess",
  devices: "clients",
  "resolve-folder": "files",
  folders: "files",
  "secret-sources": "subprocess",
  "own-listeners": null,
  "publish-endpoints": "network",
  "list-media": "media",
  "read-media": "media",
};

/** The address of what the host offers to kits' host parts, such as settings and the login environment. */
export const services = {
  path: "services",
  /** Its feed counts up whenever a config file, or a file of Pi's set-up, may have changed. */
  protocol: { feed: wholeFeed("read", z.int()), messages },
};

/** What each attached client says that it is. Needs `clients`. */
export const clients = { path: "clients", protocol: { feed: wholeFeed("read", z.array(z.string())), messages: {} } };
