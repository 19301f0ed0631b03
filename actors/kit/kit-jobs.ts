import type { Peer } from "../../machines/protocol/actor.ts";
import {
  decodeAnswer,
  type EncodedPlan,
  encodePlan,
  type JobKind,
  type JobRequest,
  type JobShape,
  type Planner,
  shapeOf,
} from "../../machines/protocol/job.ts";
import { services } from "../../machines/protocol/kit-services.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";

/** How a host part changes the user's files safely. Needs `files`. */
export interface KitJobs {
  /** Runs a job of a kind that the part has given to `jobKinds`, and resolves with its planner's answer. */
  run<Plan, Answer>(kind: JobKind<Plan>, request: JobRequest, planner: Planner<Plan, Answer>): Promise<Answer>;
  /** Runs `work` while no job has that lock or checkout. It is not stored, and it does not keep a turn waiting. */
  withLock<Result>(lock: string, work: () => Promise<Result>): Promise<Result>;
}

/** A part's side of its jobs. A planner stays here until the host has the job's locks and asks for its plan. */
export class JobRunner implements KitJobs {
  readonly #peer: Peer;
  readonly #planners = new Map<string, Planner<unknown, unknown>>();

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  async run<Plan, Answer>(kind: JobKind<Plan>, request: JobRequest, planner: Planner<Plan, Answer>): Promise<Answer> {
    return decodeAnswer(await this.#ask({ ...request, ...shapeOf(kind) }, planner));
  }

  async withLock<Result>(lock: string, work: () => Promise<Result>): Promise<Result> {
    // Kept here, so that neither a result nor an error has to cross the link.
    const outcome = Promise.withResolvers<Result>();
    const order = { id: crypto.randomUUID(), lock, doing: `working in ${lock}`, kind: "lock", undoable: [] };
    const unlocked = this.#ask(order, async () => {
      outcome.resolve(Promise.try(work));
      await Promise.allSettled([outcome.promise]);
      return { plan: null, answer: undefined };
    });
    await unlocked;
    return outcome.promise;
  }

  plan(id: string): Promise<EncodedPlan> {
    const planner = this.#planners.get(id);
    if (!planner) throw new Refusal("not-found", "The kit has restarted since it asked for this job. Try again.");
    return encodePlan(planner);
  }

  #ask(order: JobRequest & JobShape, planner: Planner<unknown, unknown>): Promise<string | undefined> {
    this.#planners.set(order.id, planner);
    return this.#peer.ask(services, "run-job", order).finally(() => {
      // A repeat of the id that is still on its way has put its own planner there.
      if (this.#planners.get(order.id) === planner) this.#planners.delete(order.id);
    });
  }
}
