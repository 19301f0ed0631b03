import type { Command } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import { addBridgeCommands } from "./bridge-commands.ts";
import { addCompletionCommands } from "./completion.ts";
import type { CliContext } from "./context.ts";
import { addHostCommands } from "./host-commands.ts";
import { addKitCommands } from "./kit-commands.ts";
import { addCommandsOfKits } from "./kit-parts.ts";
import { addListCommands } from "./list-commands.ts";
import { addNetworkCommands } from "./network-commands.ts";
import { addPairCommands } from "./pair-commands.ts";
import { addRemoteHostCommands } from "./remote-host-commands.ts";
import { copyRunOptions, describeRun, type RunAdditions } from "./run-options.ts";
import { addRunCommand } from "./run.ts";
import { addRuntimeCommands } from "./runtime-commands.ts";
import { addServiceCommands } from "./service-commands.ts";
import { addThreadCommands } from "./thread-commands.ts";
import { threadIdOf } from "./thread-ids.ts";

/** Adds the commands in the order in which the help lists them. */
export async function addAllCommands(
  program: Command,
  reach: () => Promise<Peer>,
  context: CliContext,
  wanted: string,
): Promise<void> {
  const additions: RunAdditions = { folders: [], extensions: [] };
  addHostCommands(program.commandsGroup("Starting and stopping:"), context);
  addServiceCommands(program, context);
  const run = addRunCommand(program.commandsGroup("One thread:"), reach, additions);
  addThreadCommands(program, reach);
  addListCommands(program.commandsGroup("All threads:"), reach);
  addRuntimeCommands(program.commandsGroup("Agents:"), context);
  addKitCommands(program.commandsGroup("Extensions (kits):"), reach, context);
  addPairCommands(program.commandsGroup("Other devices:"), reach);
  addNetworkCommands(program.commandsGroup("Other devices:"), reach);
  addRemoteHostCommands(program.commandsGroup("Other devices:"), context);
  addBridgeCommands(program.commandsGroup("Pi in a terminal:"), context);
  addCompletionCommands(program.commandsGroup("Help:"), context);
  const takers: Command[] = [];
  await addCommandsOfKits(program, await context.kitCommands(), wanted, {
    reach,
    threadId: async (start) => threadIdOf(await reach(), start),
    offerFolder: (folder) => void additions.folders.push(folder),
    extendRun: (extension) => void additions.extensions.push(extension),
    takeRunOptions(command) {
      takers.push(command);
      return async (given, options) => (await describeRun(reach, additions, { given, options, attended: false })).run;
    },
  });
  for (const command of takers) copyRunOptions(run, command);
}
