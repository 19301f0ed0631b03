import { readOnce, threadAt } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { projectsWithWorktrees, SETUP_SETTINGS } from "./project-settings.ts";
import { worktreeBeside } from "./protocol.ts";
import { awaitsTrustIn, chooseWorktree } from "./run-folder.ts";
import { addWorktreeCommand } from "./worktree-command.ts";

/** Says on standard error where the thread works, and what it lacks there. */
async function describeWorktree({ tell }: Cli, peer: Peer, thread: string): Promise<void> {
  const { info } = await readOnce(peer, threadAt(thread));
  const { cwd, addedFolders = [], unprepared } = info;
  tell(
    `The thread works in ${[cwd, ...addedFolders].join(" and ")}${unprepared ? ", once its setup has finished" : ""}.`,
  );
  for (const project of projectsWithWorktrees(info))
    if (await awaitsTrustIn(peer, project, ...SETUP_SETTINGS))
      tell(`${project} is not trusted, so its setup script was not run and its listed files were not copied.`);
}

export default function addCommands(cli: Cli): void {
  cli
    .command("run")
    .option("--worktree", "work in a new Git worktree of the project")
    .option("--no-worktree", "work in the checkout, even if the project's default is a new worktree")
    .option(
      "--base <ref>",
      "what the worktree starts from (default: the project's HEAD); a remote's branch is fetched first",
    );
  addWorktreeCommand(cli);
  cli.offerFolder({
    choose: (options, start) => chooseWorktree(cli, options, start),
    chooseAdded: worktreeBeside,
    accepted: (peer, thread) => describeWorktree(cli, peer, thread),
  });
}
