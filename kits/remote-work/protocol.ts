// How one host has its agents work on another.
import { blobMessages, command, counted, repeatable } from "tau/kit";
import * as z from "zod/mini";
import { threadId } from "../common/protocol.ts";

const KIT = "kit/tau.remote-work";

/** Small enough that a slow link still answers its pings between two pieces. */
export const PIECE_BYTES = 1024 ** 2;
export const MAX_BLOB_BYTES = 2 * 1024 ** 3;

const resources = z.object({
  cores: z.int(),
  /** The share of all cores in use, from 0 to 1. */
  cpu: z.number(),
  freeMemory: z.number(),
  turns: z.int(),
  onBattery: z.boolean(),
});
export type Resources = z.infer<typeof resources>;

const readiness = z.object({
  /** A runtime without a `problem` can run a thread. */
  runtimes: z.array(z.object({ id: z.string(), problem: z.optional(z.string()) })),
  git: z.optional(z.string()),
  /** Where worktrees go. */
  freeDisk: z.number(),
  display: z.boolean(),
});
export type Readiness = z.infer<typeof readiness>;

const blobId = { id: z.uuid() };
const blob = blobMessages["blob-commit"].payload;
export type SentBlob = z.infer<typeof blob>;

const commit = z.string().check(z.regex(/^[\da-f]{40,64}$/, "not a commit's id"));
/** `key` tells the sender's repositories apart, and `folder` its working copies of one. */
const repository = z.object({ key: z.string(), name: z.string().check(z.regex(/^\w[\w.-]{0,49}$/, "not a name")) });
export type SentRepository = z.infer<typeof repository>;
const folder = { folder: threadId };

/** The side that takes work. Each device sees only its own files and folders. */
export const receiver = {
  path: `${KIT}/receiver`,
  protocol: {
    messages: {
      resources: repeatable("read", {}, resources),
      /** Of one runtime, or of all. */
      readiness: repeatable("write", { runtime: z.optional(z.string()) }, readiness),

      ...blobMessages,

      /** The commits that it has already, so that only the rest is sent. */
      "known-commits": repeatable("write", { repository }, z.array(commit)),
      /** Answers with the worktree's root. `bundle` holds what it lacks of `commit`. */
      "make-folder": repeatable("write", { ...folder, repository, commit, bundle: z.optional(z.uuid()) }, z.string()),
      /** Commits what is uncommitted there. `bundle` holds all since the start, if there is anything. */
      pack: repeatable("write", { ...folder, message: z.string() }, z.object({ commit, bundle: z.optional(blob) })),
      /** A repeat under the same id joins the first. */
      run: repeatable(
        "write",
        { ...folder, ...blobId, cwd: z.string(), script: z.string() },
        z.object({ output: z.string(), problem: z.optional(z.string()) }),
      ),
      cancel: repeatable("write", blobId),
      /** Removes the worktree, unless it has changed since it was last packed or run in. */
      release: repeatable("write", folder),
      "import-session": command("write", { ...blobId, cwd: z.string(), origin: z.string() }, z.string()),
    },
  },
};

const load = z.object({
  id: z.string(),
  name: z.string(),
  problem: z.optional(z.string()),
  resources: z.optional(resources),
  readiness: z.optional(readiness),
});
export type RemoteHostLoad = z.infer<typeof load>;

/** The side that gives work, for the owner. */
export const remoteWork = {
  path: KIT,
  protocol: {
    messages: {
      loads: repeatable("owner", {}, z.array(load)),
      /** Copies a Pi thread, and its checkout as it is now, to a remote host. */
      send: command(
        "owner",
        { thread: z.string(), machine: z.string() },
        z.object({ thread: z.string(), machine: z.string(), name: z.string() }),
      ),
      /** Brings the work of such a copy back, and answers with its branch. */
      fetch: command("owner", { thread: z.string() }, z.string()),
    },
  },
};

export function describeLoad({ problem = "", resources: now }: RemoteHostLoad): string {
  if (problem !== "" || !now) return problem;
  const turns = counted(now.turns, "turn");
  const memory = `${(now.freeMemory / 1024 ** 3).toFixed(1)} GB free`;
  return `${Math.round(now.cpu * 100)}% of ${now.cores} cores, ${memory}, ${turns}${now.onBattery ? ", on battery" : ""}`;
}
