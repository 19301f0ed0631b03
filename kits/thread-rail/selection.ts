import { Store } from "tau/kit/view";

/** The ids of the selected threads. */
export class Selection extends Store<ReadonlySet<string>> {
  readonly #listed: () => readonly string[];
  /** Where a range starts, and what was selected apart from that range. */
  #anchor: { id: string; others: ReadonlySet<string> } | undefined;

  /** `listed` gives the threads in the list, in their order. */
  constructor(listed: () => readonly string[]) {
    super(new Set());
    this.#listed = listed;
  }

  toggle(id: string): void {
    this.set(this.current.symmetricDifference(new Set([id])));
    this.#anchor = { id, others: this.current };
    this.dropUnlisted();
  }

  /** Selects a range, in place of the previous one. It starts at the thread last toggled, or else at `from`. */
  extend(to: string, from: string): void {
    const listed = this.#listed();
    if (!listed.includes(to)) return;
    if (this.current.size === 0 || !this.#anchor || !listed.includes(this.#anchor.id))
      this.#anchor = { id: listed.includes(from) ? from : to, others: this.current };
    const ends = [listed.indexOf(this.#anchor.id), listed.indexOf(to)];
    this.set(new Set([...this.#anchor.others, ...listed.slice(Math.min(...ends), Math.max(...ends) + 1)]));
    this.dropUnlisted();
  }

  selectAll(): void {
    this.set(new Set(this.#listed()));
  }

  clear(): void {
    this.#anchor = undefined;
    if (this.current.size > 0) this.set(new Set());
  }

  /** No action may reach a thread that the list no longer shows. */
  dropUnlisted(): void {
    if (this.current.size === 0) return;
    const kept = this.current.intersection(new Set(this.#listed()));
    if (kept.size < this.current.size) this.set(kept);
  }
}
