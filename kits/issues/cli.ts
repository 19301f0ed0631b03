import { Prompt, readOnce, threadAt } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import { KIT as WORKSPACE, onBranch } from "../workspace/protocol.ts";
import { issues } from "./protocol.ts";

const DEFAULT_PROMPT = "Work on";

export default function addCommands(cli: Cli): void {
  const command = cli
    .command("run")
    .option("--issue <ref>", "start from an issue or pull request, by its number or address, in a new worktree")
    .on("option:issue", () => command.registeredArguments[0]?.argOptional().default(DEFAULT_PROMPT))
    .hook("preAction", (run) => {
      const { issue, thread, worktree } = run.opts();
      if (issue !== undefined && thread === undefined) run.setOptionValue("worktree", worktree ?? true);
    });
  cli.extendRun(async (run, { issue: reference, base }: { issue?: string; base?: string }, peer) => {
    if (reference === undefined) return run;
    const { start, content } = run;
    const cwd = start?.cwd ?? (await readOnce(peer, threadAt(run.thread))).info.cwd;
    const { context, branch, note } = await peer.ask(issues, "read", { cwd, reference });
    const takesBranch = start?.ownFolder?.kit === WORKSPACE && base === undefined;
    if (note && takesBranch) cli.tell(note);
    const ownFolder = takesBranch && branch ? onBranch(branch, context.source) : start?.ownFolder;
    return {
      ...run,
      start: start && { ...start, ownFolder, title: content.text === DEFAULT_PROMPT ? context.label : undefined },
      content: { ...content, text: `${content.text.trimEnd()} [${context.label}]${Prompt.contextBlock(context)}` },
    };
  });
}
