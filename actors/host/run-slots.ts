/** Lets a limited number of turns run at once. The others start in the order they asked. */
export class RunSlots {
  readonly #limit: () => number;
  #waiting = new Set<{ granted: () => void }>();
  readonly #running = new Set<object>();

  constructor(limit: () => number) {
    this.#limit = limit;
  }

  get taken(): number {
    return this.#running.size + this.#waiting.size;
  }

  /** Returns the function that gives the slot, or the place in line, back. */
  request(granted: () => void, { first = false } = {}): () => void {
    const request = { granted };
    this.#waiting = first ? new Set([request, ...this.#waiting]) : this.#waiting.add(request);
    this.grant();
    return () => {
      this.#waiting.delete(request);
      if (this.#running.delete(request)) this.grant();
    };
  }

  /** Call it when the limit may have risen. */
  grant(): void {
    for (let [request] = this.#waiting; request; [request] = this.#waiting) {
      if (this.#running.size >= this.#limit()) return;
      this.#waiting.delete(request);
      this.#running.add(request);
      request.granted();
    }
  }
}

interface Sitting {
  /** Starts the turn, unless it has started. */
  readonly start: () => void;
  release: () => void;
  /** The calls that wait for other threads. */
  waits: number;
  /** Ends the wait in line of a call that is back. */
  seated?: () => void;
}

/** One thread's hold on a run slot. A turn that only waits for other threads lends it to them. */
export class Seat {
  readonly #slots: RunSlots;
  #turn: Sitting | undefined;

  constructor(slots: RunSlots) {
    this.#slots = slots;
  }

  /** For one turn. Returns the function that ends it. */
  take(granted: () => void): () => void {
    let hasStarted = false;
    const start = (): void => {
      if (hasStarted) return;
      hasStarted = true;
      granted();
    };
    const turn: Sitting = (this.#turn = { start, waits: 0, release: this.#slots.request(start) });
    return () => {
      if (this.#turn === turn) this.#turn = undefined;
      turn.release();
      turn.seated?.();
    };
  }

  /** Settles once the turn has a slot again, ahead of those that have not begun. */
  async lentDuring<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#turn;
    if (!turn) return work();
    turn.waits++;
    turn.release();
    turn.seated?.();
    try {
      return await work();
    } finally {
      if (--turn.waits === 0 && this.#turn === turn) {
        await new Promise<void>((seated) => {
          turn.seated = seated;
          const granted = (): void => {
            // A late call of the turn before may have lent this one's place in line.
            turn.start();
            seated();
          };
          turn.release = this.#slots.request(granted, { first: true });
        });
      }
    }
  }
}
