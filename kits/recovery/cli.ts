import { resolve } from "node:path";
import { counted, Refusal } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import { recovery, RESTORE_LABELS } from "./protocol.ts";

interface Options {
  readonly to?: string;
  readonly yes?: boolean;
  readonly json?: boolean;
}

async function list(cli: Cli, json: boolean | undefined): Promise<void> {
  cli.printList(
    await (await cli.reach()).ask(recovery, "list", {}),
    json,
    ({ id, at, title, files, folder }) => [id, cli.formatTime(at), title, counted(files, "file"), folder],
    "Tau has not deleted or overwritten any files in the last 30 days.",
  );
}

async function restore(cli: Cli, id: string, named: string[], { to: given, yes, json }: Options): Promise<void> {
  const peer = await cli.reach();
  const to = given === undefined ? undefined : resolve(given);
  const { copy, files: all } = await peer.ask(recovery, "preview", { id, to });
  const unknown = named.find((path) => !all.some((file) => file.path === path));
  if (unknown !== undefined)
    throw new Refusal("invalid", `The saved copy has no file ${unknown}. \`tau restore ${id}\` lists its files.`);
  const files = all.filter(({ path }) => named.length === 0 || named.includes(path));
  if (json) cli.printJson({ ...copy, files });
  else {
    const place = to ?? (copy.wasWorktree ? "a new worktree" : copy.folder);
    cli.print(`${cli.oneLine(copy.title)}, ${cli.formatTime(copy.at)}. Restoring it in ${place} would do this:`);
    for (const { path, effect, editedSince } of files) {
      const isLeft = editedSince && named.length === 0;
      const note = isLeft ? " (It has been edited since. Name it to restore it.)" : "";
      cli.print(`  ${isLeft ? "Leave" : RESTORE_LABELS[effect]}: ${cli.quotedPath(path)}${note}`);
    }
  }
  if (!yes) return cli.tell("Nothing has been changed. Add --yes to restore.");
  const done = await peer.ask(recovery, "restore", { id, to, paths: named.length > 0 ? named : undefined });
  cli.tell(`Restored ${counted(done.files, "file")} in ${done.folder}.`);
}

export default function addCommands(cli: Cli): void {
  cli
    .command("restore")
    .helpGroup("All threads:")
    .description("list the files that Tau has deleted or overwritten in the last 30 days, or restore them")
    .argument("[copy]", "a saved copy, as `tau restore` lists it")
    .argument("[paths...]", "only these of its files, even if they have been edited since")
    .option("--to <folder>", "restore into this folder instead")
    .option("--yes", "apply the changes; without this, only preview them")
    .option("--json", "print the list, or the copy with its files, as JSON")
    .action((id: string | undefined, paths: string[], options: Options) =>
      id === undefined ? list(cli, options.json) : restore(cli, id, paths, options),
    );
}
