// The argument lists for each source. A bare program's name is found on the login shell's PATH.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command, Job } from "./job.ts";
import type { Source } from "./source.ts";

export type Prefixed = Extract<Source, { prefix: string }>;

function brew({ kind, name, prefix }: Prefixed, ...verb: string[]): Command {
  return { argv: [join(prefix, "bin/brew"), ...verb, `--${kind}`, name] };
}

function programIn(name: string, bin: string): string {
  return existsSync(join(bin, name)) ? join(bin, name) : name;
}

/** Under nvm and its like, a prefix has an npm of its own, which has to run on that prefix's Node. */
function npm(prefix: string, path: string, verb: string, ...rest: string[]): Command {
  const bin = join(prefix, "bin");
  const program = programIn("npm", bin);
  return {
    argv: [program, verb, "--global", "--prefix", prefix, ...rest],
    env: program === "npm" ? undefined : { PATH: `${bin}:${path}` },
  };
}

export function updateOf(source: Source, path: string): Command {
  switch (source.kind) {
    case "formula":
    case "cask":
      return brew(source, "upgrade");
    case "npm":
      return npm(source.prefix, path, "install", `${source.name}@latest`);
    case "pnpm": {
      const where = [`--config.global-dir=${source.folder}`, `--config.global-bin-dir=${source.bin}`];
      // pnpm refuses a folder for its scripts that is not on the PATH.
      const env = { PATH: `${path}:${source.bin}` };
      return { argv: [programIn("pnpm", source.bin), "add", "--global", ...where, `${source.name}@latest`], env };
    }
    case "bun":
      return {
        // With its cache, Bun would take the previous release for the latest.
        argv: [programIn("bun", source.bin), "add", "--global", "--no-cache", `${source.name}@latest`],
        env: { BUN_INSTALL_GLOBAL_DIR: source.folder, BUN_INSTALL_BIN: source.bin },
      };
    case "installer":
      return { argv: [source.executable, ...source.args] };
  }
}

export function isHomebrew(source: Source | undefined): source is Prefixed & { kind: "formula" | "cask" } {
  return source?.kind === "formula" || source?.kind === "cask";
}

export function brewInfoOf(source: Prefixed): Command {
  return brew(source, "info", "--json=v2");
}

export function npmViewOf(name: string, source: Source, path: string): Command {
  const asked = [`${name}@latest`, "version"];
  if (source.kind === "npm") return npm(source.prefix, path, "view", ...asked);
  return { argv: ["npm", "view", "--global", ...asked] };
}

export function switchOf(
  source: Prefixed,
  { name, prefix }: { name: string; prefix: string },
  path: string,
): Pick<Job, "prepare" | "change" | "restore"> {
  const wasThere = existsSync(join(prefix, "lib/node_modules", name));
  return {
    // If npm fails for want of a network, so would the roll-back.
    prepare: [brew(source, "fetch")],
    change: [
      // Homebrew would take along a Node that only this formula needed, and npm with it.
      { ...brew(source, "uninstall"), env: { HOMEBREW_NO_AUTOREMOVE: "1" } },
      npm(prefix, path, "install", `${name}@latest`),
    ],
    restore: [
      ...(wasThere ? [] : [npm(prefix, path, "uninstall", name)]),
      { ...brew(source, "reinstall"), env: { HOMEBREW_NO_AUTO_UPDATE: "1" } },
    ],
  };
}
