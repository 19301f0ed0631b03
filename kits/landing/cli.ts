import { firstState, readOnce, Refusal } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { canUndo, isOpen, isUndone, type Landing, landings } from "./protocol.ts";
import { detailOf, labelOf } from "./words.ts";

interface Options {
  readonly detach?: boolean;
  readonly json?: boolean;
}

/** Tells of each landing's progress until all are over, and fails unless all have landed. */
async function follow(cli: Cli, peer: Peer, ids: readonly string[], { detach, json }: Options): Promise<void> {
  const seen = new Map<string, Landing>();
  await firstState(peer.watch(landings), (all) => {
    for (const found of all.filter(({ id }) => ids.includes(id))) {
      const [before, detail] = [seen.get(found.id), detailOf(found)];
      seen.set(found.id, found);
      if (before && labelOf(before) === labelOf(found)) continue;
      cli.tell(cli.oneLine(`${found.title}: ${labelOf(found)}.${detail ? ` ${detail}` : ""}`));
      if (found.stage === "left-out" && found.problem?.output) cli.tell(found.problem.output.trimEnd());
    }
    return detach === true || !all.some((found) => ids.includes(found.id) && isOpen(found));
  });
  if (json) cli.printJson(ids.flatMap((id) => seen.get(id) ?? []));
  if (!detach && ids.some((id) => seen.get(id)?.stage !== "landed")) process.exitCode = 1;
}

export default function addCommands(cli: Cli): void {
  const land = cli
    .command("land")
    .helpGroup("One thread:")
    .description("land threads' worktrees on their base, each only if the check passes on the merged result")
    .addHelpText("after", `\nExample:\n  tau land 3f2a 9c41 --check "npm test"`);
  const waiting = (name: string, isDefault = false): typeof land =>
    land
      .command(name, { isDefault })
      .option("--detach", "return once it is queued")
      .option("--json", "print the result as JSON");
  const latestOf = async (
    start: string,
    holds: (found: Landing, all: Landing[]) => boolean,
  ): Promise<Landing | undefined> => {
    const [thread, all] = await Promise.all([
      cli.threadId(start),
      cli.reach().then((peer) => readOnce(peer, landings)),
    ]);
    return all.findLast((found) => found.thread === thread && holds(found, all));
  };

  waiting("start", true)
    .description("queue the threads in that order, and wait; `start` can be left out")
    .argument("<id...>", "the threads; what they have left uncommitted is committed first")
    .option(
      "--check <command>",
      "what must pass on each merge (default: the project's tau.goals/check, or else the thread's last check)",
    )
    .action(async (starts: string[], { check, ...options }: Options & { check?: string }) => {
      const peer = await cli.reach();
      const threads: string[] = [];
      for (const start of starts) threads.push(await cli.threadId(start));
      await follow(cli, peer, await peer.ask(landings, "land", { threads, check }), options);
    });
  land
    .command("list")
    .description("list the queue and the landings that are over, newest first")
    .option("--json", "print them as JSON")
    .action(async ({ json }: Options) => {
      const all = await readOnce(await cli.reach(), landings);
      cli.printList(
        all.map((found) => ({ ...found, undone: isUndone(found, all) })).toReversed(),
        json,
        (found) => [
          found.thread,
          cli.formatTime(found.at),
          labelOf(found) + (found.undone ? " (undone)" : ""),
          found.title,
        ],
        "Nothing has been queued to land.",
      );
    });
  land
    .command("cancel")
    .description("take threads out of the queue, and stop what they are doing for it")
    .argument("<id...>", "the threads")
    .action(async (starts: string[]) => {
      const peer = await cli.reach();
      for (const start of starts) {
        const found = await latestOf(start, isOpen);
        if (!found) throw new Refusal("not-found", `The thread ${start} is not in the landing queue.`);
        await peer.ask(landings, "cancel", { id: found.id });
        const ended = await latestOf(start, ({ id }) => id === found.id);
        cli.tell(cli.oneLine(`${found.title}: ${labelOf(ended ?? found)}.`));
      }
    });
  waiting("undo")
    .description("revert a thread's latest landing, if the check passes without it")
    .argument("<id>", "the thread")
    .option("--no-check", "revert it without running the check")
    .action(async (start: string, { check, ...options }: Options & { check: boolean }) => {
      const found = await latestOf(
        start,
        (one, all) =>
          canUndo(one, all) || (one.stage === "landed" && !one.undoes && !!one.viaRequest && !isUndone(one, all)),
      );
      if (!found) throw new Refusal("not-found", `The thread ${start} has no landing to undo. See \`tau land list\`.`);
      const peer = await cli.reach();
      await follow(cli, peer, [await peer.ask(landings, "undo", { id: found.id, skipsCheck: !check })], options);
    });
}
