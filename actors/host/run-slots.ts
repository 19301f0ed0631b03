/** Lets a limited number of turns run at once. The others start in the order in which they asked. */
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

interface PermitHolder {
  /** Starts the turn, unless it has started. */
  readonly start: () => void;
  release: () => void;
  /** The calls that wait for other threads. */
  waits: number;
  /** Resolves the wait of a tool call that has returned and needs the permit again. */
  regained?: () => void;
}

/** A thread's permit to run. A turn that only waits for other threads releases it meanwhile, so that they can run. */
export class RunPermit {
  readonly #slots: RunSlots;
  #turn: PermitHolder | undefined;

  constructor(slots: RunSlots) {
    this.#slots = slots;
  }

  /** Takes the permit for one turn. Returns the function that gives it back. */
  take(granted: () => void): () => void {
    let hasStarted = false;
    const start = (): void => {
      if (hasStarted) return;
      hasStarted = true;
      granted();
    };
    const turn: PermitHolder = (this.#turn = { start, waits: 0, release: this.#slots.request(start) });
    return () => {
      if (this.#turn === turn) this.#turn = undefined;
      turn.release();
      turn.regained?.();
    };
  }

  /** Settles once the turn has a slot again, ahead of those that have not begun. */
  async releaseWhile<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#turn;
    if (!turn) return work();
    turn.waits++;
    turn.release();
    turn.regained?.();
    try {
      return await work();
    } finally {
      if (--turn.waits === 0 && this.#turn === turn) {
        await new Promise<void>((regained) => {
          turn.regained = regained;
          const granted = (): void => {
            // A tool call from the previous turn may have released this permit already.
            turn.start();
            regained();
          };
          turn.release = this.#slots.request(granted, { first: true });
        });
      }
    }
  }
}
