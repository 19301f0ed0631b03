import { counted, Refusal } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import { BASIS_LABELS, EFFECT_LABELS, rewinding, type RewindPreview } from "./protocol.ts";

interface Options {
  readonly turns?: string;
  readonly yes?: boolean;
  readonly undo?: boolean;
  readonly json?: boolean;
  readonly include?: string[];
  readonly keep?: string[];
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function show(cli: Cli, { turns, title, files, notes }: RewindPreview, { include = [], keep = [] }: Options): void {
  cli.print(`Back by ${counted(turns, "turn")}, to before: ${cli.oneLine(title)}`);
  for (const { path, effect, flag, basis } of files) {
    const name = cli.quotedPath(path);
    if (keep.includes(path)) cli.print(`  Leave: ${name}`);
    else if (flag && !include.includes(path)) cli.print(`  Leave: ${name} (${flag} --include reverts it.)`);
    else cli.print(`  ${EFFECT_LABELS[effect]}: ${name}${basis ? ` (${BASIS_LABELS[basis]})` : ""}`);
  }
  for (const note of notes) cli.print(note);
}

async function rewind(cli: Cli, thread: string, options: Options): Promise<void> {
  const { turns = "1", yes, undo, json, include = [], keep = [] } = options;
  const peer = await cli.reach();
  if (undo) {
    const { files, conversation } = await peer.ask(rewinding, "undo", { thread, keep });
    const rest = conversation ? " and the conversation" : ". The conversation has continued since, and was not changed";
    return cli.tell(`Restored ${counted(files, "file")}${rest}.`);
  }
  if (!/^[1-9]\d{0,8}$/.test(turns))
    throw new Refusal("invalid", `--turns must be a whole number of 1 or more, not "${turns}".`);
  const preview = await peer.ask(rewinding, "preview", { thread, turns: Number(turns) });
  if (json) cli.printJson(preview);
  else show(cli, preview, options);
  if (!yes) return cli.tell("Nothing has been changed. Add --yes to rewind.");
  const { entry, stamp } = preview;
  const { files } = await peer.ask(rewinding, "rewind", { thread, entry, stamp, include, keep });
  cli.tell(`Rewound ${counted(files, "file")} and the conversation. \`tau rewind ${thread} --undo\` undoes it.`);
}

export default function addCommands(cli: Cli): void {
  cli
    .command("rewind")
    .helpGroup("One thread:")
    .description("undo the last turns' file changes and conversation")
    .argument("<id>", "the thread, as `tau threads` lists it")
    .option("--turns <count>", "how many prompts to go back (default: 1)")
    .option("--yes", "apply the changes; without this, only preview them")
    .option("--include <path>", "also revert a file that somebody else may have written; repeatable", collect)
    .option("--keep <path>", "leave a file as it is, such as one in conflict; repeatable", collect)
    .option("--undo", "undo the last rewind")
    .option("--json", "print the preview as { turns, title, files: [{ path, effect, flag, basis }], notes }")
    .action(async (id: string, options: Options) => rewind(cli, await cli.threadId(id), options));
}
