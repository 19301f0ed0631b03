import { host, readOnce, Refusal, service } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { definition, type ScheduleRow, schedules, type Timing } from "./protocol.ts";
import { describeRun, describeTiming, localTimeZone } from "./words.ts";

interface AddOptions {
  readonly cron?: string;
  readonly at?: string;
  readonly timeZone?: string;
  readonly worktree?: boolean;
  readonly base?: string;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?$/i;

function timeOf(text: string): number {
  const [, day = ""] = ISO_TIME.exec(text) ?? [];
  const at = Date.parse(text.replace(",", ".").replace(/(:\d\d(\.\d+)?[+-]\d\d)$/, "$1:00"));
  // JavaScript reads 30 February as a day in March.
  if (day === "" || Number.isNaN(at) || !new Date(day).toISOString().startsWith(day))
    throw new Refusal("invalid", `"${text}" is not an ISO 8601 time, such as 2030-01-31T09:00 or 2030-01-31T08:00Z.`);
  return at;
}

function timingOf({ cron, at, timeZone = localTimeZone() }: AddOptions): Timing {
  if (cron !== undefined) return { cron, timeZone };
  if (at !== undefined) return { at: timeOf(at), timeZone };
  throw new Refusal("invalid", "A schedule needs --cron or --at.");
}

function describeNext(cli: Cli, { paused, nextAt }: ScheduleRow): string {
  return paused ? "paused" : nextAt === undefined ? "no further run" : `next at ${cli.formatTime(nextAt)}`;
}

async function offerService(cli: Cli, peer: Peer): Promise<void> {
  const { file, obstacle } = await peer.ask(service, "status", {});
  if (file !== undefined) return;
  const offer = obstacle === undefined ? " `tau service install` keeps one running." : "";
  cli.tell(`Schedules run only while Tau is running. A run that was missed starts the next time Tau does.${offer}`);
}

export default function addCommands(cli: Cli): void {
  const group = cli.command("schedule").helpGroup("All threads:").description("start a thread at set times");
  const add = group
    .command("add")
    .summary("add a schedule")
    .description(
      "Add a schedule. Each run is a new thread. It works in a new worktree unless you pass --no-worktree, and in the sandbox or with your stricter default unless you pass --access.",
    )
    .argument("<name>", "what the schedule is called")
    .argument("<prompt>", "the prompt of each run, or - to read it from standard input")
    .option("--cron <expr>", 'when it runs, such as "0 9 * * 1-5" for weekdays at nine')
    .addOption(group.createOption("--at <time>", "run once, at this ISO 8601 time").conflicts(["cron", "timeZone"]))
    .option("--time-zone <zone>", "the time zone of --cron, such as Europe/Berlin (default: this computer's)");
  const describe = cli.takeRunOptions(add);
  add.action(async (name: string, text: string, options: AddOptions) => {
    const timing = timingOf(options);
    const { worktree = true, base } = options;
    const { start, content } = await describe(text, { ...options, worktree });
    const peer = await cli.reach();
    // A model belongs to one runtime, so that must not change with the default.
    const runtime = start?.runtime ?? (content.model && (await readOnce(peer, host)).defaultRuntime);
    const given = { name, timing, start: { ...start, runtime, worktree, base }, content };
    const id = crypto.randomUUID();
    const row = await peer.ask(schedules, "save", { id, ...Refusal.unlessValid(definition, given, "schedule") });
    cli.tell(`Added "${row.name}": ${describeNext(cli, row)}.`);
    await offerService(cli, peer);
  });

  group
    .command("list", { isDefault: true })
    .description("list the schedules, with their next times and last runs")
    .option("--json", "print JSON")
    .action(async ({ json }: { json?: boolean }) =>
      cli.printList(
        await readOnce(await cli.reach(), schedules),
        json,
        (row) => [
          row.name,
          describeTiming(row.timing),
          describeNext(cli, row),
          row.lastRun ? describeRun(row.lastRun) : "",
        ],
        "There is no schedule. `tau schedule add` makes one.",
      ),
    );

  const named = (name: string, description: string): typeof group =>
    group.command(name).description(description).argument("<name>", "the schedule");
  named("runs", "list a schedule's last 100 runs, newest first")
    .option("--json", "print JSON")
    .action(async (name: string, { json }: { json?: boolean }) =>
      cli.printList(
        await (await cli.reach()).ask(schedules, "runs", { name }),
        json,
        (run) => [cli.formatTime(run.dueAt), run.threadId ?? "", describeRun(run)],
        `"${name}" has not run yet.`,
      ),
    );
  named("run", "start a run now, and print its thread's id").action(async (name: string) =>
    cli.print(await (await cli.reach()).ask(schedules, "run", { name })),
  );
  const setPaused = (paused: boolean) => async (name: string) => {
    const row = await (await cli.reach()).ask(schedules, "pause", { name, paused });
    cli.tell(`"${name}": ${describeNext(cli, row)}.`);
  };
  named("pause", "start no further run until it is resumed").action(setPaused(true));
  named("resume", "go on with the next time").action(setPaused(false));
  named("remove", "remove a schedule; its threads stay").action(async (name: string) =>
    (await cli.reach()).ask(schedules, "remove", { name }),
  );
}
