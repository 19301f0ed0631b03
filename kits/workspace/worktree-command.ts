import { basename, resolve } from "node:path";
import { counted, readOnce, Refusal, threadAt, threads } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { type UpdateRequest, workspace } from "./protocol.ts";
import { awaitsTrustIn } from "./run-folder.ts";
import {
  describeDistance,
  describeLines,
  describeSize,
  describeState,
  describeUpdate,
  isRemovable,
  nameOf,
  promptToResolve,
} from "./words.ts";

interface Options {
  readonly cwd?: string;
  readonly json?: boolean;
}

const TARGET = "a worktree's name, branch or path, or a thread's id (default: the current folder)";

/** The folder that the user means, and the thread if that is what was named. */
async function find(
  peer: Peer,
  named: string | undefined,
  options: Options,
): Promise<{ cwd: string; thread?: string }> {
  const cwd = resolve(options.cwd ?? ".");
  if (named === undefined) return { cwd };
  if (named === "") throw new Refusal("invalid", "Name a worktree or a thread.");
  if (/^(\.|[/\\]|\w:)/.test(named)) return { cwd: resolve(cwd, named) };
  const listed = (await peer.ask(workspace, "checkout", { cwd }))
    ? await peer.ask(workspace, "worktrees", { cwd })
    : [];
  const found = listed.find(({ path, branch }) => named === branch || named === basename(path));
  if (found) return { cwd: found.path };
  const thread = await peer.ask(threads, "resolve", { start: named }).catch((error: unknown) => {
    throw Refusal.is(error, "not-found")
      ? new Refusal("not-found", `There is no worktree or thread ${named}. \`tau worktree list\` shows this project's.`)
      : error;
  });
  return { cwd: (await readOnce(peer, threadAt(thread))).info.cwd, thread };
}

async function list(cli: Cli, options: Options): Promise<void> {
  const peer = await cli.reach();
  const listed = await peer.ask(workspace, "worktrees", await find(peer, undefined, options));
  const rows = await Promise.all(
    listed.map(async (row) => ({ ...row, bytes: await peer.ask(workspace, "worktree-size", { cwd: row.path }) })),
  );
  cli.printList(
    rows,
    options.json,
    (row) => [
      row.branch ?? basename(row.path),
      describeState(row),
      describeSize(row.bytes),
      row.threads[0]?.title ?? "No thread",
    ],
    "This project has no worktrees. `tau run --worktree` makes one.",
  );
}

async function status(cli: Cli, named: string | undefined, options: Options): Promise<void> {
  const peer = await cli.reach();
  const { cwd } = await find(peer, named, options);
  const checkout = await peer.ask(workspace, "checkout", { cwd });
  if (!checkout) throw new Refusal("invalid", `${cwd} is not in a Git repository.`);
  const overlaps = checkout.isBare ? [] : await peer.ask(workspace, "overlaps", { cwd });
  if (options.json) return cli.printJson({ ...checkout, overlaps });
  cli.print(`${nameOf(checkout)} in ${cli.quotedPath(checkout.root)}`);
  for (const distance of [checkout.base, checkout.upstream]) if (distance) cli.print(describeDistance(distance));
  cli.print(`${counted(checkout.changed, "file")} changed`);
  for (const { thread, files } of overlaps) {
    cli.print(`The thread "${cli.oneLine(thread.title)}" changes the same lines:`);
    for (const file of files) cli.print(`  ${cli.quotedPath(describeLines(file))}`);
  }
}

interface UpdateOptions extends Options {
  readonly merge?: boolean;
  readonly rebase?: boolean;
  readonly resolve?: boolean;
}

async function update(
  cli: Cli,
  from: UpdateRequest["from"],
  named: string | undefined,
  options: UpdateOptions,
): Promise<void> {
  const peer = await cli.reach();
  const { cwd, thread: given } = await find(peer, named, options);
  const method = options.merge ? "merge" : options.rebase ? "rebase" : undefined;
  const result = await peer.ask(workspace, "update", { cwd, from, method });
  if (options.json) cli.printJson(result);
  else
    for (const line of [describeUpdate(result), ...result.files.map((path) => `  ${cli.quotedPath(path)}`)])
      cli.print(line);
  if (result.files.length === 0) return;
  process.exitCode = 1;
  if (!options.resolve) return cli.tell("Nothing has been changed. Add --resolve to ask the agent to do it.");
  const root = (await peer.ask(workspace, "checkout", { cwd }))?.root;
  const thread =
    given ?? (await peer.ask(workspace, "worktrees", { cwd })).find(({ path }) => path === root)?.threads[0]?.id;
  if (thread === undefined) throw new Refusal("not-found", "Name the thread that should resolve it.");
  const { info } = await readOnce(peer, threadAt(thread));
  await peer.ask(threadAt(thread), "prompt", { text: promptToResolve(result, info.cwd === root ? undefined : root) });
  cli.tell(`The thread ${thread} has been asked to resolve it.`);
}

async function removeMerged(cli: Cli, peer: Peer, cwd: string): Promise<void> {
  const paths = (await peer.ask(workspace, "worktrees", { cwd })).filter(isRemovable).map(({ path }) => path);
  if (paths.length === 0) return cli.tell("No worktree is both merged and free of uncommitted changes.");
  const { removed, kept } = await peer.ask(workspace, "remove-merged", { cwd, paths });
  for (const path of removed) cli.print(`Removed ${cli.quotedPath(path)}`);
  for (const { path, reason } of kept) cli.tell(`${cli.quotedPath(path)} stays. ${reason}`);
  if (kept.length > 0) process.exitCode = 1;
}

async function remove(
  cli: Cli,
  named: string[],
  options: Options & { merged?: boolean; teardown: boolean },
): Promise<void> {
  if (named.length > 0 === Boolean(options.merged))
    throw new Refusal("invalid", "Either name the worktrees to remove, or pass --merged.");
  const peer = await cli.reach();
  const warn = async (cwd: string): Promise<void> => {
    if (options.teardown && (await awaitsTrustIn(peer, cwd, "teardown")))
      cli.tell("The project is not trusted, so its teardown script will not run.");
  };
  if (options.merged) {
    const { cwd } = await find(peer, undefined, options);
    return warn(cwd).then(() => removeMerged(cli, peer, cwd));
  }
  // All are found first, since the current folder may be among them.
  for (const { cwd } of await Promise.all(named.map((name) => find(peer, name, options)))) {
    const checkout = await peer.ask(workspace, "checkout", { cwd }).catch(Refusal.ignore("not-found"));
    const root = checkout?.root ?? cwd;
    await warn(cwd);
    await peer.ask(workspace, "remove", { cwd: root, skipTeardown: !options.teardown });
    cli.print(`Removed ${cli.quotedPath(root)}`);
  }
}

export function addWorktreeCommand(cli: Cli): void {
  const worktree = cli
    .command("worktree")
    .helpGroup("All threads:")
    .description("list, update and remove a project's worktrees");
  const add = (name: string, description: string): ReturnType<Cli["command"]> =>
    worktree
      .command(name, { isDefault: name === "list" })
      .description(description)
      .option("--cwd <dir>", "the project (default: the current folder)");
  add("list", "list the worktrees with their state, size and thread")
    .allowExcessArguments(false)
    .option("--json", "print them as JSON")
    .action((options: Options) => list(cli, options));
  add("status", "show how far a checkout is ahead and behind, and which threads change the same lines")
    .argument("[worktree]", TARGET)
    .option("--json", "print it as JSON")
    .action((named: string | undefined, options: Options) => status(cli, named, options));
  add("fetch", "fetch all remotes").action(async (options: Options) => {
    const peer = await cli.reach();
    await peer.ask(workspace, "fetch", await find(peer, undefined, options));
  });
  for (const [name, from] of [
    ["update", "base"],
    ["pull", "upstream"],
  ] as const)
    add(name, `get the new commits of the ${from === "base" ? "worktree's base" : "branch's upstream"}`)
      .argument("[worktree]", TARGET)
      .addOption(worktree.createOption("--merge", "merge, regardless of the repository's setting").conflicts("rebase"))
      .option("--rebase", "rebase, regardless of the repository's setting")
      .option("--resolve", "if there is a conflict, ask the thread's agent to resolve it")
      .option("--json", "print the outcome as JSON")
      .action((named: string | undefined, options: UpdateOptions) => update(cli, from, named, options));
  add("remove", "remove worktrees; their ignored files can be restored with `tau restore`")
    .argument("[worktrees...]", "their names, branches or paths, or their threads' ids")
    .addOption(
      worktree.createOption("--merged", "all that are merged and have no uncommitted changes").conflicts("teardown"),
    )
    .option("--no-teardown", "do not run the teardown script")
    .action((named: string[], options: Parameters<typeof remove>[2]) => remove(cli, named, options));
}
