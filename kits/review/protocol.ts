import type { ReactNode } from "react";
import { command, defineSlot, type Patch, repeatable } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import type { RegionView, StageOwner } from "../common/api.ts";

export type FilePatch = ReturnType<typeof Patch.read>[number];
export type Hunk = FilePatch["hunks"][number];
export type Line = Hunk["lines"][number];

/** Drawn beside Commit and Push. */
export const reviewActions = defineSlot<RegionView<{ cwd: string }>>("reviewActions");

/** Something that another kit draws under a line of the diff. `code` is the text that the line had. */
export interface LineNote {
  readonly key: string;
  readonly path: string;
  readonly line: number;
  readonly removed: boolean;
  readonly code?: string;
  readonly content: ReactNode;
}
export interface LineNoteProps extends StageOwner {
  /** Replaces the notes that were offered under that name. */
  readonly offer: (name: string, notes: readonly LineNote[]) => void;
}
/** These draw nothing themselves, and offer the notes for a folder's diff. */
export const lineNotes = defineSlot<RegionView<LineNoteProps>>("lineNotes");

/** The branch that a folder's request goes into, and the request's page. */
export interface ReviewBase {
  readonly branch: string;
  readonly url?: string;
}
/** The first answer is what the branch scope compares with. */
export const reviewBases =
  defineSlot<(workbench: Workbench, cwd: string) => Promise<ReviewBase | undefined>>("reviewBases");

/** Shows the commit dialog for a folder, and calls `committed` once it has made a commit and closed. */
export const commitThen =
  defineSlot<(workbench: Workbench, cwd: string, committed: () => void) => Promise<void>>("commitThen");

const cwd = z.string();
const blobId = z.string().check(z.regex(/^[\da-f]{4,64}$/));
const bytes = z.optional(z.instanceof(Uint8Array));

const standing = z.object({
  root: z.string(),
  /** The path from `root` to the project, with a trailing slash. */
  prefix: z.string(),
  /** Absent on a detached head. */
  branch: z.optional(z.string()),
  hasCommits: z.boolean(),
  underway: z.optional(z.enum(["merge", "rebase", "cherry-pick", "revert", "checkout"])),
  conflicts: z.array(z.string()),
});
export type RepositoryStatus = z.infer<typeof standing>;

/** Patches are in Git's unified format. `leftOut` counts untracked files, when there are too many to show. */
const workingChanges = z.object({ staged: z.string(), unstaged: z.string(), leftOut: z.int() });
export type WorkingChanges = z.infer<typeof workingChanges>;
const branchChanges = z.object({ base: z.string(), patch: z.string(), leftOut: z.int() });
export type BranchChanges = z.infer<typeof branchChanges>;

/** A file's change as it was shown, or one hunk of it. */
const shown = z.object({
  path: z.string(),
  from: z.optional(z.string()),
  version: z.string(),
  hunk: z.optional(z.int()),
});
export type Shown = z.infer<typeof shown>;

const content = z.nullable(z.object({ blob: z.string().check(z.regex(/^[\da-f]+$/)), mode: z.int() }));
/** `null` where there is no file. */
export type Content = z.infer<typeof content>;
const revertedFile = z.object({ path: z.string(), before: content, after: content });
/** For a rename, `from` is the file under its old name. */
export const reverted = z.extend(revertedFile, { from: z.optional(revertedFile) });
export type Reverted = z.infer<typeof reverted>;

const commitPlan = z.object({ all: z.boolean(), paths: z.array(z.string()) });
export type CommitPlan = z.infer<typeof commitPlan>;

export const MAX_MESSAGE_LENGTH = 100_000;
const message = z
  .string()
  .check(z.maxLength(MAX_MESSAGE_LENGTH, "it can be up to 100,000 characters long"), z.regex(/\S/, "it is empty"));

// A diff shows any file of the repository, so reading one takes the right to prompt an agent.
export const review = {
  path: "kit/tau.review",
  protocol: {
    messages: {
      standing: repeatable("write", { cwd }, standing),
      working: repeatable("write", { cwd }, workingChanges),
      branch: repeatable("write", { cwd, base: z.optional(z.string()) }, branchChanges),
      stage: command("write", { cwd, shown }),
      unstage: command("write", { cwd, shown }),
      "stage-all": command("write", { cwd, files: z.array(shown) }),
      "unstage-all": command("write", { cwd, files: z.array(shown) }),
      /** A stored version of a file. No answer means that the repository does not have it. */
      blob: repeatable("write", { cwd, id: blobId }, bytes),
      /** The file that a Git LFS pointer names. No answer means that it has not been downloaded. */
      "lfs-object": repeatable("write", { cwd, id: z.string().check(z.regex(/^[\da-f]{64}$/)) }, bytes),
      /** A file of the working tree, by its path from the repository's root. */
      file: repeatable("write", { cwd, path: z.string() }, bytes),
      revert: command("write", { cwd, shown }, reverted),
      "undo-revert": command("write", { cwd, reverted }),
      "commit-plan": repeatable("write", { cwd }, commitPlan),
      /** `model` is the thread's own, if Pi runs it. No answer means that there is no model to ask. */
      suggest: repeatable("write", { cwd, model: z.optional(z.string()) }, z.optional(z.string())),
      /** Answers with the commit's short id. */
      commit: command("write", { cwd, message, plan: commitPlan }, z.string()),
      /** Takes the latest commit back, if it is still `commit` and has not been pushed. Its changes stay in the files. */
      "undo-commit": command("write", { cwd, commit: z.string().check(z.regex(/^[\da-f]+$/)), unstage: z.boolean() }),
      push: command("write", { cwd }, z.object({ to: z.string(), moved: z.boolean() })),
    },
  },
};
