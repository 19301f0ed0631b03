import type { Reasons } from "./score.ts";

/** For each area, the mutants that no test catches. They count against the figure of `npm run mutate -- effects`. */
export const SURVIVORS: Readonly<Record<string, Reasons>> = {};
