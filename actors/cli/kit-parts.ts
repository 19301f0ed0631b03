// Lets kits add commands to `tau`.
import type { Command, OptionValues } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { OwnFolder } from "../../machines/protocol/folder-maker.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import { readStandardInput } from "./input.ts";
import { formatTime, oneLine, print, printJson, printList, printTable, quotedPath, tell, write } from "./output.ts";
import type { Run, RunExtension } from "./run-options.ts";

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

/**
 * What the default export of a kit's CLI part is given: the means to add commands and reach the host, and to `print`,
 * `tell` and read its input. That function only declares commands, because `tau --help` calls it too.
 */
export interface Cli extends Readonly<typeof STREAMS & typeof FORMATS> {
  /** Returns the top-level command of that name, and creates it if Tau has none. The manifest's `commands` must list it. */
  readonly command: (name: string) => Command;
  /** Connects to the host, and starts it if none is running. */
  readonly reach: () => Promise<Peer>;
  /** Lets options that the kit has added to `run` start the thread in a folder that the kit makes. */
  readonly offerFolder: (folder: RunFolder) => void;
  /** Lets options that the kit has added to `run` change the prompt, such as its `kitOptions`. */
  readonly extendRun: (extension: RunExtension) => void;
  /**
   * Gives a command the options of `run`, with those of other kits, and returns the function that turns them and a
   * prompt into a run without sending it. The manifest's `commands` must list `run`.
   */
  readonly takeRunOptions: (command: Command) => (prompt: string, options: OptionValues) => Promise<Run>;
  /** Returns the id of the one thread whose id starts with that text. */
  readonly threadId: (start: string) => Promise<string>;
}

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
  cli: Omit<Cli, "command" | keyof typeof STREAMS | keyof typeof FORMATS>,
): Promise<void> {
  const find = (name: string): Command | undefined => program.commands.find((command) => command.name() === name);
  const involved = kits.filter(({ commands }) => commands.includes(wanted));
  const isKnown = involved.length > 0 || (find(wanted) !== undefined && !LISTING.has(wanted));
  const loaded = new Set(isKnown ? involved : kits);
  for (const kit of loaded) {
    const takeRunOptions: Cli["takeRunOptions"] = (taker) => {
      // Iterating over a set also visits what is added to it meanwhile.
      for (const other of kits) if (other.commands.includes("run")) loaded.add(other);
      return cli.takeRunOptions(taker);
    };
    const command = (name: string): Command => {
      if (!kit.commands.includes(name)) throw new Error(`Its manifest does not list "${name}" under "commands".`);
      return find(name) ?? program.command(name).helpGroup("Added by extensions:");
    };
    try {
      const part = await kit.load();
      if (typeof part !== "function") throw new Error("Its CLI part must export a function as its default.");
      (part as (cli: Cli) => void)({ ...cli, ...STREAMS, ...FORMATS, command, takeRunOptions });
    } catch (error) {
      // One broken kit must not take Tau's own commands with it.
      tell(oneLine(`The extension ${kit.id} could not add its commands. ${messageOf(error)}`));
    }
  }
}
