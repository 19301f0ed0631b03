import type { Command } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import { addBridgeCommands } from "./bridge-commands.ts";
import { addCompletionCommands } from "./completion.ts";
import type { CliContext } from "./context.ts";
import { addHostCommands } from "./host-commands.ts";
import { addKitCommands } from "./kit-commands.ts";
import { addCommandsOfKits, type RunFolder } from "./kit-parts.ts";
import { addListCommands } from "./list-commands.ts";
import { addNetworkCommands } from "./network-commands.ts";
import { addPairCommands } from "./pair-commands.ts";
import { addRemoteHostCommands } from "./remote-host-commands.ts";
import { addRunCommand } from "./run.ts";
import { addRuntimeCommands } from "./runtime-commands.ts";
import { addServiceCommands } from "./service-commands.ts";
import { addThreadCommands } from "./thread-commands.ts";

/** Adds the commands in the order in which the help lists them. */
export async function addAllCommands(
  program: Command,
  reach: () => Promise<Peer>,
  context: CliContext,
  wanted: string,
): Promise<void> {
  const folders: RunFolder[] = [];
  addHostCommands(program.commandsGroup("The app and its host:"), context);
  addServiceCommands(program, context);
  addRunCommand(program.commandsGroup("One thread:"), reach, folders);
  addThreadCommands(program, reach);
  addListCommands(program.commandsGroup("All threads:"), reach);
  addRuntimeCommands(program.commandsGroup("Agents:"), context);
  addKitCommands(program.commandsGroup("Kits:"), reach, context);
  addPairCommands(program.commandsGroup("Other devices:"), reach);
  addNetworkCommands(program.commandsGroup("Other devices:"), reach);
  addRemoteHostCommands(program.commandsGroup("Other devices:"), context);
  addBridgeCommands(program.commandsGroup("Pi in a terminal:"), context);
  addCompletionCommands(program.commandsGroup("Help:"), context);
  const offerFolder = (folder: RunFolder): void => void folders.push(folder);
  await addCommandsOfKits(program, await context.kitCommands(), wanted, { reach, offerFolder });
}
