import type { Peer } from "../../machines/protocol/actor.ts";
import { modelsOf, type SlashCommand } from "../../machines/protocol/models.ts";

/** The last list for each project, which shows while a fresh one is asked for. */
export const knownCommands = new Map<string, SlashCommand[]>();

export async function loadCommands(peer: Peer, cwd: string): Promise<SlashCommand[]> {
  const commands = await peer.ask(modelsOf("pi"), "commands", { cwd });
  knownCommands.set(cwd, commands);
  return commands;
}

/** Pi runs an extension's command at once, rather than after the turn. */
export async function runsAtOnce(peer: Peer, cwd: string, text: string): Promise<boolean> {
  const commands = knownCommands.get(cwd) ?? (await loadCommands(peer, cwd));
  return commands.some(({ name, source }) => source === "extension" && `${text} `.startsWith(`/${name} `));
}
