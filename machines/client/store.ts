export interface Readable<Value> {
  readonly current: Value;
  subscribe(listener: () => void): () => void;
}

/** A value that views can subscribe to. State that has a lifecycle belongs in a machine instead. */
export class Store<Value> implements Readable<Value> {
  current: Value;
  readonly #listeners = new Set<() => void>();

  constructor(initial: Value) {
    this.current = initial;
  }

  get followed(): boolean {
    return this.#listeners.size > 0;
  }

  set(value: Value): void {
    if (value === this.current) return;
    this.current = value;
    for (const listener of this.#listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
