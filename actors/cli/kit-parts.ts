// Lets kits add commands to `tau`.
import type { Command, OptionValues } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { OwnFolder } from "../../machines/protocol/folder-maker.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import { readStandardInput } from "./input.ts";
import { formatTime, oneLine, print, printJson, printList, printTable, quotedPath, tell, write } from "./output.ts";

/** A way to give the thread of `tau run` a folder of its own. */
export interface RunFolder {
  /**
   * Returns nothing unless the options, or the project's settings, ask for such a folder. `start` is given for a new
   * thread. With `attended`, there is a terminal to ask the user on.
   */
  choose(
    options: OptionValues,
    start?: { peer: Peer; cwd: string; addedFolders: readonly string[]; attended: boolean },
  ): OwnFolder | undefined | Promise<OwnFolder | undefined>;
  /** Returns nothing unless a folder that is added to that existing thread should get such a counterpart. */
  chooseAdded?(thread: ThreadInfo): OwnFolder | undefined;
  /** Called once the host has given a thread the folders that `choose` or `chooseAdded` asked for. */
  accepted(peer: Peer, thread: string): Promise<void>;
}

const STREAMS = { print, printJson, printList, printTable, readStandardInput, tell, write };
const FORMATS = { formatTime, oneLine, quotedPath };

/** What a kit's CLI part is given: the means to add commands and reach the host, and to `print`, `tell` and read its input. */
export interface Cli extends Readonly<typeof STREAMS & typeof FORMATS> {
  /** Returns the top-level command of that name, and creates it if Tau has none. The manifest's `commands` must list it. */
  readonly command: (name: string) => Command;
  /** Connects to the host, and starts it if none is running. */
  readonly reach: () => Promise<Peer>;
  /** Lets options that the kit has added to `run` start the thread in a folder that the kit makes. */
  readonly offerFolder: (folder: RunFolder) => void;
}

/** The default export of a kit's CLI part. It only declares commands, because `tau --help` calls it too. */
export type CliPart = (cli: Cli) => void;

export interface KitCommands {
  readonly id: string;
  /** The top-level commands that the kit adds or extends. */
  readonly commands: readonly string[];
  load(): unknown;
}

/** These show other commands, so they need all of them. */
const LISTING = new Set(["help", "complete"]);

/** Loads the kits that contribute to the `wanted` command. For help, or to suggest a command after a typo, it loads all. */
export async function addCommandsOfKits(
  program: Command,
  kits: readonly KitCommands[],
  wanted: string,
  cli: Pick<Cli, "reach" | "offerFolder">,
): Promise<void> {
  const find = (name: string): Command | undefined => program.commands.find((command) => command.name() === name);
  const involved = kits.filter(({ commands }) => commands.includes(wanted));
  const isKnown = involved.length > 0 || (find(wanted) !== undefined && !LISTING.has(wanted));
  for (const kit of isKnown ? involved : kits) {
    const command = (name: string): Command => {
      if (!kit.commands.includes(name)) throw new Error(`Its manifest does not list "${name}" under "commands".`);
      return find(name) ?? program.command(name).helpGroup("Added by kits:");
    };
    try {
      const part = await kit.load();
      if (typeof part !== "function") throw new Error("Its CLI part must export a function as its default.");
      (part as CliPart)({ ...cli, ...STREAMS, ...FORMATS, command });
    } catch (error) {
      // One broken kit must not take Tau's own commands with it.
      tell(oneLine(`The kit ${kit.id} could not add its commands. ${messageOf(error)}`));
    }
  }
}
