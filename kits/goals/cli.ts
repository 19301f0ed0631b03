import { counted, Refusal } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import { type Goal, goalOptions, goals, parseGoal } from "./protocol.ts";
import { statusOf } from "./status.ts";

const ROUNDS = ["--rounds <n>", "give up after this many turns (default: 10, or the setting)"] as const;

function printGoal({ print, oneLine }: Cli, goal: Goal): void {
  const { label, detail } = statusOf(goal) ?? { label: "The check did not run" };
  print(oneLine(`${label}: ${goal.check}`));
  if (detail) print(oneLine(detail));
  for (const { round, problem = "The check passed.", changed } of goal.results) {
    const changes = changed === undefined ? "" : `${counted(changed, "file")} changed. `;
    print(`${round === 0 ? "At the start" : `Round ${round}`}: ${changes}${problem}`);
  }
  const output = (goal.output ?? goal.results.at(-1)?.output)?.trimEnd();
  if (output) print(`\n${output}`);
}

export default function addCommands(cli: Cli): void {
  cli
    .command("run")
    .option("--until <check>", "run this shell command after each turn, and hand a failure back to the agent")
    .option("--no-until", "do not run the project's default check")
    .option(...ROUNDS);
  cli.extendRun((run, { until, rounds }: { until?: string | false; rounds?: string }) => {
    if (rounds !== undefined && typeof until !== "string") throw new Refusal("invalid", "--rounds goes with --until.");
    if (until === undefined) return run;
    if (until !== false && until.trim() === "") throw new Refusal("invalid", "--until needs a command.");
    const kitOptions = { ...run.content.kitOptions, ...goalOptions(parseGoal(until || "", rounds)) };
    return { ...run, content: { ...run.content, kitOptions } };
  });

  const command = cli.command("goal").helpGroup("One thread:").description("show or start a thread's goal");
  command
    .command("show", { isDefault: true })
    .description("print the rounds of a thread's latest goal, and its check's last output")
    .argument("<id>", "the thread's id, or any unique start of it")
    .option("--json", "print it as JSON, or null")
    .action(async (id: string, { json }: { json?: boolean }) => {
      const goal = await (await cli.reach()).ask(goals, "latest", { thread: await cli.threadId(id) });
      if (json) cli.printJson(goal);
      else if (goal) printGoal(cli, goal);
      else cli.tell("This thread has had no goal.");
    });
  command
    .command("start")
    .description("check a thread now, and hand each failure back to its agent; `tau wait` waits for the end")
    .argument("<id>", "the thread's id, or any unique start of it")
    .argument("[check]", "a shell command (default: that of its last goal, or the project's)")
    .option(...ROUNDS)
    .action(async (id: string, check: string | undefined, { rounds }: { rounds?: string }) => {
      const goal = { ...parseGoal(check ?? "", rounds), check };
      await (await cli.reach()).ask(goals, "start", { ...goal, thread: await cli.threadId(id) });
    });
}
