// npm run mutate -- effects [area…]
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRoot } from "../../.config/paths.ts";
import { installInto } from "../support/install.ts";
import { AREAS } from "./areas.ts";
import { complaintsAbout, type Report, scoreOf } from "./score.ts";
import { SURVIVORS } from "./survivors.ts";

const FOLDER = inRoot(".cache/stryker");
const installed = (path: string): string => join(FOLDER, "node_modules/@stryker-mutator", path);

/** Stryker works on a copy of the project, and keeps its results so that the next run repeats only what has changed. */
function runStryker(name: string): Report {
  const { code, tests } = AREAS[name]!;
  const [config, report] = [join(FOLDER, `${name}.config.json`), join(FOLDER, `${name}.json`)];
  const options = {
    mutate: code,
    testRunner: "vitest",
    plugins: [installed("vitest-runner/dist/src/index.js")],
    vitest: { configFile: "tests/mutation/vitest.config.ts", related: false },
    ignorePatterns: ["/.cache", "/dist", "/docs", "/ui"],
    tempDirName: join(FOLDER, `sandbox-${name}`),
    cleanTempDir: "always",
    disableTypeChecks: false,
    concurrency: 1,
    // A time-out counts as caught, so a busy machine must not cause one.
    timeoutMS: 15_000,
    incremental: true,
    incrementalFile: report,
    reporters: ["progress"],
    warnings: { slow: false },
  };
  writeFileSync(config, JSON.stringify(options));
  execFileSync(process.execPath, [installed("core/bin/stryker.js"), "run", config], {
    cwd: inRoot("."),
    env: { ...process.env, TAU_MUTATION_TESTS: JSON.stringify(tests), NODE_COMPILE_CACHE: join(FOLDER, "compiled") },
    stdio: "inherit",
  });
  return JSON.parse(readFileSync(report, "utf8"));
}

const names = process.argv.length > 3 ? [...new Set(process.argv.slice(3))] : Object.keys(AREAS);
const unknown = names.filter((name) => !Object.hasOwn(AREAS, name));
if (unknown.length > 0) {
  console.error(`There is no area named ${unknown.join(" or ")}. The areas are: ${Object.keys(AREAS).join(", ")}.`);
  process.exit(2);
}

// Without this flag, npm would add a second Vitest beside the project's own.
installInto(FOLDER, inRoot("tests/mutation/stryker/package.json"), "--legacy-peer-deps");
for (const [name, score] of names.map((area) => [area, scoreOf(runStryker(area))] as const)) {
  const counts = `${score.caught} of ${score.caught + score.survivors.length}`;
  console.log(`${name.padEnd(10)}${score.percent.toFixed(1).padStart(6)}%  ${counts}; ${score.broken} not counted`);
  for (const complaint of complaintsAbout(score, SURVIVORS[name] ?? {})) {
    console.error(complaint);
    process.exitCode = 1;
  }
}
