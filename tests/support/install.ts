import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Installs the dependencies of a package.json into a folder, unless they are there already. */
export function installInto(folder: string, manifest: string, ...flags: string[]): void {
  const done = join(folder, "installed.json");
  if (existsSync(done) && readFileSync(done).equals(readFileSync(manifest))) return;
  mkdirSync(folder, { recursive: true });
  copyFileSync(manifest, join(folder, "package.json"));
  const quiet = ["--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-package-lock", ...quiet, ...flags], {
    cwd: folder,
    stdio: ["ignore", 2, 2],
  });
  copyFileSync(manifest, done);
}
