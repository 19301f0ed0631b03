import { Refusal, threads } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import { inWorktree } from "../workspace/protocol.ts";
import { awaited, chainOptions, KIT, needsWorktree } from "./protocol.ts";

export default function addCommands(cli: Cli): void {
  cli
    .command("run")
    .option(
      "--after <id>",
      "wait for this thread to succeed, and start from its work; repeatable. A new thread then runs in the sandbox or with your stricter default, unless you pass --access",
      (id: string, earlier: string[] | undefined) => [...(earlier ?? []), id],
    );
  cli.extendRun(async (run, options: { after?: string[]; worktree?: boolean; base?: string }, peer) => {
    if (!options.after) return run;
    const ids = [...new Set(await Promise.all(options.after.map((start) => cli.threadId(start))))];
    if (ids.includes(run.thread)) throw new Refusal("invalid", "A thread cannot wait for itself.");
    const rows = await peer.ask(threads, "rows", { ids });
    const missing = ids.find((id) => !rows.some((row) => row.id === id));
    if (missing !== undefined) throw new Refusal("not-found", `There is no thread ${missing}.`);
    const after = await Promise.all(rows.map((row) => awaited(peer, row)));
    const given = { after, keepsBase: options.base !== undefined, merges: !run.start && options.worktree !== false };
    const blocked = { kit: KIT, options: Refusal.unlessValid(chainOptions, given, "--after") };
    const content = { ...run.content, blocked, background: true };
    if (!run.start) return { ...run, content };
    const isWanted = options.worktree !== false && needsWorktree(rows, run.start.cwd);
    const { ownFolder = isWanted ? inWorktree() : undefined } = run.start;
    const maxAccess = content.access ? undefined : "sandbox";
    return { ...run, start: { ...run.start, ownFolder }, content: { ...content, maxAccess } };
  });
}
