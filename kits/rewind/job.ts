// A rewind and its undo are the same four steps in opposite directions: the files, the index, the conversation, the record.
import { Refusal, threadAt, Transcript } from "tau/kit";
import { type GitContext, TreeChange } from "tau/kit/git";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import type { JobKind } from "../common/host-api.ts";
import type { Checkouts } from "./checkouts.ts";
import type { Change } from "./objects.ts";
import { type Records, repositoriesOf, rewind, withRepositories } from "./records.ts";

export const opensTurn = (item: Transcript.Item): item is Extract<Transcript.Item, { kind: "user" }> =>
  item.kind === "user" && !item.forgotten && !item.steered;

const jobPlan = z.object({
  thread: z.string(),
  repositories: z.array(
    z.object({
      root: z.string(),
      /** The saved copy of the files that this job writes there. */
      copy: z.optional(z.string()),
      /** What it changes in the index. */
      staged: z.array(TreeChange.schema),
    }),
  ),
  /** Without its changes, which the saved copies list. */
  rewind,
  /** The thread's last prompt while it is rewound, and while it is not, as far as those are known. */
  lastPrompts: z.object({ rewound: z.optional(z.string()), whole: z.optional(z.string()) }),
});
export type JobPlan = z.infer<typeof jobPlan>;

type Step = JobKind<JobPlan>["steps"][number];
type RepositoryPlan = JobPlan["repositories"][number];
type StepContext = Parameters<Step["run"]>[1];

async function promptsOf(peer: Peer, thread: string): Promise<(string | undefined)[]> {
  return (await Transcript.readWhole(peer, thread)).items.filter(opensTurn).map(({ entry }) => entry);
}

const threadChanged = (): Refusal => new Refusal("busy", "The thread has continued since then.");

/** A fresh step knows that the thread has been locked since its plan. A resumed one checks the conversation. */
function conversationMoves(peer: Peer): Record<"back" | "forward", (plan: JobPlan, isFresh: boolean) => Promise<void>> {
  return {
    async back({ thread, rewind: { entry, position }, lastPrompts: { whole } }, isFresh) {
      if (entry === undefined || position === undefined) return;
      const prompts = isFresh ? undefined : await promptsOf(peer, thread);
      if (prompts && !prompts.includes(entry)) return;
      if (prompts && whole !== undefined && prompts.at(-1) !== whole) throw threadChanged();
      await peer.ask(threadAt(thread), "go-back", { entry });
    },
    async forward({ thread, rewind: { entry, position }, lastPrompts: { rewound } }, isFresh) {
      if (position === undefined) return;
      const prompts = isFresh ? undefined : await promptsOf(peer, thread);
      if (entry !== undefined && prompts?.includes(entry)) return;
      if (prompts && entry !== undefined && prompts.at(-1) !== rewound) throw threadChanged();
      await peer.ask(threadAt(thread), "go-forward", { position });
    },
  };
}

/** One step covers all repositories, so that a failure in any of them undoes it in the others too. */
function inEachRepository(step: JobKind<RepositoryPlan>["steps"][number]): Step {
  return {
    async run({ repositories }, context) {
      for (const repository of repositories) await step.run(repository, context);
    },
    async undo({ repositories }, context) {
      for (const repository of repositories.toReversed()) await step.undo?.(repository, context);
    },
  };
}

function indexStep({ git }: GitContext): JobKind<RepositoryPlan>["steps"][number] {
  /** An entry that somebody has changed meanwhile stays as it is. */
  const move = async (root: string, changes: readonly Change[], context: StepContext): Promise<void> => {
    if (changes.length === 0) return;
    if (context.resumed) await git.at(root).removeStaleLocks(context.startedAt);
    const entries = (await git.runWithoutHooks(root, ["ls-files", "--stage", "-z"])).entries.map((entry) => {
      const [mode = "", oid = ""] = entry.split(" ", 2);
      return [entry.slice(entry.indexOf("\t") + 1), { mode, oid }] as const;
    });
    const index = new Map(entries);
    await git
      .at(root)
      .setIndexEntries(changes.filter(({ path, before }) => TreeChange.isSameFile(index.get(path), before)));
  };
  return {
    run: ({ root, staged }, context) => move(root, staged, context),
    undo: ({ root, staged }, context) => move(root, staged.map(TreeChange.reversed), context),
  };
}

export function rewindJobs(
  context: GitContext,
  records: Records,
  checkouts: Checkouts,
): Record<"rewind" | "undo", JobKind<JobPlan>> {
  const { back, forward } = conversationMoves(context.peer);
  const filesOf = async ({ repositories }: JobPlan, root: string): Promise<Change[]> => {
    const copy = repositories.find((one) => one.root === root)?.copy;
    return copy === undefined ? [] : (await context.copies.require(copy)).files;
  };
  /** A file that has come back may be ignored by now. Unless a checkpoint has it, taking it back again would conflict. */
  const addFiles = async (root: string, files: readonly Change[]): Promise<void> => {
    const checkout = files.length === 0 ? undefined : checkouts.at(root);
    const also = files.filter(({ after }) => after).map(({ path }) => path);
    await checkout?.alone(() => checkout.snapshot({ also }));
  };
  const setRecord = (
    { thread, rewind: { at, turns } }: JobPlan,
    made: JobPlan["rewind"] | undefined,
  ): Promise<void> => {
    const history = records.of(thread);
    history.rewinds = [...history.rewinds.filter((other) => other.at !== at), ...(made ? [made] : [])];
    for (const turn of history.turns) if (turns.includes(turn.at)) turn.rewound = made !== undefined;
    return records.save(thread);
  };
  const record =
    (isRewound: boolean): Step["run"] =>
    async (plan) => {
      const written = repositoriesOf(plan.rewind).map(async (repository) => {
        const changes = await filesOf(plan, repository.root);
        await addFiles(repository.root, changes).catch(context.logged("The rewound files were not checkpointed"));
        return { ...repository, changes };
      });
      const made = withRepositories(plan.rewind, await Promise.all(written));
      await setRecord(plan, isRewound ? made : undefined);
    };
  const shared = [context.files.step, indexStep(context)].map(inEachRepository);
  return {
    rewind: {
      name: "rewind",
      plan: jobPlan,
      steps: [
        ...shared,
        { run: (plan, { resumed }) => back(plan, !resumed), undo: (plan) => forward(plan, false) },
        { run: record(true), undo: (plan) => setRecord(plan, undefined) },
      ],
    },
    undo: {
      name: "undo-rewind",
      plan: jobPlan,
      steps: [
        ...shared,
        { run: (plan, { resumed }) => forward(plan, !resumed), undo: (plan) => back(plan, false) },
        { run: record(false) },
      ],
    },
  };
}
