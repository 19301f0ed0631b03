// A job is work of several steps that survives a crash. The host runs it; core or a kit supplies the steps.
import * as z from "zod/mini";

export const jobRequest = z.object({
  /** The id of the command that asks for it. A repeat gets the first answer. */
  id: z.string(),
  /** Completes the sentence "Tau was …", as in "rewinding this thread". */
  doing: z.string(),
  /** The folder that it writes in. The job is refused while a thread works there, and prompts there wait for it. */
  checkout: z.optional(z.string()),
  /** More folders that it writes in. Each is locked as `checkout` is. */
  otherCheckouts: z.optional(z.array(z.string())),
  /** The thread that it changes. The job is refused while that thread works, and its prompts wait for the job. */
  thread: z.optional(z.string()),
  /** Jobs with the same lock run one at a time, whether or not a thread works. A checkout's path is a lock too. */
  lock: z.optional(z.string()),
  /** After a crash, the outcome is noted in `thread`, or else in the latest thread of this folder or of `checkout`. */
  reportIn: z.optional(z.string()),
});
/** A job's id, its description for the user, and what it locks. */
export type JobRequest = z.infer<typeof jobRequest>;

/** What a step is told besides the plan. */
export interface StepContext {
  /** It may have run before, in part or in full, in a host that has since ended. */
  readonly resumed: boolean;
  readonly startedAt: number;
}

/**
 * One step of a job. Both functions must be safe to repeat, and `undo` must cope with a `run` that did nothing or
 * stopped halfway.
 */
export interface JobStep<Plan> {
  run(plan: Plan, context: StepContext): void | Promise<void>;
  /** Once a step without an undo has begun, the job can only go forward. */
  undo?(plan: Plan, context: StepContext): void | Promise<void>;
}

/** A kind of job: its name, the schema of its plan and its steps. */
export interface JobKind<Plan = unknown> {
  readonly name: string;
  /** All that the steps and their undos need. It is stored as JSON before the first step. */
  readonly plan: z.ZodMiniType<Plan>;
  readonly steps: readonly JobStep<Plan>[];
}

/** Runs once the job has its locks. It changes nothing of the user's, and refuses by throwing. */
export type Planner<Plan, Answer> = () => Promise<{ plan: Plan; answer: Answer }>;

/** A planner's result as JSON text. */
export const encodedPlan = z.object({ plan: z.string(), answer: z.optional(z.string()) });
export type EncodedPlan = z.infer<typeof encodedPlan>;

export const jobShape = z.object({ kind: z.string(), undoable: z.array(z.boolean()) });
export type JobShape = z.infer<typeof jobShape>;

export const stepCall = z.object({
  kind: z.string(),
  step: z.int(),
  undo: z.boolean(),
  plan: z.string(),
  resumed: z.boolean(),
  startedAt: z.number(),
});
export type StepCall = z.infer<typeof stepCall>;

export function shapeOf({ name, steps }: Pick<JobKind, "name"> & { steps: readonly object[] }): JobShape {
  return { kind: name, undoable: steps.map((step) => "undo" in step) };
}

export async function encodePlan(planner: Planner<unknown, unknown>): Promise<EncodedPlan> {
  const { plan, answer } = await planner();
  return { plan: JSON.stringify(plan), answer: JSON.stringify(answer) };
}

export function decodeAnswer<Answer>(answer: string | undefined): Answer {
  return (answer === undefined ? undefined : JSON.parse(answer)) as Answer;
}

export async function runStep(kinds: readonly JobKind[], call: StepCall): Promise<void> {
  const kind = kinds.find(({ name }) => name === call.kind);
  const step = kind?.steps[call.step];
  if (!kind || !step) throw new Error(`The job "${call.kind}" has no step ${call.step + 1} in this version.`);
  await step[call.undo ? "undo" : "run"]?.(kind.plan.parse(JSON.parse(call.plan)), call);
}
