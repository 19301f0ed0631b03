// A kit can give a new thread a folder of its own, in place of the project's.
import * as z from "zod/mini";
import { repeatable } from "./actor.ts";

/** The kit that makes the folder, and what the user chose in it. */
export const ownFolder = z.object({ kit: z.string(), choice: z.record(z.string(), z.string()) });
/** Asks a kit to make a folder for a new thread, with the user's choices for it. */
export type OwnFolder = z.infer<typeof ownFolder>;

const MAX_ADDED_FOLDERS = 20;
/** The folders that a thread works in besides its own. */
export const addedFolders = z.readonly(
  z
    .array(z.string())
    .check(z.maxLength(MAX_ADDED_FOLDERS, `a thread can have up to ${MAX_ADDED_FOLDERS} added folders`)),
);

const folder = { cwd: z.string() };

const madeFolder = z.object({
  ...folder,
  prepared: z.boolean(),
  /** While the kit is off, turns run without `prepare-folder`, but not as long as this file exists. */
  unusableWhile: z.optional(z.string()),
});

/**
 * The messages that a kit serves at `kit/<id>` to give new threads a folder of their own. To make a counterpart of each
 * added folder too, it also serves `make-added-folder`. That is like `make-folder`, but in place of `choice` it gets
 * `beside`, the folders that the thread has so far, its own first.
 */
export const folderMaking = {
  /** Asked before the thread exists. A repeat for the same thread gets the same folder. */
  "make-folder": repeatable(
    "write",
    { ...folder, thread: z.string(), text: z.string(), choice: ownFolder.shape.choice },
    madeFolder,
  ),
  /** The thread's start was refused, so nobody has worked in its folder, if it got one. */
  "discard-folder": repeatable("owner", { thread: z.string() }),
  /** No turn starts in the folder until this has been answered. A refusal holds the prompt. */
  "prepare-folder": repeatable("write", folder),
  "stop-preparing": repeatable("write", folder),
};
