import type { Command } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { CliContext } from "./context.ts";
import { reachHost } from "./reach-host.ts";

/** The commands that take `--machine`. None of them names a file of this computer. */
const REMOTE_COMMANDS = new Set(
  "run threads search models show stop resume rename fork tree goto export repair delete".split(" "),
);

/** Reaches the machine that the command's `--machine` names, else this one's host. */
export function connectorFor(program: Command, context: CliContext): () => Promise<Peer> {
  let hostName: string | undefined;
  program.hook("preAction", (_, command) => {
    if (REMOTE_COMMANDS.has(command.name())) hostName = command.opts<{ machine?: string }>().machine;
  });
  return async () => {
    const { peer } = await reachHost(context);
    return hostName === undefined ? peer : (await import("./reach-remote-host.ts")).reachRemoteHost(peer, hostName);
  };
}

/** Call it after the commands are there. */
export function addRemoteHostOption(program: Command): void {
  for (const command of program.commands)
    if (REMOTE_COMMANDS.has(command.name()))
      command.option("--machine <name>", "on another machine; see `tau machine`");
}
