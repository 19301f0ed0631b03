import type { Peer } from "../../machines/protocol/actor.ts";
import { modelsOf, type SlashCommand } from "../../machines/protocol/models.ts";
import type { ThreadRow } from "../../machines/protocol/thread.ts";
import { ifQuick } from "../link.ts";
import type { Workbench } from "../workbench.ts";

/** The first list needs a process to start. If it takes longer, a command is queued like any prompt. */
const LIST_PATIENCE_MS = 5000;

const lists = new Map<string, SlashCommand[]>();

/** The last list for a runtime in a project, which shows while a fresh one is asked for. */
export function knownCommands(runtime: string, cwd = ""): SlashCommand[] | undefined {
  return lists.get(`${runtime} ${cwd}`);
}

export function forgetCommands(): void {
  lists.clear();
}

export async function loadCommands(peer: Peer, runtime: string, cwd: string): Promise<SlashCommand[]> {
  const commands = await peer.ask(modelsOf(runtime), "commands", { cwd });
  lists.set(`${runtime} ${cwd}`, commands);
  return commands;
}

/** Pi runs an extension's command at once, rather than after the turn. */
export async function runsAtOnce(workbench: Workbench, { runtime, cwd }: ThreadRow, text: string): Promise<boolean> {
  if (runtime !== "pi") return false;
  const commands =
    knownCommands(runtime, cwd) ??
    (await ifQuick(workbench, () => loadCommands(workbench.peer, runtime, cwd), LIST_PATIENCE_MS)) ??
    [];
  return commands.some(({ name, source }) => source === "extension" && `${text} `.startsWith(`/${name} `));
}
