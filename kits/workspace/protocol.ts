import { command, folderMaking, repeatable, type threads, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

export const KIT = "tau.workspace";

export type OwnFolder = NonNullable<z.infer<typeof threads.protocol.messages.start.payload>["ownFolder"]>;

/** Asks for a new worktree as a thread's folder. It starts from `base`, or else from the project's HEAD. */
export function inWorktree(base?: string): OwnFolder {
  return { kit: KIT, choice: base === undefined ? {} : { base } };
}

/**
 * Asks for a new worktree that has a remote's branch checked out under its own name. A draft keeps this choice for as
 * long as it has the context chip that came from `source`.
 */
export function onBranch(
  { name, remote, base }: Record<"name" | "remote" | "base", string>,
  source: string,
): OwnFolder {
  return { kit: KIT, choice: { branch: name, remote, base: `${remote}/${base}`, source } };
}

/** A thread that works in a worktree gets one of each repository that is added to it. */
export const worktreeBeside = ({ project }: { project?: string }): OwnFolder | undefined =>
  project === undefined ? undefined : inWorktree();

const folder = { cwd: z.string() };

/** How many commits a branch has that the one called `name` lacks, and the other way round. */
const distance = z.object({ name: z.string(), ahead: z.int(), behind: z.int() });
export type Distance = z.infer<typeof distance>;

const checkout = z.object({
  root: z.string(),
  /** Absent on a detached head. */
  branch: z.optional(z.string()),
  /** Absent before the first commit. */
  head: z.optional(z.string()),
  changed: z.int(),
  /** With no file changed: whether the branch has a commit that none of its remotes has. */
  unpushed: z.optional(z.boolean()),
  /** Such as `merge`, while one is in progress. */
  operation: z.optional(z.string()),
  /** For one of Tau's worktrees: the checkout that it was made from. */
  repository: z.optional(z.string()),
  base: z.optional(distance),
  upstream: z.optional(distance),
  hasRemote: z.optional(z.boolean()),
  /** The folder holds a bare repository and its worktrees, and has no files of its own. */
  isBare: z.optional(z.boolean()),
});
export type Checkout = z.infer<typeof checkout>;

const branch = z.object({ name: z.string(), remote: z.boolean(), elsewhere: z.boolean() });
export type Branch = z.infer<typeof branch>;

const branchKind = z.enum(["local", "remote", "new"]);
export type BranchKind = z.infer<typeof branchKind>;

const threadName = z.object({ id: z.string(), title: z.string() });
export type ThreadName = z.infer<typeof threadName>;

const worktree = z.object({
  path: z.string(),
  head: z.string(),
  branch: z.optional(z.string()),
  threads: z.array(threadName),
  /** The number of files with uncommitted changes. */
  changed: z.int(),
  base: z.optional(distance),
  /** It has commits of its own, and its base has all of their changes. */
  merged: z.boolean(),
  problem: z.optional(z.string()),
});
export type Worktree = z.infer<typeof worktree>;

const removedWorktrees = z.object({
  removed: z.array(z.string()),
  kept: z.array(z.object({ path: z.string(), reason: z.string() })),
});
export type RemovedWorktrees = z.infer<typeof removedWorktrees>;

const method = z.enum(["merge", "rebase"]);

/** Without `method`, the repository's settings for `git pull` decide. */
const updateRequest = z.object({ ...folder, from: z.enum(["base", "upstream"]), method: z.optional(method) });
export type UpdateRequest = z.infer<typeof updateRequest>;

const update = z.object({
  /** With `conflicts` and `uncommitted`, nothing has been changed, and `files` are in the way. */
  outcome: z.enum(["updated", "current", "conflicts", "uncommitted"]),
  method,
  branch: z.string(),
  source: z.string(),
  commits: z.int(),
  files: z.array(z.string()),
});
export type Update = z.infer<typeof update>;

/** What another thread changes too. `lines` are first and last lines in this checkout. A new or binary file has none. */
const overlap = z.object({
  thread: threadName,
  files: z.array(z.object({ path: z.string(), lines: z.array(z.tuple([z.int(), z.int()])) })),
});
export type Overlap = z.infer<typeof overlap>;

const mergePlan = z.object({
  /** The two commits that the plan holds for. */
  head: z.string(),
  onto: z.string(),
  from: z.string(),
  into: z.string(),
  commits: z.int(),
  files: z.array(z.string()),
  conflicts: z.array(z.string()),
  uncommitted: z.int(),
});
export type MergePlan = z.infer<typeof mergePlan>;

const removalPlan = z.object({
  branch: z.optional(z.string()),
  keepsBranch: z.boolean(),
  /** What Git ignores there. It is kept as a saved copy, except for the build output. */
  saved: z.array(z.string()),
  buildOutput: z.array(z.string()),
  /** Those with commits that only this worktree has. The commits are kept in the project's copies. */
  submodules: z.array(z.string()),
  teardown: z.optional(z.string()),
});
export type RemovalPlan = z.infer<typeof removalPlan>;

const setup = z.object({
  state: z.enum(["unprepared", "preparing", "ready"]),
  output: z.string(),
  problem: z.optional(z.string()),
  /** The checkout is running or has failed. That part of the set-up cannot be skipped. */
  lacksFiles: z.optional(z.boolean()),
});
export type Setup = z.infer<typeof setup>;

const icon = z.object({ mime: z.string(), bytes: z.instanceof(Uint8Array) });
export type Icon = z.infer<typeof icon>;

const activity = z.object({
  /** Grows when a checkout's branch or index has changed. */
  revision: z.int(),
  /** Those begun since the host started, by their thread's folder. */
  setups: z.record(z.string(), setup),
  /** Git's latest progress message for each running clone, by its id. */
  clones: z.record(z.string(), z.string()),
});
export type Activity = z.infer<typeof activity>;

// These reach any folder, and a script's output may hold secrets, so even looking takes the right to prompt an agent.
export const workspace = {
  path: `kit/${KIT}`,
  protocol: {
    feed: wholeFeed("write", activity),
    messages: {
      ...folderMaking,
      "make-added-folder": repeatable(
        "write",
        { ...folder, thread: z.string(), text: z.string(), beside: z.array(z.string()) },
        folderMaking["make-folder"].reply,
      ),
      "skip-setup": command("write", folder),
      /** `null` outside a repository. */
      checkout: repeatable("write", folder, z.nullable(checkout)),
      branches: repeatable("write", folder, z.array(branch)),
      switch: command("write", { ...folder, branch: z.string(), kind: branchKind }),
      worktrees: repeatable("write", folder, z.array(worktree)),
      "worktree-size": repeatable("write", folder, z.nullable(z.number())),
      overlaps: repeatable("write", folder, z.array(overlap)),
      fetch: command("write", folder),
      update: command("write", updateRequest.shape, update),
      "plan-merge": repeatable("write", folder, mergePlan),
      merge: command("write", { ...folder, head: z.string(), onto: z.string(), into: z.string() }),
      "plan-removal": repeatable("write", folder, removalPlan),
      remove: command("write", { ...folder, skipTeardown: z.optional(z.boolean()) }),
      "remove-merged": command("write", { ...folder, paths: z.array(z.string()) }, removedWorktrees),
      clone: command("write", { id: z.uuid(), source: z.string(), parent: z.string() }, z.string()),
      "cancel-clone": repeatable("write", { id: z.uuid() }),
      icon: repeatable("write", folder, z.nullable(icon)),
      editors: repeatable("owner", {}, z.array(z.string())),
      "open-in": command("owner", { ...folder, editor: z.string() }),
    },
  },
};
