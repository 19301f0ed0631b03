import * as z from "zod/mini";
import { AccessLevel, titleOf } from "../../machines/protocol/prompt.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { Jobs } from "./jobs/jobs.ts";
import type { Journal } from "./runtime.ts";
import type { ThreadRecord, ThreadTable } from "./store/thread-table.ts";
import type { HostDependencies } from "./thread/dependencies.ts";
import { checkIsThere } from "./thread/journal-gone.ts";

const forkPlan = z.object({
  source: z.string(),
  entry: z.optional(z.string()),
  thread: z.object({
    id: z.string(),
    runtime: z.string(),
    journal: z.string(),
    cwd: z.string(),
    addedFolders: z.optional(z.readonly(z.array(z.string()))),
    title: z.string(),
    access: AccessLevel,
  }),
});

export type Fork = (
  original: ThreadRecord,
  to: { into: string; entry?: string },
  command: string,
) => Promise<{ text?: string }>;

export function treeOf(world: HostDependencies, runtime: string): NonNullable<Journal["tree"]> {
  const { tree } = world.runtimes.get(runtime).journal;
  if (!tree) throw new Refusal("invalid", `The runtime ${runtime} does not support conversation branches.`);
  return tree;
}

/** A fork is a job, since a copied journal without its row would become a thread with unrestricted access. */
export function defineFork(world: HostDependencies, table: ThreadTable, jobs: Jobs, added: (id: string) => void): Fork {
  const run = jobs.define({
    name: "fork",
    plan: forkPlan,
    steps: [
      {
        run: ({ source, entry, thread }) => treeOf(world, thread.runtime).fork(source, thread, entry),
        undo: ({ thread }) => treeOf(world, thread.runtime).discardFork(thread.journal),
      },
      {
        run({ thread }, { startedAt }) {
          table.add({ ...thread, updatedAt: startedAt });
          added(thread.id);
        },
      },
    ],
  });
  return ({ runtime, journal, cwd, addedFolders, access, title: original }, { into, entry }, command) =>
    run({ id: command, thread: into, doing: "copying this thread from another" }, async () => {
      if (table.get(into)) throw new Refusal("invalid", `The thread ${into} already exists.`);
      const tree = treeOf(world, runtime);
      const source = checkIsThere(world.runtimes.get(runtime).journal, journal);
      const { locator, text } = tree.planFork(source, { id: into, cwd }, entry);
      const title = `${titleOf(original)} (${entry === undefined ? "copy" : "fork"})`;
      const thread = { id: into, runtime, journal: locator, cwd, addedFolders, title, access };
      return { plan: { source, entry, thread }, answer: { text } };
    });
}
