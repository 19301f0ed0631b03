/** Time, as a parameter: the simulation brings its own. The timer methods are the ones XState calls. */
export interface Clock {
  now(): number;
  setTimeout(run: () => void, ms: number): unknown;
  clearTimeout(timer: unknown): void;
}
