// Moves a base to a commit that has passed the check, and to no other.
import { counted, Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { advanceJob, checkoutWith, mergeJob } from "../workspace/host-api.ts";
import type { Outcome } from "./machine.ts";
import type { Part } from "./protocol.ts";
import type { Candidate } from "./records.ts";

/** Thrown by a planner, to end the advance with that outcome. */
class Hindrance extends Error {
  readonly outcome: Outcome;

  constructor(outcome: Outcome) {
    super("The base cannot be advanced.");
    this.outcome = outcome;
  }
}

async function advanceOne(
  context: GitContext,
  part: Part,
  { from, to }: Candidate,
  { isTrial, skipsHooks }: { isTrial?: boolean; skipsHooks?: boolean },
): Promise<void> {
  const { git, jobs, moves } = context;
  const { project, base, branch } = part;
  const ref = `refs/heads/${base}`;
  const target = await checkoutWith(context, project, ref);
  let hindrance: Hindrance | undefined;
  const requireUnmoved = async (): Promise<void> => {
    if ((await git.at(project).commitAt(ref)) !== from) throw (hindrance = new Hindrance({ is: "moved" }));
    if ((await checkoutWith(context, project, ref))?.root !== target?.root)
      throw (hindrance = new Hindrance({ is: "busy" }));
  };
  const planMove = async ({ root, gitFolder }: NonNullable<typeof target>) => {
    git.at(root).refuseDuringOperation(gitFolder);
    await requireUnmoved();
    const move = await moves.plan(root, from, to);
    if (move.dirty.length === 0) return { ...move, gitFolder };
    const text = `It changes ${counted(move.dirty.length, "file")} with uncommitted changes in ${root}. Commit or stash those, and land it again.`;
    const problem = { reason: "conflict", text, output: move.dirty.join("\n") } as const;
    throw (hindrance = new Hindrance({ is: "obstacle", problem }));
  };
  if (isTrial) {
    await (target ? planMove(target) : requireUnmoved());
    return;
  }

  const request = { id: crypto.randomUUID(), doing: `landing ${branch} on ${base}`, reportIn: part.root };
  const message = `Land ${branch}`;
  const job = target
    ? jobs.run(mergeJob(context), { ...request, checkout: target.root }, async () => ({
        plan: {
          ...(await planMove(target)),
          head: to,
          message,
          fastForwards: "only" as const,
          skipsHooks,
          submodulesFrom: part.root,
        },
        answer: undefined,
      }))
    : jobs.run(advanceJob(context), { ...request, lock: project }, async () => {
        await requireUnmoved();
        return { plan: { root: project, ref, from, to, message }, answer: undefined };
      });
  await job.catch(async (error: unknown) => {
    // A planner's error crosses a link, and loses its class there. Git itself refuses a base that has just moved.
    if (!hindrance && !Refusal.is(error, "disconnected")) await requireUnmoved();
    throw hindrance ?? error;
  });
}

/** With several repositories, all are looked at before the first base moves. `advanced` is told of each that has. */
export async function advanceAll(
  context: GitContext,
  moves: readonly { part: Part; candidate: Candidate }[],
  skipsHooks: boolean,
  advanced: (part: Part, commit: string) => void,
): Promise<Outcome> {
  try {
    for (const { part, candidate } of moves.slice(1)) await advanceOne(context, part, candidate, { isTrial: true });
    for (const { part, candidate } of moves) {
      await advanceOne(context, part, candidate, { skipsHooks });
      advanced(part, candidate.to);
    }
    return { is: "done" };
  } catch (error) {
    if (Refusal.is(error, "busy")) return { is: "busy" };
    if (error instanceof Hindrance) return error.outcome;
    throw error;
  }
}
