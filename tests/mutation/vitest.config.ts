// What Stryker runs for each mutant.
import { defineConfig } from "vitest/config";
import { alias, inRoot } from "../../.config/paths.ts";
import { warmPool } from "./warm-pool.ts";

export default defineConfig({
  root: inRoot("."),
  cacheDir: inRoot(".cache/vitest"),
  resolve: { alias },
  // Stryker overrides the `pool` option, so the pool is set afterwards.
  plugins: [
    {
      name: "warm-pool",
      configureVitest: ({ project }) => void Object.assign(project.config, { pool: "warm", poolRunner: warmPool }),
    },
  ],
  test: {
    include: JSON.parse(process.env.TAU_MUTATION_TESTS ?? "[]"),
    setupFiles: ["tests/mutation/clear-mutant.ts"],
    isolate: false,
    cache: false,
    reporters: [{}],
    testTimeout: 2000,
  },
});
