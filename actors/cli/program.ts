import { Command, CommanderError } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import { refusalOf } from "../../machines/protocol/refusal.ts";
import type { CliContext } from "./context.ts";
import { addListCommands } from "./list-commands.ts";
import { oneLine, tell } from "./output.ts";
import { reachHost } from "./reach-host.ts";

const USAGE_EXIT_CODE = 2;

/** The commands that take `--machine`. None of them names a file of this computer. */
const REMOTE_COMMANDS = new Set(
  "run threads search models show stop resume rename btw fork tree goto export repair delete wait answer inbox".split(
    " ",
  ),
);

/** Reaches the machine that the command's `--machine` names, else this one's host. */
function connectorFor(program: Command, context: CliContext): () => Promise<Peer> {
  let hostName: string | undefined;
  program.hook("preAction", (_, command) => {
    const named = command.parent?.name() === "inbox" ? command.parent : command;
    if (REMOTE_COMMANDS.has(named.name())) hostName = named.opts<{ machine?: string }>().machine;
  });
  let reached: Promise<Peer> | undefined;
  const connect = async (): Promise<Peer> => {
    const { peer } = await reachHost(context);
    return hostName === undefined ? peer : (await import("./reach-remote-host.ts")).reachRemoteHost(peer, hostName);
  };
  return () => (reached ??= connect());
}

/** Call it after the commands are there. */
function addRemoteHostOption(program: Command): void {
  for (const command of program.commands)
    if (REMOTE_COMMANDS.has(command.name()))
      command.option("--machine <name>", "on another machine; see `tau machine`");
}

async function createProgram(context: CliContext, wanted: string): Promise<Command> {
  const program = new Command("tau")
    .description(
      "A workbench for coding agents. Tau keeps running in the background, and a command starts it if needed.",
    )
    .version(context.version)
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, "tau:")) })
    .configureHelp({
      subcommandTerm: (command) =>
        `${command.name()} ${command.usage().replace("[options]", "")}`.replace("  ", " ").trim(),
    })
    .exitOverride();
  const reach = connectorFor(program, context);
  // Scripts and status bars poll these. The other commands, with their schemas, would add a third to their time.
  if (wanted === "threads" || wanted === "search" || wanted === "models") addListCommands(program, reach);
  else await (await import("./all-commands.ts")).addAllCommands(program, reach, context, wanted);
  addRemoteHostOption(program);
  return program.helpCommand(true);
}

export async function runCli(context: CliContext): Promise<never> {
  const given = process.argv.slice(2);
  // A reader that closes the pipe early, such as `head`, is not an error. A host also survives its terminal.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    const words = given.length === 0 || given[0] === "--safe" ? ["app", ...given] : given;
    const program = await createProgram(context, words[0] ?? "");
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    const { code, message } = refusalOf(error);
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
    else {
      tell(`tau: ${oneLine(message)}`);
      process.exitCode = code === "invalid" || code === "not-found" ? USAGE_EXIT_CODE : 1;
    }
  }
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  process.exit();
}
