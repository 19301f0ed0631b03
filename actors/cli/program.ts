import { Command, CommanderError } from "commander";
import { refusalOf } from "../../machines/protocol/refusal.ts";
import type { CliContext } from "./context.ts";
import { addListCommands } from "./list-commands.ts";
import { oneLine, tell } from "./output.ts";
import { addRemoteHostOption, connectorFor } from "./remote-host-option.ts";

const USAGE_EXIT_CODE = 2;

async function createProgram(context: CliContext, wanted: string): Promise<Command> {
  const program = new Command("tau")
    .description(
      "A workbench for coding agents. A host in the background owns the threads; commands start one if none runs.",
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
  // A reader that has seen enough, such as `head`, is no error. A host goes on without its terminal.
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
