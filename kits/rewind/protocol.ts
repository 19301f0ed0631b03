// What `tau rewind` and the page ask of the kit that keeps checkpoints.
import { command, repeatable } from "tau/kit";
import * as z from "zod/mini";
import { threadId } from "../common/protocol.ts";

const previewedFile = z.object({
  /** From the root of the thread's own repository. In an added folder's, the path is absolute. */
  path: z.string(),
  /** `none`: it is already as it would become. `conflict`: it has changed since in a way that cannot be merged. */
  effect: z.enum(["restore", "remove", "revert", "merge", "none", "conflict"]),
  /** Why the change may be somebody else's. Such a file is left unless it is chosen. */
  flag: z.optional(z.string()),
  /** Without a flag. `certain`: only the agent's edit tools changed it. `inferred`: it changed while a command ran. */
  basis: z.optional(z.enum(["certain", "inferred"])),
});
export type PreviewedFile = z.infer<typeof previewedFile>;

export const EFFECT_LABELS: Record<PreviewedFile["effect"], string> = {
  restore: "Restore",
  remove: "Delete",
  revert: "Revert",
  merge: "Revert, keeping later edits",
  none: "Already reverted",
  conflict: "Conflicts with a later change",
};

export const BASIS_LABELS: Record<NonNullable<PreviewedFile["basis"]>, string> = {
  certain: "The agent edited it.",
  inferred: "The agent probably changed it, with a command.",
};

const preview = z.object({
  /** The prompt that the thread goes back to just before, and its first line. */
  entry: z.string(),
  title: z.string(),
  turns: z.int(),
  /** Changes when the thread has gone on. */
  stamp: z.string(),
  files: z.array(previewedFile),
  /** What a rewind cannot take back. */
  notes: z.array(z.string()),
});
export type RewindPreview = z.infer<typeof preview>;

/** `files` counts those that the turn changed. */
const turnRow = z.object({ turn: z.string(), title: z.string(), at: z.number(), files: z.int() });

/** `files` holds the first hundred of the `total`. A binary file has no lines. */
const turnFiles = z.object({
  turn: z.string(),
  /** Given for an added folder. */
  folder: z.optional(z.string()),
  /** The repository's name, if the thread has several. */
  repository: z.optional(z.string()),
  total: z.int(),
  files: z.array(z.object({ path: z.string(), added: z.int(), removed: z.int() })),
});
export type TurnFiles = z.infer<typeof turnFiles>;

const thread = { thread: threadId };
/** With one of the thread's added folders as `cwd`, the answer is about that folder's repository. */
const inRepository = { thread: z.string(), cwd: z.optional(z.string()) };
const paths = z._default(z.array(z.string()), []);

export const rewinding = {
  path: "kit/tau.rewind",
  protocol: {
    messages: {
      /** Previews a rewind to before the prompt `entry`, or else by `turns`, which is 1 unless given. */
      preview: repeatable(
        "write",
        {
          ...thread,
          entry: z.optional(z.string()),
          turns: z.optional(z.int().check(z.minimum(1, "rewind at least one turn"))),
        },
        preview,
      ),
      /** `include` names flagged files to take back too, and `keep` files to leave. Answers with the prompt's text. */
      rewind: command(
        "write",
        { ...thread, entry: z.string(), stamp: z.string(), include: paths, keep: paths },
        z.object({ files: z.int(), text: z.optional(z.string()) }),
      ),
      "preview-undo": repeatable(
        "write",
        thread,
        z.object({ files: z.array(previewedFile), conversation: z.boolean() }),
      ),
      /** The turns that have ended with a checkpoint and are not rewound, newest first. */
      turns: repeatable("read", inRepository, z.array(turnRow)),
      /** A unified patch, with paths from the repository's root. */
      "turn-diff": repeatable("write", { ...inRepository, turn: z.string() }, z.string()),
      /** A version of a file that the turn's diff names. */
      "turn-blob": repeatable(
        "write",
        { ...inRepository, turn: z.string(), id: z.string().check(z.regex(/^[\da-f]{4,64}$/)) },
        z.optional(z.instanceof(Uint8Array)),
      ),
      /** What the turn that ran at that time changed in each repository, if it has ended with a checkpoint. */
      "turn-files": repeatable("write", { thread: z.string(), at: z.number() }, z.optional(z.array(turnFiles))),
      /** Undoes the last rewind. The conversation returns too, unless it has gone on since. */
      undo: command("write", { ...thread, keep: paths }, z.object({ files: z.int(), conversation: z.boolean() })),
    },
  },
};
