/** The clock is a parameter so that the simulation can replace it. XState calls the timer methods. */
export interface Clock {
  now(): number;
  setTimeout(run: () => void, ms: number): unknown;
  clearTimeout(timer: unknown): void;
}
