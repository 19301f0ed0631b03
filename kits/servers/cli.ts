import { resolve } from "node:path";
import { readOnce, Refusal, threadAt } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { describeState, isLive, logOf, type ProcessInfo, servers } from "./protocol.ts";

const FAILURE_LOG_LINES = 20;

interface Options {
  readonly cwd?: string;
  readonly thread?: string;
  readonly json?: boolean;
  readonly all?: boolean;
  readonly follow?: boolean;
}

async function reachFolder(cli: Cli, { cwd = ".", thread }: Options): Promise<{ peer: Peer; cwd: string }> {
  const peer = await cli.reach();
  return { peer, cwd: thread === undefined ? resolve(cwd) : (await readOnce(peer, threadAt(thread))).info.cwd };
}

/** An id names a process in any folder. */
async function findProcess(cli: Cli, name: string, options: Options): Promise<{ peer: Peer; info: ProcessInfo }> {
  const { peer, cwd } = await reachFolder(cli, options);
  const here = await peer.ask(servers, "list", { cwd });
  const info =
    here.find((other) => other.name === name) ??
    here.find((other) => other.name.toLowerCase() === name.toLowerCase()) ??
    (await peer.ask(servers, "list", {})).find(({ id }) => id === name);
  if (info) return { peer, info };
  throw new Refusal(
    "not-found",
    `Nothing named ${JSON.stringify(name)} has been started in ${cwd}. See \`tau script list\`.`,
  );
}

async function list(cli: Cli, options: Options): Promise<void> {
  const { peer, cwd } = await reachFolder(cli, options);
  const started = await peer.ask(servers, "list", options.all ? {} : { cwd });
  const { scripts = [], problems = [] } = options.all ? {} : await peer.ask(servers, "scripts", { cwd });
  const others = scripts.filter(({ name }) => !started.some((info) => info.name === name));
  const rows = [
    ...started,
    ...others.map(({ name, command, isServer }) => ({
      kind: isServer ? "server" : "script",
      name,
      command,
      cwd,
      state: "stopped",
      ports: [],
    })),
  ];
  for (const problem of problems) cli.tell(problem);
  cli.printList(
    rows,
    options.json,
    (row) => [
      "id" in row && (row.kind === "background" || options.all) ? row.id : row.name,
      "id" in row ? describeState(row) : "Not started",
      row.command,
      ...(options.all ? [row.cwd] : []),
    ],
    options.all ? "Nothing has been started." : `${cwd} has no scripts.`,
  );
}

async function start(cli: Cli, name: string, options: Options, restart: boolean): Promise<void> {
  const { peer, cwd } = await reachFolder(cli, options);
  const id = await peer.ask(servers, "start", { cwd, name, thread: options.thread, restart });
  const info = await peer.ask(servers, "await-start", { id });
  if (info.state === "failed") {
    cli.tell((await readOnce(peer, logOf(id))).trimEnd().split("\n").slice(-FAILURE_LOG_LINES).join("\n"));
    throw new Refusal("failed", `${info.name}: ${describeState(info)}`);
  }
  if (options.json) cli.printJson(info);
  else if (info.url) cli.print(info.url);
  else cli.tell(`${info.name}: ${describeState(info)}. \`tau script logs\` shows its output.`);
}

async function stop(cli: Cli, name: string, options: Options): Promise<void> {
  const { peer, info } = await findProcess(cli, name, options);
  await peer.ask(servers, "stop", { id: info.id });
  cli.tell(isLive(info) ? `Stopped ${info.name}.` : `${info.name} was not running.`);
}

async function logs(cli: Cli, name: string, options: Options): Promise<void> {
  const { peer, info } = await findProcess(cli, name, options);
  if (info.kind === "background")
    throw new Refusal("invalid", "An agent started that in its own shell, so Tau has no log of it.");
  if (!options.follow) return cli.write(await readOnce(peer, logOf(info.id)));
  const [log, all] = [peer.watch(logOf(info.id)), peer.watch(servers)];
  await new Promise<void>((ended) => {
    const endIfOver = (): void => {
      if (log.current.status === "loading" || all.current.status === "loading") return;
      if (all.current.status !== "ready" || !all.current.state.some((other) => other.id === info.id && isLive(other)))
        ended();
    };
    log.subscribe((text) => {
      if (log.current.status === "ready") cli.write(text ?? log.current.state);
      endIfOver();
    });
    all.subscribe(endIfOver);
  });
}

export default function addCommands(cli: Cli): void {
  const script = cli
    .command("script")
    .helpGroup("Projects:")
    .description("list, start and stop a folder's scripts and servers");
  const add = (usage: string, description: string): ReturnType<Cli["command"]> =>
    script
      .command(usage, { isDefault: usage === "list" })
      .description(description)
      .option("--cwd <folder>", "the folder (default: the current one)")
      .addOption(script.createOption("--thread <id>", "use that thread's folder").conflicts("cwd"))
      .hook("preAction", async (command) => {
        const { thread } = command.opts<Options>();
        if (thread !== undefined) command.setOptionValue("thread", await cli.threadId(thread));
      });
  add("list", "list the scripts, and what runs there")
    .option("--all", "list what has been started in any folder")
    .option("--json", "print [{ id, kind, name, command, cwd, state, ports, url }]")
    .action((options: Options) => list(cli, options));
  for (const [verb, description] of [
    ["start", "start a script unless it is already running, and print its address"],
    ["restart", "stop a script if it runs, and start it"],
  ] as const)
    add(`${verb} <name>`, description)
      .option("--json", "print it as `list` does")
      .action((name: string, options: Options) => start(cli, name, options, verb === "restart"));
  add("stop <name>", "stop a script, or a background command by its id").action((name: string, options: Options) =>
    stop(cli, name, options),
  );
  add("logs <name>", "print the end of a script's output")
    .option("-f, --follow", "keep printing until it ends")
    .action((name: string, options: Options) => logs(cli, name, options));
}
