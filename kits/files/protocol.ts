import { command, repeatable } from "tau/kit";
import * as z from "zod/mini";
import { ENCODINGS } from "./encodings.ts";

const path = z.string().check(z.refine((given) => !given.includes("\0"), "a path cannot contain a NUL character"));
/** `path` is absolute, or from `cwd`. It must lead to a place inside `cwd`. */
const file = { cwd: path, path };

const encoding = z.enum(ENCODINGS);

/** Why there is nothing to show. With `needsEncoding`, the file may be text in another encoding. */
const note = z.object({ kind: z.literal("note"), text: z.string(), needsEncoding: z.optional(z.boolean()) });
const text = z.object({
  kind: z.literal("text"),
  /** With no BOM, and `\n` for each line ending. */
  text: z.string(),
  /** With the file's BOM and line endings, where that differs from `text`. */
  exact: z.optional(z.string()),
  /** It differs for other bytes. */
  version: z.string(),
  encoding,
});
export type TextContent = z.infer<typeof text>;
const missing = z.object({ kind: z.literal("missing"), path: z.string() });
const content = z.discriminatedUnion("kind", [text, missing, note]);
export type Content = z.infer<typeof content>;

const patch = z.discriminatedUnion("kind", [z.object({ kind: z.literal("patch"), text: z.string() }), note]);
export type Patch = z.infer<typeof patch>;

const saveRequest = z.object({
  text: z.string(),
  /** Only that version is replaced. With `null` there must be no file. */
  version: z.nullable(z.string()),
  /** What the file on disk is read as. */
  encoding: z.optional(encoding),
  /**
   * Present when the user has chosen to overwrite another version. It is the version that the text is based on, whose
   * encoding, BOM and line endings are kept, or `null` if that is not known.
   */
  madeFrom: z.optional(z.nullable(z.object({ exact: z.string(), encoding }))),
  convertTo: z.optional(encoding),
});
export type SaveRequest = z.infer<typeof saveRequest>;

/** What is on disk afterwards, whether it was saved or not. */
const outcome = z.object({ saved: z.boolean(), disk: z.discriminatedUnion("kind", [text, missing]) });
export type Outcome = z.infer<typeof outcome>;

const entry = z.object({ name: z.string(), isFolder: z.boolean() });
export type Entry = z.infer<typeof entry>;

const change = z.object({ path: z.string(), how: z.enum(["modified", "added", "deleted", "conflicted"]) });
export type Change = z.infer<typeof change>;

const found = z.object({
  hits: z.array(z.object({ path: z.string(), line: z.int(), text: z.string() })),
  more: z.boolean(),
});
export type Found = z.infer<typeof found>;

const query = z.string().check(z.regex(/^[^\0\r\n]{1,500}$/, "a search is one line of at most 500 characters"));

// Any folder can be a project, so reading needs the same access as starting a thread.
export const files = {
  path: "kit/tau.files",
  protocol: {
    messages: {
      list: repeatable("write", file, z.array(entry)),
      /** Without `encoding`, as UTF-8 or as the UTF-16 that a BOM names. */
      read: repeatable("write", { ...file, encoding: z.optional(encoding) }, content),
      save: repeatable("write", { ...file, ...saveRequest.shape }, outcome),
      /** The path from `cwd` of a tree's entry, with the links to its folder followed. */
      "entry-path": repeatable("write", file, z.string()),
      /** Makes an empty file or folder, and the folders above it. Answers as `entry-path` does. */
      create: command("write", { ...file, isFolder: z.boolean() }, z.string()),
      /** Without `overwrite`, it answers `false` and changes nothing if there is a file at `to`. */
      rename: command("write", { ...file, to: path, overwrite: z.optional(z.boolean()) }, z.boolean()),
      /** Answers with the id of the saved copy, unless only empty folders were deleted. */
      delete: command("write", file, z.optional(z.string())),
      /** For each folder, whether it still exists, and the project that it is a worktree of, or else itself. */
      folders: repeatable(
        "write",
        { paths: z.array(path) },
        z.array(z.object({ isGone: z.boolean(), project: z.string() })),
      ),
      /** Where an image, a PDF or a recording can be fetched. */
      address: repeatable("write", file, z.string()),
      /** Against the last commit, in Git's unified format. */
      diff: repeatable("write", file, patch),
      "real-path": repeatable("write", file, z.string()),
      changed: repeatable("write", { cwd: path }, z.array(change)),
      /** It ends the search that the same `asker` began before. */
      search: repeatable("write", { cwd: path, query, asker: z.string() }, found),
    },
  },
};
