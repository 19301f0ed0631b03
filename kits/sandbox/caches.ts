import { join } from "node:path";

const FOLDERS = {
  XDG_CACHE_HOME: "",
  npm_config_cache: "npm",
  pnpm_config_store_dir: "pnpm-store",
  // Before version 11, pnpm ignores the variable above and keeps its store here.
  PNPM_HOME: "pnpm",
  COREPACK_HOME: "corepack",
  YARN_CACHE_FOLDER: "yarn",
  YARN_GLOBAL_FOLDER: "yarn-global",
  BUN_INSTALL_CACHE_DIR: "bun",
  DENO_DIR: "deno",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  POETRY_CACHE_DIR: "poetry",
  CARGO_HOME: "cargo",
  GOMODCACHE: "go-modules",
  GOCACHE: "go-build",
  GRADLE_USER_HOME: "gradle",
  NUGET_PACKAGES: "nuget",
  COMPOSER_CACHE_DIR: "composer",
};

/** Points package managers to caches in that folder, so that a sandbox never writes to the user's own. */
export function cacheVariables(folder: string): Record<string, string> {
  const variables = Object.entries(FOLDERS).map(([name, inside]) => [name, join(folder, inside)] as const);
  return { ...Object.fromEntries(variables), MAVEN_ARGS: `-Dmaven.repo.local=${join(folder, "maven")}` };
}
