import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { APP_IMAGE, IN_ELECTRON } from "../system/own-node.ts";

export interface WindowProgram {
  readonly program: string;
  readonly args: readonly string[];
}

const INSTALLED_APPS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ["/opt/Tau/tau-desktop"],
  darwin: ["/", homedir()].map((root) => join(root, "Applications/Tau.app/Contents/MacOS/Tau")),
  win32: [join(homedir(), "AppData/Local/Programs/tau-workbench/Tau.exe")],
};

/** Reads the package's files, because loading the package would start a download. */
export function electronBeside(cli: string): string | undefined {
  try {
    const folder = dirname(createRequire(cli).resolve("electron/package.json"));
    const binary = join(folder, "dist", readFileSync(join(folder, "path.txt"), "utf8"));
    return existsSync(binary) ? binary : undefined;
  } catch {
    return undefined;
  }
}

/** What opens the window for the `tau.js` at `cli`: an Electron that runs this copy, or else the installed app. */
export function findWindow(cli: string): WindowProgram | undefined {
  const { TAU_ELECTRON } = process.env;
  if (TAU_ELECTRON && !existsSync(TAU_ELECTRON))
    throw new Refusal("not-found", `TAU_ELECTRON is set to ${TAU_ELECTRON}, which does not exist.`);
  // A packaged app ignores the script argument.
  const electron = TAU_ELECTRON || (IN_ELECTRON ? (APP_IMAGE?.file ?? process.execPath) : electronBeside(cli));
  if (electron) return { program: electron, args: [join(dirname(cli), "window.js")] };
  const program = INSTALLED_APPS[process.platform]?.find((path) => existsSync(path));
  return program === undefined ? undefined : { program, args: [] };
}
