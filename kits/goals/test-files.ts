// Which of the changed files could make a check pass without the code being right.
import { join, relative, resolve } from "node:path";
import { readSmallFile } from "tau/kit/host";
import * as z from "zod/mini";
import type { Change } from "./snapshots.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|testdata|__tests__|__snapshots__|__mocks__)\//i;
const TEST_FILE = /(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test[_-][^/]+$|\w(Tests?|Spec)\.\w+$|\.snap$/;
const TEST_CONFIG =
  /(^|\/)((vitest|jest|playwright|cypress|karma)\.[\w.]+|\.mocharc[\w.]*|conftest\.py|pytest\.ini|tox\.ini|phpunit\.xml[\w.]*|\.rspec|\.tau\/config\.json)$/;
const SHELL_SCRIPT = /\.(ba|z)?sh$/;
/** The files that say what a program in the check does. */
const CONFIGURED_BY: readonly [program: RegExp, file: RegExp][] = [
  [/^(npm|pnpm|yarn|bun)$/, /^(package\.json|\.npmrc|bunfig\.toml)$/],
  [/^(jest|mocha|ava)$/, /^package\.json$/],
  [/^vitest$/, /^vite\.config\.\w+$/],
  [/^(cargo|mvnw?|gradlew?)$/, /^(Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/],
  [/^(make|just|rake|task)$/, /^((gnu)?makefile|\.?justfile|rakefile|taskfile\.ya?ml|.+\.mk)$/i],
  [/^(pytest|ruff|mypy)$/, /^(pyproject\.toml|setup\.cfg|\.?ruff\.toml|mypy\.ini)$/],
  [/^tsc$/, /^tsconfig[\w.]*\.json$/],
  [/^(eslint|oxlint)$/, /^\.?(eslint|oxlint)[\w.]+$/],
];

const manifest = z.object({ scripts: z.record(z.string(), z.string()) });

const wordsOf = (command: string): string[] =>
  Array.from(
    command.matchAll(/"([^"]+)"|'([^']+)'|[^\s;&|()<>="'@][^\s;&|()<>="']*/g),
    ([word, double, single]) => double ?? single ?? word,
  );

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const configsOf = (word: string): RegExp[] =>
  CONFIGURED_BY.flatMap(([program, file]) => (program.test(nameOf(word)) ? file : []));

/** The check itself reports a file that is broken or cannot be read. */
async function parsed<Value>(path: string, parse: (text: string) => Value): Promise<Value | undefined> {
  const [found] = await Promise.allSettled([Promise.try(() => parse(String(readSmallFile(path) ?? "").trim()))]);
  return found.status === "fulfilled" ? found.value : undefined;
}

/** The words of the check and of the scripts in package.json that it runs, and what its shell scripts and Makefile run. */
async function expandedWords(check: string, cwd: string): Promise<string[]> {
  const words = new Set(wordsOf(check));
  const found = await parsed(join(cwd, "package.json"), (text) => manifest.parse(JSON.parse(text)).scripts);
  const scripts = new Map(Object.entries(found ?? {}));
  // A shell script or a Makefile also names the code that is being checked, so its other words are left out.
  const isRun = (word: string): boolean => SHELL_SCRIPT.test(word) || scripts.has(word) || configsOf(word).length > 0;
  for (const word of words) {
    const file = word === "make" ? "Makefile" : SHELL_SCRIPT.test(word) ? word : undefined;
    const inFile = file === undefined ? [] : ((await parsed(resolve(cwd, file), wordsOf)) ?? []);
    const inScripts = [`pre${word}`, word, `post${word}`].flatMap((name) => wordsOf(scripts.get(name) ?? ""));
    for (const more of [...inScripts, ...inFile.filter(isRun)]) words.add(more);
  }
  return [...words];
}

/** Returns the paths, from `cwd`, of the changed files that are tests or that the check consists of. */
export async function testsAmong(changes: readonly Change[], check: string, cwd: string): Promise<string[]> {
  if (changes.length === 0) return [];
  const words = await expandedWords(check, cwd);
  const named = new Set(words.map((word) => resolve(cwd, word)));
  // The check may change its folder before it runs a script.
  const scripts = new Set(words.filter((word) => SHELL_SCRIPT.test(word)).map(nameOf));
  const configs = words.flatMap(configsOf);
  const isTest = ({ root, path, isNew }: Change): boolean =>
    [TEST_FOLDER, TEST_FILE, TEST_CONFIG].some((pattern) => pattern.test(path)) ||
    // A check can name a file that the agent is meant to create.
    (!isNew && (named.has(join(root, path)) || scripts.has(nameOf(path)))) ||
    configs.some((file) => file.test(nameOf(path)));
  return changes.filter(isTest).map(({ root, path }) => relative(cwd, join(root, path)));
}
