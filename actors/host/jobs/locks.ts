import type { JobRequest } from "../../../machines/protocol/job.ts";
import { isWithin } from "../../system/folders.ts";

export type Scope = Pick<JobRequest, "checkout" | "thread" | "lock">;

export interface ThreadPlace {
  readonly id: string;
  readonly cwd: string;
}

/** Whether a job and a turn of that thread exclude each other. */
export function covers({ checkout, thread }: Scope, { id, cwd }: ThreadPlace): boolean {
  return thread === id || (checkout !== undefined && isWithin(cwd, checkout));
}

export function overlap(one: Scope, other: Scope): boolean {
  const names = [other.checkout, other.lock];
  const sharesName = [one.checkout, one.lock].some((name) => name !== undefined && names.includes(name));
  return sharesName || (one.thread !== undefined && one.thread === other.thread);
}

/** Whether a new job changes what a suspended one was working on, so that the old plan no longer holds. */
export function replaces(newer: Scope, suspended: Scope): boolean {
  return (["checkout", "thread"] as const).some((key) => newer[key] !== undefined && newer[key] === suspended[key]);
}

interface LockRequest {
  readonly scope: Scope;
  readonly isReady: () => boolean;
  readonly granted: () => void;
  held: boolean;
}

/** Lets jobs that overlap run one at a time, in the order that they asked. */
export class JobLocks {
  readonly #requests = new Set<LockRequest>();

  /** Those that hold their locks. */
  get held(): Scope[] {
    return [...this.#requests].filter(({ held }) => held).map(({ scope }) => scope);
  }

  /** Those that hold their locks or wait for them. */
  get wanted(): Scope[] {
    return [...this.#requests].map(({ scope }) => scope);
  }

  /** Returns the function that gives the locks, or the place in line, back. */
  request(scope: Scope, isReady: () => boolean, granted: () => void): () => void {
    const request = { scope, isReady, granted, held: false };
    this.#requests.add(request);
    this.grant();
    return () => {
      this.#requests.delete(request);
      this.grant();
    };
  }

  /** Call it when a job may have become ready. */
  grant(): void {
    const earlier: Scope[] = [];
    for (const request of this.#requests) {
      if (!request.held && !earlier.some((scope) => overlap(scope, request.scope)) && request.isReady()) {
        request.held = true;
        request.granted();
      }
      earlier.push(request.scope);
    }
  }
}
