import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { inRoot } from "../../.config/paths.ts";

const CLIS = ["gh=2.102.0", "glab=1.91.0"];
const GITEA = ["gitea=1.25.5", "tea=0.12"];

const prefixOf = (packages: string[]) => inRoot(`.cache/forges/${packages.join("-").replaceAll("=", "-")}`);
export const PREFIX = prefixOf(CLIS);
export const GITEA_PREFIX = prefixOf(GITEA);

/** Installs `gh`, `glab`, Gitea and `tea`, once before the system tests. */
export function setup() {
  for (const packages of [CLIS, GITEA]) {
    const prefix = prefixOf(packages);
    if (packages.every((name) => existsSync(join(prefix, "bin", name.split("=")[0]!)))) continue;
    const channel = ["--override-channels", "-c", "conda-forge"];
    execFileSync("micromamba", ["create", "-y", "-q", "-p", prefix, ...channel, ...packages]);
  }
}
