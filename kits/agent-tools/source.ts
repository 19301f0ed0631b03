// Detects how a program was installed, from the real path of its file.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { services } from "tau/kit/host";
import type * as z from "zod/mini";

export type AgentProgram = z.infer<typeof services.protocol.messages.programs.reply>[number]["program"];

export type Source =
  | { readonly kind: "formula" | "cask" | "npm"; readonly name: string; readonly prefix: string }
  | { readonly kind: "pnpm" | "bun"; readonly name: string; readonly folder: string; readonly bin: string }
  | { readonly kind: "installer"; readonly executable: string; readonly args: readonly string[] };

type Releases = NonNullable<AgentProgram["releases"]>;

const MAX_SHIM_BYTES = 32_000;

/** Accepts only names that no package manager would mistake for an option, a path or an address. */
export function isPackageName(name: string | undefined): name is string {
  return name !== undefined && /^(@\w[\w.-]*\/)?\w[\w.+-]*(@\w[\w.]*)?$/.test(name);
}

export function realPathOf(path: string): string | undefined {
  return existsSync(path) ? realpathSync(path) : undefined;
}

function fromHomebrew(real: string, releases: Releases): Source | undefined {
  const [, prefix = "", shelf, name] = /^(.*)\/(Cellar|Caskroom)\/([^/]+)\//.exec(real) ?? [];
  const kind = shelf === "Cellar" ? "formula" : "cask";
  const isNamed = isPackageName(name) && name === releases[kind];
  return isNamed && existsSync(join(prefix, "bin/brew")) ? { kind, name, prefix } : undefined;
}

/** A project can have a `lib/node_modules` too, but no link to the program in a `bin` beside it. */
function fromNpm(executable: string, real: string, name: string, command = ""): Source | undefined {
  const at = real.indexOf(`/lib/node_modules/${name}/`);
  if (at < 0) return undefined;
  const prefix = real.slice(0, at);
  // Homebrew's formulae and mise lay their own copies out as npm does. Homebrew's Node is a prefix like any other.
  if (/\/Cellar\/(?!node[@/])|\/Caskroom\/|\/installs\/npm-|\/node_modules\//.test(prefix)) return undefined;
  const isLinked = [basename(executable), command].some((link) => realPathOf(join(prefix, "bin", link)) === real);
  return isLinked && !existsSync(join(prefix, "lib/package.json")) ? { kind: "npm", name, prefix } : undefined;
}

/** pnpm puts a shell script on the PATH, which names its target from its own folder. */
function fromPnpm(real: string, name: string): Source | undefined {
  if (statSync(real).size > MAX_SHIM_BYTES) return undefined;
  const bin = dirname(real);
  for (const [, path = ""] of readFileSync(real, "utf8").matchAll(/"\$basedir\w*(?:\/|"\/')([^"']+)/g)) {
    const target = resolve(bin, path);
    const [, folder] = /^(.*\/global)\/v?\d+\//.exec(target) ?? [];
    if (folder && target.includes(`/node_modules/${name}/`) && basename(bin) !== ".bin")
      return { kind: "pnpm", name, folder, bin };
  }
  return undefined;
}

function fromBun(real: string, name: string): Source | undefined {
  const at = real.indexOf(`/install/global/node_modules/${name}/`);
  const root = real.slice(0, at);
  return at < 0 ? undefined : { kind: "bun", name, folder: join(root, "install/global"), bin: join(root, "bin") };
}

function fromInstaller(executable: string, real: string, { installer }: Releases, home: string): Source | undefined {
  const folder = installer && realPathOf(installer.folder.replace(/^~(?=\/)/, () => home));
  return folder && real.startsWith(`${folder}/`) ? { kind: "installer", executable, args: installer.args } : undefined;
}

export function sourceOf(
  executable: string,
  { releases, command }: Pick<AgentProgram, "releases" | "command">,
  home: string,
): Source | undefined {
  const real = realPathOf(executable);
  if (!real || !releases) return undefined;
  const { npm } = releases;
  const packaged = (): Source | undefined =>
    isPackageName(npm)
      ? (fromNpm(executable, real, npm, command) ?? fromBun(real, npm) ?? fromPnpm(real, npm))
      : undefined;
  return fromHomebrew(real, releases) ?? packaged() ?? fromInstaller(executable, real, releases, home);
}
