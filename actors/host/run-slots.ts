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

  get full(): boolean {
    return this.taken >= this.#limit();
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
