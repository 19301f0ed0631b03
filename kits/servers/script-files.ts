// Reads the scripts that a folder's own files define. Nothing in them is run.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { JsonFile, readSmallFile } from "tau/kit/host";
import * as z from "zod/mini";
import { rootOf } from "./port-blocks.ts";

export interface FoundScript {
  readonly name: string;
  readonly command: string;
  readonly body?: string;
  /** Without it, the name and the body decide. */
  readonly isServer?: boolean;
  /** What to append to the command for a program that ignores `PORT`. `%d` stands for the port. */
  readonly portArguments?: string;
  /** It has no port of its own to fall back on. */
  readonly needsPort?: boolean;
}

type Reader = (path: string) => FoundScript[] | Promise<FoundScript[]>;

/** A name becomes part of a command, so only one that needs no quotes in any shell is offered. */
const SAFE_NAME = /^\w[\w:.@/+-]*$/;
const LIFECYCLE = /^((pre|post)?(install|uninstall|pack|publish|version)|prepare|prepublishOnly)$/;
const LOCK_FILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
/** The last command of a script, if it is a development server that takes `--port`. */
const TAKES_PORT =
  /(?:^|&&)\s*(?:cross-env )?(?:\w+=\S* )*(vite(?: dev| serve| preview)?|astro (?:dev|preview)|ng serve|react-router dev|webpack serve|webpack-dev-server|storybook dev|wrangler dev)(?: -[^&|;<>]*)?$/;

const textOf = (path: string): string => new TextDecoder().decode(readSmallFile(path));
const entriesOf = (value: unknown): [string, unknown][] =>
  Object.entries(z.record(z.string(), z.unknown()).safeParse(value).data ?? {}).filter(([name]) =>
    SAFE_NAME.test(name),
  );
const runBy = (runner: string, name: string, body?: unknown): FoundScript => ({
  name,
  command: `${runner} ${name}`,
  body: typeof body === "string" ? body : undefined,
});

/** A package in a monorepo uses the package manager of the folders above it. */
function packageManagerOf(folder: string, root = rootOf(folder)): string {
  const { packageManager } = JsonFile.read(join(folder, "package.json"), "jsonc");
  const named = typeof packageManager === "string" ? /^(npm|pnpm|yarn|bun)@/.exec(packageManager)?.[1] : undefined;
  const locked = Object.entries(LOCK_FILES).find(([file]) => existsSync(join(folder, file)))?.[1];
  const isLast = folder === root || existsSync(join(folder, "package-lock.json"));
  return named ?? locked ?? (isLast ? "npm" : packageManagerOf(dirname(folder), root));
}

function withPortArguments(script: FoundScript, separator = ""): FoundScript {
  const [last = "", program] = TAKES_PORT.exec(script.body?.trim() ?? "") ?? [];
  if (!program) return script;
  const flags = `${separator} --port %d${program.startsWith("vite") ? " --strictPort" : ""}`;
  return { ...script, isServer: true, portArguments: / (--port|-p)\b/.test(last) ? undefined : flags };
}

const readPackage: Reader = (path) => {
  const scripts = new Map(entriesOf(JsonFile.read(path, "jsonc").scripts));
  const manager = packageManagerOf(dirname(path));
  const isHook = (name: string): boolean =>
    LIFECYCLE.test(name) || scripts.has(/^(?:pre|post)(.+)/.exec(name)?.[1] ?? "");
  return [...scripts]
    .filter(([name, body]) => typeof body === "string" && !isHook(name))
    .map(([name, body]) => withPortArguments(runBy(`${manager} run`, name, body), manager === "npm" ? " --" : ""));
};

const readDeno: Reader = (path) =>
  entriesOf(JsonFile.read(path, "jsonc").tasks).map(([name, body]) =>
    withPortArguments(runBy("deno task", name, body)),
  );

const readComposer: Reader = (path) =>
  entriesOf(JsonFile.read(path, "jsonc").scripts)
    .filter(([name]) => !/^(pre|post)-/.test(name))
    .map(([name, body]) => runBy("composer run", name, body));

const readProcfile: Reader = (path) =>
  [...textOf(path).matchAll(/^(\w[\w-]*):[ \t]*(\S.*)$/gm)]
    .filter(([, name]) => name !== "release")
    .map(([, name = "", command = ""]) => ({ name, command: command.trim(), isServer: true, needsPort: true }));

const targetsOf =
  (runner: string, pattern: RegExp): Reader =>
  (path) =>
    [...new Set([...textOf(path).matchAll(pattern)].map(([, name = ""]) => name))].map((name) => runBy(runner, name));

const readTaskfile: Reader = async (path) => {
  const file = z.object({ tasks: z.unknown() }).safeParse((await import("yaml")).parse(textOf(path))).data;
  return entriesOf(file?.tasks)
    .filter(([, task]) => !z.object({ internal: z.literal(true) }).safeParse(task).success)
    .map(([name, body]) => runBy("task", name, body));
};

const PYTHON = process.platform === "win32" ? "python" : "python3";

/** Of the files in one row, the first that exists is read. */
export const SCRIPT_FILES: readonly (readonly [readonly string[], Reader])[] = [
  [["package.json"], readPackage],
  [["deno.json", "deno.jsonc"], readDeno],
  [["composer.json"], readComposer],
  [["Procfile.dev", "Procfile"], readProcfile],
  // A recipe that needs an argument cannot be run with one click.
  [
    ["justfile", "Justfile", ".justfile"],
    targetsOf("just", /^@?([a-z][\w-]*)(?: +(?:\*\w+|\w+=(?:"[^"\n]*"|'[^'\n]*')))* *:(?!=)/gim),
  ],
  [["Taskfile.yml", "Taskfile.yaml"], readTaskfile],
  [["GNUmakefile", "Makefile", "makefile"], targetsOf("make", /^([a-z][\w-]*) *:(?!:*=)/gim)],
  [["manage.py"], () => [{ ...runBy(`${PYTHON} manage.py`, "runserver"), portArguments: " %d" }]],
  [["bin/rails"], () => [runBy("bin/rails", "server"), runBy("bin/rails", "test")]],
  [["Cargo.toml"], () => ["run", "test", "build"].map((name) => runBy("cargo", name))],
];
