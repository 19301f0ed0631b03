interface Place {
  readonly projects: readonly string[];
  readonly turnCame: () => void;
  isCalled: boolean;
}

/** Gives one landing at a time its turn in each repository, in the order in which they joined. */
export class Line {
  readonly #places = new Set<Place>();

  /** Returns the function that gives the place up. */
  join(projects: readonly string[], turnCame: () => void): () => void {
    const place = { projects, turnCame, isCalled: false };
    this.#places.add(place);
    this.#call();
    return () => {
      this.#places.delete(place);
      this.#call();
    };
  }

  #call(): void {
    const taken = new Set<string>();
    for (const place of this.#places) {
      if (!place.isCalled && !place.projects.some((project) => taken.has(project))) {
        place.isCalled = true;
        place.turnCame();
      }
      for (const project of place.projects) taken.add(project);
    }
  }
}
