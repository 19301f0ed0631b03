import type { Command } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import { addBridgeCommands } from "./bridge-commands.ts";
import { addCompletionCommands } from "./completion.ts";
import type { CliContext } from "./context.ts";
import { addHostCommands } from "./host-commands.ts";
import { addKitCommands } from "./kit-commands.ts";
import { addListCommands } from "./list-commands.ts";
import { addMachineCommands } from "./machine-commands.ts";
import { addNetworkCommands } from "./network-commands.ts";
import { addPairCommands } from "./pair-commands.ts";
import { addRaceCommands } from "./race.ts";
import { addRestoreCommand } from "./restore.ts";
import { addRewindCommand } from "./rewind.ts";
import { addRunCommand } from "./run.ts";
import { addRuntimeCommands } from "./runtime-commands.ts";
import { addServiceCommands } from "./service-commands.ts";
import { addThreadCommands } from "./thread-commands.ts";

/** In the order of the help. */
export function addAllCommands(program: Command, reach: () => Promise<Peer>, context: CliContext): void {
  addHostCommands(program.commandsGroup("The app and its host:"), context);
  addServiceCommands(program, context);
  addRunCommand(program.commandsGroup("One thread:"), reach);
  addThreadCommands(program, reach);
  addRewindCommand(program, reach);
  addRaceCommands(program, reach);
  addListCommands(program.commandsGroup("All threads:"), reach);
  addRestoreCommand(program, reach);
  addRuntimeCommands(program.commandsGroup("Agents:"), context);
  addKitCommands(program.commandsGroup("Kits:"), reach, context);
  addPairCommands(program.commandsGroup("Other devices:"), reach);
  addNetworkCommands(program.commandsGroup("Other devices:"), reach);
  addMachineCommands(program.commandsGroup("Other devices:"), context);
  addBridgeCommands(program.commandsGroup("Pi in a terminal:"), context);
  addCompletionCommands(program.commandsGroup("Help:"), context);
}
