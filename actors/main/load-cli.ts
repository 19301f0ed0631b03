import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CompiledScripts } from "../system/compiled-scripts.ts";
import { stateLocation } from "../system/state-location.ts";
import type * as Cli from "./cli.ts";

/** A host may never reach its exit. By now it has served its first page. */
const SAVE_AFTER_MS = 5000;

/** `cliUrl` is the address of the built `tau.js`. */
export function loadCli(cliUrl: string): typeof Cli {
  const state = stateLocation();
  // Each command has its own cache, because each runs different functions.
  const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "other";
  const scripts = new CompiledScripts(join(process.env.NODE_COMPILE_CACHE || state, "compiled", command));
  const save = (): void => {
    if (existsSync(state)) scripts.save();
  };
  setTimeout(save, SAVE_AFTER_MS).unref();
  process.on("exit", (code) => code === 0 && save());
  return scripts.load(fileURLToPath(new URL(/* @vite-ignore */ "cli.cjs", cliUrl))) as typeof Cli;
}
