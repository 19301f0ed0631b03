import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { alias, inRoot } from "./paths.ts";

/** Vitest starts with the largest files, but these take longest. Started last, they would leave a core idle. */
const SLOW_FILES =
  /fresh-clone|package\.test|system\/agents\/|runtimes\.test|setups\/mcp|simulation\/|crashes\.test|browsers\.test/;

class SlowFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(SLOW_FILES.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

const built = {
  // These tests keep their state in other processes, so a worker need not load Playwright again for each file.
  isolate: false,
  globalSetup: inRoot("tests/support/build-first.ts"),
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: Number(process.env.TAU_TEST_PATIENCE_MS ?? 30_000), interval: 40 } },
};

export default defineConfig({
  root: inRoot("."),
  cacheDir: inRoot(".cache/vitest"),
  resolve: { alias },
  test: {
    // Journeys spend part of their time waiting, so a third worker keeps two cores busy.
    maxWorkers: 3,
    sequence: { sequencer: SlowFilesFirst },
    projects: [
      {
        extends: true,
        test: {
          name: "quick",
          include: ["tests/{models,units,contracts,simulation}/**/*.test.ts"],
          testTimeout: 240_000,
        },
      },
      { extends: true, test: { name: "built", include: ["tests/{journeys,kits}/**/*.test.ts"], ...built } },
      { extends: true, test: { name: "window", include: ["tests/smoke/*.test.ts"], ...built } },
      {
        extends: true,
        test: {
          name: "system",
          include: ["tests/system/**/*.test.ts"],
          ...built,
          globalSetup: [
            built.globalSetup,
            inRoot("tests/support/agents-first.ts"),
            inRoot("tests/support/forge-tools.ts"),
            inRoot("tests/support/programs.ts"),
          ],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
