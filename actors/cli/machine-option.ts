import type { Command } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { CliContext } from "./context.ts";
import { reachHost } from "./reach-host.ts";

/** The commands that take `--machine`. None of them names a file of this computer. */
const ON_ANY_MACHINE = new Set(
  "run threads search models show stop resume rename fork tree goto export repair delete".split(" "),
);

/** Reaches the machine that the command's `--machine` names, else this one's host. */
export function connectorFor(program: Command, context: CliContext): () => Promise<Peer> {
  let machine: string | undefined;
  program.hook("preAction", (_, command) => {
    if (ON_ANY_MACHINE.has(command.name())) machine = command.opts<{ machine?: string }>().machine;
  });
  return async () => {
    const { peer } = await reachHost(context);
    return machine === undefined ? peer : (await import("./on-machine.ts")).reachRemoteHost(peer, machine);
  };
}

/** Call it after the commands are there. */
export function addMachineOption(program: Command): void {
  for (const command of program.commands)
    if (ON_ANY_MACHINE.has(command.name())) command.option("--machine <name>", "on another machine; see `tau machine`");
}
