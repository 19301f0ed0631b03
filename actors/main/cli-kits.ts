import * as kitApi from "../../machines/kit/api.ts";
import type { Manifest } from "../../machines/kit/manifest.ts";
import type { KitCommands } from "../cli/kit-parts.ts";
import { loadBuilt } from "../kit/built-module.ts";
import * as cliApi from "../kit/cli-api.ts";
import { readCliParts } from "../kit/cli-parts-file.ts";
import type { StatePaths } from "../system/state-folder.ts";
import { bundledPart } from "./bundled.ts";

const MANIFESTS = import.meta.glob<Manifest>("../../kits/*/tau-extension.json", { eager: true, import: "default" });
const CLI_PARTS = import.meta.glob("../../kits/*/cli.ts", { import: "default" });

/** Bundled kits come first, so that their commands are in place when an installed kit extends one. */
export function kitCommands(paths: StatePaths): KitCommands[] {
  const bundled = Object.values(MANIFESTS).flatMap(({ id, commands }) =>
    commands ? [{ id, commands, load: () => bundledPart(id, CLI_PARTS) }] : [],
  );
  const installed = readCliParts(paths, process.cwd()).map(({ id, commands, script }) => ({
    id,
    commands,
    load: () => loadBuilt(script, { "tau/kit": kitApi, "tau/kit/cli": cliApi }),
  }));
  return [...bundled, ...installed];
}
