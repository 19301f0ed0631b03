import { inject } from "vitest";

// Stryker expects a new worker for each mutant, so it leaves the last one switched on while modules are imported.
if (inject("mutantActivation" as never) !== "static") (globalThis as any).__stryker__.activeMutant = undefined;
