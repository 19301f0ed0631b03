// Which of the changed files could make a check pass without the code being right.
import { join, relative, resolve } from "node:path";
import { readSmallFile } from "tau/kit/host";
import * as z from "zod/mini";
import type { Change } from "./snapshots.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|testdata|__tests__|__snapshots__|__mocks__)\//i;
const TEST_FILE = /(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test[_-][^/]+$|\w(Tests?|Spec)\.\w+$|\.snap$/;
const TEST_CONFIG =
  /(^|\/)((vitest|jest|playwright|cypress|karma)\.[\w.]+|\.mocharc[\w.]*|conftest\.py|pytest\.ini|tox\.ini|phpunit\.xml[\w.]*|\.rspec|\.tau\/config\.json)$/;
/** The files that say what a program in the check does. */
const CONFIGURED_BY: readonly [program: RegExp, file: RegExp][] = [
  [/^(npm|pnpm|yarn|bun)$/, /^package\.json$/],
  [/^(make|just|rake|task)$/, /^((gnu)?makefile|\.?justfile|rakefile|taskfile\.ya?ml)$/i],
  [/^(pytest|ruff|mypy)$/, /^(pyproject\.toml|setup\.cfg|\.?ruff\.toml|mypy\.ini)$/],
  [/^tsc$/, /^tsconfig[\w.]*\.json$/],
  [/^(eslint|oxlint)$/, /^\.?(eslint|oxlint)[\w.]+$/],
];

const manifest = z.object({ scripts: z.record(z.string(), z.string()) });

const wordsOf = (command: string): string[] =>
  Array.from(
    command.matchAll(/"([^"]+)"|'([^']+)'|[^\s;&|()<>="']+/g),
    ([word, double, single]) => double ?? single ?? word,
  );

/** The words of the check, and of the scripts in package.json that it names. */
async function expandedWords(check: string, cwd: string): Promise<Set<string>> {
  const words = new Set(wordsOf(check));
  const read = async (): Promise<unknown> =>
    JSON.parse(String(readSmallFile(join(cwd, "package.json")) ?? "{}").trim());
  // The check itself reports a broken file.
  const [found] = await Promise.allSettled([read()]);
  const scripts = new Map(Object.entries(manifest.safeParse("value" in found && found.value).data?.scripts ?? {}));
  for (const word of words) for (const more of wordsOf(scripts.get(word) ?? "")) words.add(more);
  return words;
}

/** Returns the paths, from `cwd`, of the changed files that are tests or that the check consists of. */
export async function testsAmong(changes: readonly Change[], check: string, cwd: string): Promise<string[]> {
  if (changes.length === 0) return [];
  const words = [...(await expandedWords(check, cwd))];
  const named = new Set(words.map((word) => resolve(cwd, word)));
  const configs = CONFIGURED_BY.filter(([program]) => words.some((word) => program.test(word)));
  const isTest = ({ root, path, isNew }: Change): boolean =>
    [TEST_FOLDER, TEST_FILE, TEST_CONFIG].some((pattern) => pattern.test(path)) ||
    // A check can name a file that the agent is meant to create.
    (!isNew && named.has(join(root, path))) ||
    configs.some(([, file]) => file.test(path.slice(path.lastIndexOf("/") + 1)));
  return changes.filter(isTest).map(({ root, path }) => relative(cwd, join(root, path)));
}
