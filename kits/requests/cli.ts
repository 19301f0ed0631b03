import { resolve } from "node:path";
import { readOnce, Refusal, threadAt } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { inWorktree } from "../workspace/protocol.ts";
import { requestOptions } from "./api.ts";
import {
  type Comment,
  method,
  type Method,
  type Request,
  requests,
  STATUS,
  type Status,
  type Where,
} from "./protocol.ts";
import { describePlace, describeState, isGreen, VERDICTS } from "./words.ts";

type Command = ReturnType<Cli["command"]>;

interface Options {
  readonly cwd?: string;
  readonly json?: boolean;
  readonly watch?: boolean;
  readonly merge?: boolean;
  readonly method?: Method;
}

const THREAD = "a thread's id (default: the branch of the current folder)";

async function find(cli: Cli, given: string | undefined, { cwd }: Options): Promise<[Peer, Where]> {
  if (given !== undefined && cwd !== undefined) throw new Refusal("invalid", "Give a thread or --cwd, not both.");
  const peer = await cli.reach();
  if (given === undefined) return [peer, { cwd: resolve(cwd ?? ".") }];
  const thread = await cli.threadId(given);
  return [peer, { thread, cwd: (await readOnce(peer, threadAt(thread))).info.cwd }];
}

function requestIn({ request, problem, branch, noun }: Status): Request {
  if (!request) throw new Refusal(problem ? "failed" : "not-found", problem ?? `${branch} has no ${noun}.`);
  return request;
}

function commentRow({ author, verdict, place, body }: Comment): string[] {
  return [author, verdict ? VERDICTS[verdict] : place ? describePlace(place) : "commented", body];
}

async function show(cli: Cli, given: string | undefined, options: Options & { log?: string }): Promise<void> {
  const [peer, where] = await find(cli, given, options);
  const request = requestIn(await peer.ask(requests, "look", { ...where, asked: true }));
  const { number, label, title, base, url, checks } = request;
  if (options.log !== undefined) {
    const check = checks.find(({ name }) => name === options.log);
    if (!check) throw new Refusal("not-found", `${label} has no check named ${options.log}.`);
    return cli.write(`${await peer.ask(requests, "log", { ...where, number, check })}\n`);
  }
  const comments = (await peer.ask(requests, "comments", { ...where, number })) ?? [];
  const watch = where.thread && (await readOnce(peer, threadAt(where.thread))).info.statuses?.[STATUS];
  if (options.json) return cli.printJson({ ...request, comments, watch: watch || undefined });
  const lines = [`${label} ${title}`, `Into ${base}: ${describeState(request)}`, url];
  for (const line of [...lines, ...(watch ? [watch.detail ?? watch.label] : [])]) cli.print(cli.oneLine(line));
  const tables = [checks.map(({ state, name, summary = "" }) => [state, name, summary]), comments.map(commentRow)];
  for (const rows of tables.filter(({ length }) => length > 0)) {
    cli.print("");
    cli.printTable(rows);
  }
}

async function startWatch(
  cli: Cli,
  peer: Peer,
  thread: string,
  { merge = false, method: how }: Options,
): Promise<void> {
  await peer.ask(requests, "watch", { thread, merge, method: how });
  cli.tell(merge ? `Tau merges it when it is ready. \`tau wait ${thread}\` waits for that.` : "Tau is watching it.");
}

async function open(
  cli: Cli,
  given: string | undefined,
  {
    base,
    title,
    body,
    draft,
    ...options
  }: Options & Partial<Pick<Request, "base" | "title" | "body"> & { draft: boolean }>,
): Promise<void> {
  const watches = options.watch || options.merge;
  if (watches && given === undefined) throw new Refusal("invalid", "--watch and --merge need a thread's id.");
  const fields = { title, draft, body: body === "-" ? await cli.readStandardInput() : body };
  const [peer, where] = await find(cli, given, options);
  cli.print(cli.oneLine(requestIn(await peer.ask(requests, "push-and-open", { ...where, base, fields })).url));
  if (watches && where.thread) await startWatch(cli, peer, where.thread, options);
}

async function mergeNow(cli: Cli, given: string | undefined, options: Options & { force?: boolean }): Promise<void> {
  const [peer, where] = await find(cli, given, options);
  const { url, head, label, checks, unpushed } = requestIn(await peer.ask(requests, "look", { ...where, asked: true }));
  const unpassed = checks.filter((check) => !isGreen(check));
  const doubts = [
    ...unpassed.map(({ name, state }) => `${name}: ${state}`),
    ...(unpushed ? ["commits are not pushed"] : []),
  ];
  if (doubts.length > 0 && !options.force)
    throw new Refusal("failed", `${label} is not ready (${doubts.join(", ")}). Pass --force to merge it anyway.`);
  const how = options.method ?? (await peer.ask(requests, "methods", where))[0];
  if (!how) throw new Refusal("forbidden", "You do not have permission to merge in this repository.");
  const { request } = await peer.ask(requests, "merge", { ...where, url, head, method: how });
  cli.tell(request?.state === "merged" ? `Merged ${label}.` : `The server was asked to merge ${label}.`);
}

function addRunOptions(cli: Cli): void {
  cli
    .command("run")
    .option(
      "--pr",
      "when the thread has succeeded, commit, push, create a pull request and watch it; implies --worktree",
    )
    .option("--merge", "with --pr: merge the pull request when it is green and approved");
  cli.extendRun(async (run, { pr, merge, worktree }: Options & { pr?: boolean; worktree?: boolean }, peer) => {
    if (merge && !pr) throw new Refusal("invalid", "--merge goes with --pr.");
    if (!pr) return run;
    const { start, content } = run;
    if (start && !start.cwd.startsWith("~")) {
      // A missing remote or sign-in is better reported before the agent has done its work. A worktree has its own branch.
      const { problem } = await peer.ask(requests, "look", { cwd: start.cwd, asked: true });
      if (problem && !problem.includes("detached")) throw new Refusal("failed", problem);
    }
    return {
      ...run,
      // Tau commits only in a worktree of its own.
      start: start && worktree !== false ? { ...start, ownFolder: start.ownFolder ?? inWorktree() } : start,
      content: { ...content, kitOptions: { ...content.kitOptions, ...requestOptions({ merge }) } },
    };
  });
}

export default function addCommands(cli: Cli): void {
  addRunOptions(cli);
  const request = cli
    .command("request")
    .helpGroup("One thread:")
    .description("create, show, watch and merge a pull request");
  const about = (name: string, description: string): Command =>
    request
      .command(name)
      .description(description)
      .argument("[thread]", THREAD)
      .option("--cwd <dir>", "use this folder's branch");
  const withMethod = (command: Command): Command =>
    command.addOption(
      command
        .createOption("--method <method>", "how to merge (default: the first that the repository allows)")
        .choices(method.options),
    );
  withMethod(
    about("open", "commit a thread's worktree, push the branch, create its pull request and print its address"),
  )
    .option("--title <text>", "the title (default: the first commit's subject)")
    .option("--body <text>", "the description, or - to read it from standard input")
    .option("--base <branch>", "the branch to merge into (default: the worktree's base, or the default branch)")
    .option("--draft", "create it as a draft")
    .option("--watch", "also watch it")
    .option("--merge", "also watch it, and merge it when it is green and approved")
    .action((given: string | undefined, options: Options) => open(cli, given, options));
  about("show", "show a pull request with its checks, reviews and comments")
    .option("--log <check>", "print the end of that check's log instead")
    .option("--json", "print it as JSON")
    .action((given: string | undefined, options: Options) => show(cli, given, options));
  withMethod(request.command("watch"))
    .description("have the agent fix failed checks, comments and conflicts, and push its fixes")
    .argument("<thread>", "a thread's id")
    .option("--merge", "also merge the pull request when it is green and approved")
    .addOption(request.createOption("--off", "stop watching").conflicts(["merge", "method"]))
    .action(async (given: string, options: Options & { off?: boolean }) => {
      const [peer, thread] = [await cli.reach(), await cli.threadId(given)];
      await (options.off ? peer.ask(requests, "unwatch", { thread }) : startWatch(cli, peer, thread, options));
    });
  withMethod(about("merge", "merge a pull request now"))
    .option("--force", "merge even if a check has not passed or commits are not pushed")
    .action((given: string | undefined, options: Options) => mergeNow(cli, given, options));
}
