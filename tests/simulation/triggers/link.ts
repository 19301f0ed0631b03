import type { Address, Peer, Watch, Watched } from "../../../machines/protocol/actor.ts";
import { type Refusal, refusalOf } from "../../../machines/protocol/refusal.ts";

export interface Destination {
  handle(path: string, type: string, payload: any, id: string): unknown;
  /** Calls `listener` with the actor's state now and after each change. Returns the function that ends that. */
  listen(path: string, listener: (state: unknown) => void): () => void;
}

/** A link inside the host. It keeps its order, and each request, reply and change is a step of the simulation. */
export class Link implements Peer {
  readonly steps: (() => void)[] = [];
  readonly #to: Destination;

  constructor(to: Destination) {
    this.#to = to;
  }

  /** Runs `work` at the other end. */
  call<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) =>
      this.steps.push(
        () =>
          void Promise.try(work).then(
            (value) => this.steps.push(() => resolve(value)),
            (error) => this.steps.push(() => reject(refusalOf(error))),
          ),
      ),
    );
  }

  send(): never {
    throw new Error("No simulated kit sends without asking.");
  }

  ask({ path }: Address, type: string, payload: unknown, id: string = crypto.randomUUID()): Promise<any> {
    return this.call(() => this.#to.handle(path, type, payload, id));
  }

  watch({ path }: Address): Watch<any, any> {
    const listeners = new Set<() => void>();
    let [current, isClosed]: [Watched<unknown>, boolean] = [{ status: "loading" }, false];
    let stop: (() => void) | undefined;
    const show = (next: Watched<unknown>): unknown =>
      this.steps.push(() => {
        current = next;
        if (!isClosed) for (const listener of listeners) listener();
      });
    this.steps.push(() => {
      try {
        if (!isClosed) stop = this.#to.listen(path, (state) => show({ status: "ready", state }));
      } catch (error) {
        show({ status: "refused", refusal: error as Refusal });
      }
    });
    return {
      get current() {
        return current;
      },
      subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
      close: () => ((isClosed = true), stop?.()),
      foldLocally() {},
      retry() {},
    };
  }
}
