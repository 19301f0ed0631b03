import { dirname } from "node:path";
import type { Command } from "commander";
import { extensionPath, installExtension, uninstallExtension } from "../pi/bridge/install.ts";
import { piLocations } from "../pi/locations.ts";
import type { CliContext } from "./context.ts";
import { print } from "./output.ts";

export function addBridgeCommands(program: Command, { cli }: CliContext): void {
  const bridge = program.command("pi-bridge").description("share live sessions with `pi` in a terminal");
  bridge
    .command("install")
    .description("add the bridge to Pi's extensions")
    .action(() => {
      const { agentDir } = piLocations(process.env);
      installExtension(agentDir, dirname(cli));
      print(`Wrote ${extensionPath(agentDir)}. In a \`pi\` that is already open, enter /reload.`);
    });
  bridge
    .command("uninstall")
    .description("remove the bridge from Pi's extensions")
    .action(() => {
      const { agentDir } = piLocations(process.env);
      if (!uninstallExtension(agentDir)) return print("The bridge is not installed.");
      print(
        `Removed ${extensionPath(agentDir)}. An open \`pi\` keeps sharing its session until you enter /reload or quit it.`,
      );
    });
}
