import type { JobRequest } from "../../../machines/protocol/job.ts";
import { isWithin } from "../../system/folders.ts";

export type Scope = Pick<JobRequest, "checkout" | "otherCheckouts" | "thread" | "lock">;

export interface ThreadPlace {
  readonly id: string;
  readonly cwd: string;
  readonly addedFolders?: readonly string[];
}

const checkoutsOf = ({ checkout, otherCheckouts = [] }: Scope): string[] =>
  checkout === undefined ? otherCheckouts : [checkout, ...otherCheckouts];
const locksOf = (scope: Scope): string[] => [...checkoutsOf(scope), ...(scope.lock === undefined ? [] : [scope.lock])];
const isSameThread = (one: Scope, other: Scope): boolean => one.thread !== undefined && one.thread === other.thread;

/** The checkout of a job in which that thread has one of its folders. */
export function sharedCheckout(scope: Scope, { cwd, addedFolders = [] }: ThreadPlace): string | undefined {
  return checkoutsOf(scope).find((checkout) => [cwd, ...addedFolders].some((folder) => isWithin(folder, checkout)));
}

/** Whether a job and a turn of that thread exclude each other. */
export function covers(scope: Scope, thread: ThreadPlace): boolean {
  return scope.thread === thread.id || sharedCheckout(scope, thread) !== undefined;
}

export function overlap(one: Scope, other: Scope): boolean {
  return locksOf(one).some((name) => locksOf(other).includes(name)) || isSameThread(one, other);
}

/** Whether a new job changes what a suspended one was working on, so that the old plan no longer holds. */
export function replaces(newer: Scope, suspended: Scope): boolean {
  return checkoutsOf(newer).some((path) => checkoutsOf(suspended).includes(path)) || isSameThread(newer, suspended);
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
