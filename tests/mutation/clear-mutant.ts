import { inject } from "vitest";

// Stryker expects a new worker for each mutant, so the last one and its count would still hold while modules are imported.
const stryker = (globalThis as any).__stryker__;
stryker.hitCount = undefined;
if (inject("mutantActivation" as never) !== "static") stryker.activeMutant = undefined;
