// What `tau restore` and the page ask of the kit that brings back deleted and overwritten files.
import { command, repeatable } from "tau/kit";
import * as z from "zod/mini";

const copyRow = z.object({
  id: z.string(),
  at: z.number(),
  expiresAt: z.number(),
  /** What Tau did to the files. */
  title: z.string(),
  folder: z.string(),
  files: z.int(),
  /** The first few of them. */
  firstPaths: z.array(z.string()),
  /** Its folder was a worktree, so restoring it makes a new one. */
  wasWorktree: z.boolean(),
});
export type CopyRow = z.infer<typeof copyRow>;

const restorableFile = z.object({
  path: z.string(),
  /** `remove`: Tau created it. `none`: it is as it was before already. */
  effect: z.enum(["restore", "replace", "remove", "none"]),
  /** It is not as Tau left it, so it is restored only when it is named. */
  editedSince: z.boolean(),
});
export type RestorableFile = z.infer<typeof restorableFile>;

export const RESTORE_LABELS: Record<RestorableFile["effect"], string> = {
  restore: "Restore",
  replace: "Restore the earlier version",
  remove: "Delete, since it did not exist before",
  none: "Unchanged",
};

/** `to` is a folder to restore into, in place of the one that the files were in. */
const target = { id: z.string(), to: z.optional(z.string()) };

// The names of files are shown, so even looking takes `write`.
export const recovery = {
  path: "kit/tau.recovery",
  protocol: {
    messages: {
      /** Newest first. With `search`, only the copies that have that text in a file's path, ignoring case. */
      list: repeatable("write", { search: z.optional(z.string()) }, z.array(copyRow)),
      preview: repeatable("write", target, z.object({ copy: copyRow, files: z.array(restorableFile) })),
      /** Without `paths`, it restores every file that has not been edited since. */
      restore: command(
        "write",
        { ...target, paths: z.optional(z.array(z.string())) },
        z.object({ folder: z.string(), files: z.int() }),
      ),
    },
  },
};
