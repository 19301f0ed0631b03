import { resolve } from "node:path";
import { counted, firstState, readOnce, Refusal } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import { AccessLevel } from "../access/protocol.ts";
import type { Peer } from "../common/api.ts";
import { parseGoal } from "../goals/api.ts";
import {
  formatSpan,
  isRunning,
  type Race,
  raceAt,
  type RaceEntry,
  races,
  raceStart,
  standingOf,
  winnerOf,
} from "./protocol.ts";

type Command = ReturnType<Cli["command"]>;

interface StartOptions {
  readonly cwd?: string;
  readonly base?: string;
  readonly check?: string;
  readonly rounds?: string;
  readonly machine?: string;
  readonly access?: AccessLevel;
  readonly detach?: boolean;
  readonly json?: boolean;
}

/** A model's own id may hold a colon, but only after its provider's slash. */
function entryForModel(label: string): RaceEntry {
  const [, runtime = "pi", model = label] = /^([^/:]+):(.+)$/s.exec(label) ?? [];
  return { runtime, model, label };
}

function show(cli: Cli, race: Race, json: boolean | undefined): void {
  const winner = winnerOf(race);
  if (json) return cli.printJson({ ...race, winner: winner && race.entrants.indexOf(winner) + 1 });
  cli.printTable(
    race.entrants.map((entrant, at) => {
      const { changes, machine, workMs, cost, kept, problem = "" } = entrant;
      const label = entrant.label + (machine ? ` on ${machine.name}` : "");
      const size = changes ? `${counted(changes.files, "file")} +${changes.added} -${changes.removed}` : "";
      const note = kept ? "Kept" : entrant === winner ? "Winner" : problem;
      return [
        String(at + 1),
        label,
        standingOf(entrant),
        size,
        formatSpan(workMs),
        cost > 0 ? `$${cost.toFixed(2)}` : "",
        note,
      ];
    }),
  );
}

/** Tells of each entrant's progress, until all have ended. */
function follow(cli: Cli, peer: Peer, id: string): Promise<Race> {
  const told = new Map<string, string>();
  return firstState(peer.watch(raceAt(id)), ({ entrants }) => {
    for (const entrant of entrants) {
      const { thread, label, stage } = entrant;
      const hint = stage === "asking" ? ". Answer in Tau's page: `tau web`" : "";
      if (told.get(thread) !== stage) cli.tell(`${cli.oneLine(label)}: ${standingOf(entrant)}${hint}`);
      told.set(thread, stage);
    }
    return !entrants.some(isRunning);
  });
}

async function wait(cli: Cli, peer: Peer, id: string, json: boolean | undefined): Promise<void> {
  const race = await follow(cli, peer, id);
  show(cli, race, json);
  const winner = winnerOf(race);
  const isGood = race.check === "" ? race.entrants.some(({ stage }) => stage === "judged") : winner !== undefined;
  if (race.check === "") cli.tell('Nothing was checked. Pass --check, or set "tau.race/check" in a trusted project.');
  cli.tell(
    `\`tau race keep ${id} ${winner ? race.entrants.indexOf(winner) + 1 : "<number>"}\` applies an entrant's changes.`,
  );
  if (!isGood) process.exitCode = 1;
}

function numberIn(text: string): number {
  if (!/^[1-9]\d?$/.test(text)) throw new Refusal("invalid", `An entrant is named by its number, not "${text}".`);
  return Number(text);
}

function addStart(cli: Cli, race: Command): void {
  const entries: RaceEntry[] = [];
  race
    .command("start", { isDefault: true })
    .description("start a race and wait for its end; `start` can be left out")
    .argument("<prompt>", "the prompt, or - to read it from standard input")
    .option("--model <[runtime:]provider/id>", "an entrant; repeatable", (model) => entries.push(entryForModel(model)))
    .option("--runtime <id>", "an entrant on that runtime's default model; repeatable", (runtime) =>
      entries.push({ runtime, label: runtime }),
    )
    .option("--check <command>", "what judges each result (default: the project's tau.race/check)")
    .option("--rounds <n>", "hand a failed check back to its entrant, for this many turns in all (default: 1)")
    .option("--machine <name>", "run the entrants there, or with `auto` each on the least busy ready machine")
    .option("--cwd <dir>", "the project (default: the current folder)")
    .option("--base <ref>", "what every worktree starts from (default: the project's HEAD)")
    .addOption(race.createOption("--access <level>", "what the agents may do").choices(AccessLevel.options))
    .option("--detach", "print only the race's id, once it is stored")
    .option("--json", "print the result as JSON")
    .action(async (given: string, { cwd = ".", base, check, machine, access, detach, json, ...more }: StartOptions) => {
      const { rounds } = parseGoal("", more.rounds);
      const prompt = { text: given === "-" ? await cli.readStandardInput() : given, access, unattended: true };
      const asked = { id: crypto.randomUUID(), cwd: resolve(cwd), base, check, rounds, machine, entries, prompt };
      const start = Refusal.unlessValid(raceStart, asked, "race");
      const peer = await cli.reach();
      await peer.ask(races, "start", start);
      return detach ? cli.print(start.id) : wait(cli, peer, start.id, json);
    });
}

export default function addCommands(cli: Cli): void {
  const { reach } = cli;
  const race = cli
    .command("race")
    .helpGroup("One thread:")
    .description("give one prompt to several models, check each result, and keep one")
    .addHelpText(
      "after",
      `
Example:
  tau race --model openai/gpt-5 --runtime claude-code --check "npm test" "Fix the login bug"`,
    );
  addStart(cli, race);
  const about = (name: string, description: string): Command =>
    race.command(name).description(description).argument("<id>", "the race, as `tau race list` shows it");
  race
    .command("list")
    .description("list the races that have not expired")
    .option("--json", "print them as JSON")
    .action(async ({ json }: StartOptions) =>
      cli.printList(
        await (await reach()).ask(races, "list", {}),
        json,
        ({ id, at, title, entrants, expiresAt }) => {
          const state = entrants.some(isRunning)
            ? "running"
            : expiresAt
              ? `until ${cli.formatTime(expiresAt)}`
              : "undecided";
          return [id, cli.formatTime(at), state, title];
        },
        "There are no races.",
      ),
    );
  about("show", "show how a race stands")
    .option("--wait", "wait for its end first")
    .option("--json", "print it as JSON")
    .action(async (id: string, options: StartOptions & { wait?: boolean }) => {
      const peer = await reach();
      return options.wait
        ? wait(cli, peer, id, options.json)
        : show(cli, await readOnce(peer, raceAt(id)), options.json);
    });
  about("diff", "print an entrant's changes as a patch")
    .argument("<number>", "the entrant")
    .action(async (id: string, number: string) =>
      cli.write(await (await reach()).ask(raceAt(id), "diff", { entrant: numberIn(number) })),
    );
  about("keep", "apply an entrant's changes to the project, uncommitted, and stop the others")
    .argument("<number>", "the entrant")
    .action(async (id: string, number: string) => {
      const { folder, files } = await (await reach()).ask(raceAt(id), "keep", { entrant: numberIn(number) });
      cli.tell(`Changed ${counted(files, "file")} in ${folder}. The others can be kept for 14 days.`);
    });
  about("check", "judge an entrant's worktree anew")
    .argument("<number>", "the entrant")
    .action(async (id: string, number: string) => {
      const peer = await reach();
      await peer.ask(raceAt(id), "check-again", { entrant: numberIn(number) });
      await wait(cli, peer, id, false);
    });
  about("stop", "stop every entrant and check").action(async (id: string) =>
    (await reach()).ask(raceAt(id), "stop", {}),
  );
  about("discard", "stop it, and remove its worktrees in 14 days").action(async (id: string) =>
    (await reach()).ask(raceAt(id), "discard", {}),
  );
}
