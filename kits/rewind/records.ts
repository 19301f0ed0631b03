import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { TreeChange } from "tau/kit/git";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { origin } from "./attribution.ts";

const paths = z.array(z.string());
const turn = z.object({
  thread: z.string(),
  turn: z.string(),
  title: z.string(),
  root: z.string(),
  /** It is the repository of an added folder. A turn has one record for each of its thread's repositories. */
  added: z.optional(z.boolean()),
  at: z.number(),
  endedAt: z.optional(z.number()),
  /** Trees. With a `problem`, one or both are missing. */
  before: z.optional(z.string()),
  after: z.optional(z.string()),
  problem: z.optional(z.string()),
  /** While it runs: what was there at its start and is not in `before`. */
  unrecorded: z.optional(z.object({ apart: z.array(z.tuple([z.string(), z.string()])), ignored: paths })),
  files: z.int(),
  /** Changed, but too large, unreadable or ignored at one end. */
  leftOut: paths,
  /** The repositories inside this one. */
  nested: paths,
  /** Written by Tau for the user meanwhile. */
  saved: paths,
  /** Changed between a crash and the end's checkpoint. */
  late: paths,
  /** What changed while another thread's turn ran too. */
  overlaps: z.array(z.object({ thread: z.string(), from: z.number(), to: z.number(), paths })),
  /** The changed files by who is thought to have changed them. Any that is not listed is `inferred`. */
  origins: z.optional(z.partialRecord(origin, paths)),
  /** What was staged in the project at its start, unless that was a great deal. */
  staged: z.optional(z.array(TreeChange.schema)),
  rewound: z.optional(z.boolean()),
});
export type Turn = z.infer<typeof turn>;

/** What a rewind changed in one repository. */
const repositoryRewind = z.object({
  root: z.string(),
  changes: z.array(TreeChange.schema),
  staged: z.optional(z.array(TreeChange.schema)),
});
export type RepositoryRewind = z.infer<typeof repositoryRewind> & { readonly added?: boolean };

export const rewind = z.object({
  at: z.number(),
  root: z.optional(z.string()),
  /** When each of the turns began. A prompt that is tried again keeps its id, so that would not tell them apart. */
  turns: z.array(z.number()),
  changes: z.array(TreeChange.schema),
  /** What it changed in the project's index. */
  staged: z.optional(z.array(TreeChange.schema)),
  /** The same for the repositories of the thread's added folders. */
  added: z.optional(z.array(repositoryRewind)),
  /** The prompt that it went back to. */
  entry: z.optional(z.string()),
  /** Where the conversation was, until it goes on. */
  position: z.optional(z.string()),
});
export type Rewind = z.infer<typeof rewind>;

export function repositoriesOf({ root, changes, staged, added = [] }: Rewind): RepositoryRewind[] {
  return [...(root === undefined ? [] : [{ root, changes, staged }]), ...added.map((one) => ({ ...one, added: true }))];
}

/** The opposite of `repositoriesOf`. */
export function withRepositories(base: Omit<Rewind, "changes">, all: readonly RepositoryRewind[]): Rewind {
  const { root, changes = [], staged } = all.find((one) => !one.added) ?? {};
  const added = all.filter((one) => one.added).map((one) => repositoryRewind.parse(one));
  return { ...base, root, changes, staged, added: added.length > 0 ? added : undefined };
}

const history = z.object({ turns: z.array(turn), rewinds: z.array(rewind), deleted: z.optional(z.boolean()) });
/** Oldest first. */
export type History = z.infer<typeof history>;

/** Each thread's history, in a file. A list of paths can outgrow what the kit's store takes. */
export class Records {
  readonly folder: string;
  readonly all = new Map<string, History>();

  private constructor(folder: string) {
    this.folder = folder;
  }

  static async load(folder: string, failed: (error: unknown) => void): Promise<Records> {
    const records = new Records(folder);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const name of await readdir(folder)) {
      // Any other name with that ending is what a killed write left.
      if (/\.json\.\d+$/.test(name)) await rm(join(folder, name));
      if (!name.endsWith(".json")) continue;
      // If a file cannot be read, only its own thread loses its checkpoints.
      await readFile(join(folder, name), "utf8")
        .then((text) => records.all.set(decodeURIComponent(name.slice(0, -5)), history.parse(JSON.parse(text))))
        .catch(failed);
    }
    return records;
  }

  get turns(): Turn[] {
    return [...this.all.values()].flatMap(({ turns }) => turns);
  }

  get running(): Turn[] {
    return this.turns.filter(({ endedAt }) => endedAt === undefined);
  }

  of(thread: string): History {
    const found = this.all.get(thread) ?? { turns: [], rewinds: [] };
    this.all.set(thread, found);
    return found;
  }

  async save(thread: string): Promise<void> {
    const file = join(this.folder, `${encodeURIComponent(thread)}.json`);
    const kept = this.of(thread);
    if (kept.turns.length + kept.rewinds.length > 0) await writeFileAtomic(file, JSON.stringify(kept));
    else await rm(file, { force: true });
  }
}
