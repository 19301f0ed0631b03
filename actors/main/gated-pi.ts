// One small script with three uses: it runs Tau's `pi`, Node preloads it to notice any other, and Pi loads it as an extension.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type ChildSetup, gateChildren, SETUP_VARIABLE } from "../pi/child/spawning.ts";
import { askGate } from "../pi/worker/child-gate.ts";
import { treatAsarAsFile } from "../system/own-node.ts";
import { hideChildConsoles } from "../system/spawn-hook.ts";

const PI_SCRIPT = /[/\\]pi-coding-agent[/\\]dist[/\\](bundle[/\\])?(cli|rpc-entry)\.js$/;
/** These start no agent, and refuse an agent's options. */
const SUBCOMMANDS = new Set(["install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"]);

const setup = JSON.parse(process.env[SETUP_VARIABLE] ?? "null") as ChildSetup | null;
const { argv } = process;
const main = argv[1] && existsSync(argv[1]) ? realpathSync(argv[1]) : "";

if (setup) {
  const script = join(setup.folder, "gated-pi.cjs");
  const isMain = main === script;
  const command = argv[argv[2] === "--agent-dir" ? 4 : 2] ?? "";
  if ((isMain || PI_SCRIPT.test(main)) && !SUBCOMMANDS.has(command) && argv[3] !== script) {
    argv.splice(2, 0, "--extension", script);
    gateChildren(() => setup);
    hideChildConsoles();
    treatAsarAsFile();
  }
  // Node reads `argv[1]` after the preloads, and has then run this script already.
  if (isMain) queueMicrotask(() => void import(pathToFileURL((argv[1] = setup.cli)).href));
} else if (main.endsWith("gated-pi.cjs"))
  throw new Error(`This pi needs the variable ${SETUP_VARIABLE}, which Tau sets.`);

export default (api: Parameters<typeof askGate>[0]): void => askGate(api, setup?.gate);
