import type { Contribution, Profile, Slot } from "./slot.ts";

/** The kits that are on, and their combined contributions. */
export class Registry {
  readonly #kits = new Map<string, readonly Contribution[]>();
  readonly #combined = new Map<object, unknown>();
  readonly #listeners = new Set<() => void>();

  #profile: Profile = "web";

  /** Leaves out the contributions that this kind of client cannot draw. */
  drawFor(profile: Profile): void {
    if (profile === this.#profile) return;
    this.#profile = profile;
    this.#changed([...this.#kits.values()].flat().filter(({ profiles }) => profiles));
  }

  contributionsOf(id: string): readonly Contribution[] | undefined {
    return this.#kits.get(id);
  }

  /** Returns the function that takes the kit out again, with all it added. */
  add(id: string, contributions: readonly Contribution[]): () => void {
    if (this.#kits.has(id)) throw new Error(`A kit with the id ${id} is already loaded.`);
    this.#kits.set(id, contributions);
    this.#changed(contributions);
    return () => {
      this.#kits.delete(id);
      this.#changed(contributions);
    };
  }

  /** The same value comes back until a kit that contributes to this slot comes or goes. */
  read<Input, Output>(slot: Slot<Input, Output>): Output {
    if (!this.#combined.has(slot)) {
      const offered = [...this.#kits.values()]
        .flat()
        .filter(
          (contribution) => contribution.slot === slot && contribution.profiles?.includes(this.#profile) !== false,
        );
      this.#combined.set(slot, slot.combine(offered.map((contribution) => contribution.value as Input)));
    }
    return this.#combined.get(slot) as Output;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  #changed(contributions: readonly Contribution[]): void {
    for (const { slot } of contributions) this.#combined.delete(slot);
    for (const listener of this.#listeners) listener();
  }
}
