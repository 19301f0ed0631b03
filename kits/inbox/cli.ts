import { isDeepStrictEqual } from "node:util";
import { firstState, machines, messageOf, peerOn, readOnce } from "tau/kit";
import type { Cli } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { byUrgency } from "./items.ts";
import { inbox, type InboxItem } from "./protocol.ts";

interface Options {
  readonly json?: boolean;
  readonly follow?: boolean;
  readonly machine?: string;
  readonly local?: boolean;
}

/** `machine` is the name of another machine. */
type Row = InboxItem & { machine?: string };

/** A command that is cut short must not look whole, since the user may approve it from here. */
const cut = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;

function cellsOf({ threadId, reason, title, detail, machine, question }: Row): string[] {
  const about = [detail, question?.detail?.kind === "code" ? question.detail.text : undefined]
    .filter(Boolean)
    .join(" ");
  const shown = cut(title, 50);
  return [threadId, reason, machine === undefined ? shown : `${shown} (on ${machine})`, cut(about, 200)];
}

async function otherMachines(peer: Peer, { machine, local }: Options): Promise<{ id: string; name: string }[]> {
  return machine !== undefined || local ? [] : readOnce(peer, machines);
}

async function list(cli: Cli, options: Options): Promise<void> {
  const peer = await cli.reach();
  const remote = (await otherMachines(peer, options)).map(async ({ id, name }): Promise<Row[]> => {
    try {
      const [checked] = await peer.ask(machines, "check", { id });
      if (checked?.status !== "online") throw new Error(checked?.problem);
      return (await readOnce(peerOn(peer, id), inbox)).map((item) => ({ ...item, machine: name }));
    } catch (error) {
      cli.tell(cli.oneLine(`The threads on ${name} are left out. ${messageOf(error)}`));
      return [];
    }
  });
  const rows = (await Promise.all([readOnce(peer, inbox), ...remote])).flat();
  cli.printList(rows.toSorted(byUrgency), options.json, cellsOf, "Nothing needs you.");
}

/** Prints what is there, and then each change. It rejects once that host refuses. */
async function followOne(cli: Cli, peer: Peer, { json }: Options, machine?: string): Promise<void> {
  let known = new Map<string, InboxItem>();
  const report = (type: "added" | "changed" | "removed", item: InboxItem): void => {
    if (json) cli.printJson({ type, ...item, machine });
    else cli.printTable([[type, ...cellsOf({ ...item, machine })]]);
  };
  await firstState(peer.watch(inbox), (items) => {
    const before = known;
    known = new Map(items.map((item) => [item.threadId, item]));
    for (const [thread, item] of before) if (!known.has(thread)) report("removed", item);
    for (const [thread, item] of known)
      if (!isDeepStrictEqual(item, before.get(thread))) report(before.has(thread) ? "changed" : "added", item);
  });
}

async function follow(cli: Cli, options: Options): Promise<void> {
  const peer = await cli.reach();
  for (const { id, name } of await otherMachines(peer, options))
    followOne(cli, peerOn(peer, id), options, name).catch((error: unknown) =>
      cli.tell(cli.oneLine(`The threads on ${name} are left out. ${messageOf(error)}`)),
    );
  await followOne(cli, peer, options);
}

export default function addCommands(cli: Cli): void {
  const command = cli
    .command("inbox")
    .helpGroup("All threads:")
    .description("list the threads that need you, on all your machines, most urgent first")
    .option("--json", "print [{ threadId, title, reason, detail, question, machine }]")
    .option("--follow", "keep printing what is added, changed and removed, one a line")
    .option("--local", "leave out other machines")
    .allowExcessArguments(false)
    .action((options: Options) => (options.follow ? follow(cli, options) : list(cli, options)));
  command
    .command("dismiss")
    .description("take threads out of the inbox until something new happens in them")
    .argument("<id...>", "the threads' ids, or any unique start of each")
    .action(async (starts: string[]) => {
      const peer = await cli.reach();
      for (const thread of await Promise.all(starts.map(cli.threadId))) await peer.ask(inbox, "dismiss", { thread });
    });
}
