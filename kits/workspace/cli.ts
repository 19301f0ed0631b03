import { type OwnFolder, type Peer, readOnce, Refusal, threadAt } from "tau/kit";
import { type Cli, type CliPart, settingsOf } from "tau/kit/cli";
import { inWorktree, KIT, worktreeBeside } from "./protocol.ts";

function chooseWorktree({ worktree, base }: { worktree?: boolean; base?: string }): OwnFolder | undefined {
  if (base !== undefined && !worktree) throw new Refusal("invalid", "--base goes with --worktree.");
  return worktree ? inWorktree(base) : undefined;
}

/** Says on standard error where the thread works, and what it lacks there. */
async function describeWorktree({ tell }: Cli, peer: Peer, thread: string): Promise<void> {
  const { cwd, project = cwd, addedFolders = [], unprepared } = (await readOnce(peer, threadAt(thread))).info;
  tell(`The thread works in ${[cwd, ...addedFolders].join(" and ")}${unprepared ? ", once that is set up" : ""}.`);
  const { files, trusted } = await readOnce(peer, settingsOf(project));
  const isSet = (name: string): boolean =>
    files.some(({ level, values }) => level === "project" && Object.hasOwn(values.kitSettings ?? {}, `${KIT}/${name}`));
  if (!trusted && ["setup", "copy"].some(isSet))
    tell(`${project} is not trusted, so its set-up script and the files that it lists were left out.`);
}

export default ((cli) => {
  const run = cli.command("run");
  run
    .addOption(run.createOption("--worktree", "work in a new Git worktree of the project").conflicts("thread"))
    .option("--base <ref>", "what the worktree starts from (default: the project's HEAD)");
  cli.offerFolder({
    choose: chooseWorktree,
    chooseAdded: worktreeBeside,
    accepted: (peer, thread) => describeWorktree(cli, peer, thread),
  });
}) satisfies CliPart;
