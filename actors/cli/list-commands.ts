import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { listThreads } from "../../machines/client/link/watching.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { type ThreadRow, threadStatus } from "../../machines/protocol/thread.ts";
import { threads, type TrashedThread } from "../../machines/protocol/threads.ts";
import { counted, shortPath } from "../../machines/words.ts";
import { formatTime, printList, tell } from "./output.ts";

const MAX_LIMIT = 5000;
function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_LIMIT)
    throw new InvalidArgumentError(`It must be a number from 1 to ${MAX_LIMIT}.`);
  return Number(text);
}

function parseStatuses(text: string, earlier: string[] = []): string[] {
  const given = text.split(",").map((status) => status.trim());
  if (given.every((status) => threadStatus.safeParse(status).success)) return [...earlier, ...given];
  throw new InvalidArgumentError(`It must be one or more of ${threadStatus.options.join(", ")}, separated by commas.`);
}

/** Each status of a kit also gets a field of its own name, such as `check`, for scripts to compare. */
function withStates(row: ThreadRow): ThreadRow {
  const states = Object.entries(row.statuses ?? {}).map(([name, { state }]): [string, string] => [name, state]);
  return { ...row, ...Object.fromEntries(states.filter(([name]) => !(name in row))) };
}

async function inTrash(peer: Peer, start: string): Promise<TrashedThread> {
  const found = (await peer.ask(threads, "trashed", {})).filter(({ id }) => start !== "" && id.startsWith(start));
  const [first] = found.toSorted((a, b) => a.id.length - b.id.length);
  if (!first) throw new Refusal("not-found", `There is no thread ${start} in the trash.`);
  if (found.length === 1 || first.id === start) return first;
  throw new Refusal("invalid", `Several threads in the trash have an id that starts with ${start}.`);
}

export function addListCommands(program: Command, reach: () => Promise<Peer>): void {
  program
    .command("threads")
    .description("list every thread, newest first")
    .option("--status <list>", `only these, separated by commas: ${threadStatus.options.join(", ")}`, parseStatuses)
    .option("--json", "print [{ id, title, cwd, runtime, status, queued, updatedAt, parent, check }]")
    .action(async ({ json, status: wanted }: { json?: boolean; status?: string[] }) => {
      const cells = ({ id, status, queued, statuses = {}, cwd, title }: ThreadRow): string[] => [
        id,
        [queued > 0 ? `${status} +${queued}` : status, ...Object.values(statuses).map(({ label }) => label)].join(", "),
        shortPath(cwd, homedir()),
        title,
      ];
      const all = await listThreads(await reach(), { children: true, complete: true });
      const rows = all.filter(({ status }) => wanted?.includes(status) ?? true);
      const nothing = wanted
        ? `No thread is ${wanted.join(" or ")}.`
        : 'There are no threads yet. Start one with `tau run "…"`.';
      printList(rows.map(withStates), json, cells, nothing);
    });

  program
    .command("search")
    .description("find text in the titles, prompts, replies and tool calls of all threads")
    .argument("<text...>", "the exact text to find, ignoring case")
    .option("--limit <n>", "the maximum number of results", parseLimit, 100)
    .option("--json", "print [{ threadId, title, snippet, cwd, project, entry }]")
    .action(async (words: string[], { json, limit }: { json?: boolean; limit: number }) => {
      const hits = await (await reach()).ask(threads, "search", { text: words.join(" "), limit, complete: true });
      printList(
        hits,
        json,
        ({ threadId, title, snippet }) => [threadId, Array.from(title).slice(0, 40).join(""), snippet],
        "Nothing was found.",
      );
      if (hits.length === limit) tell(`These are the newest ${limit} results. Use --limit to see more.`);
    });

  program
    .command("models")
    .description("list the models that are set up")
    .option("--runtime <id>", "the agent whose models to list", "pi")
    .option("--json", "print [{ key, name, provider, contextWindow, thinkingLevels }]")
    .action(async ({ json, runtime }: { json?: boolean; runtime: string }) => {
      const { models, defaultModel, problem } = await (
        await reach()
      ).ask(modelsOf(runtime), "refresh", { force: true });
      if (problem) tell(problem);
      printList(
        models,
        json,
        ({ key, name }) => [key, key === defaultModel ? `${name} (default)` : name],
        "No model is set up. Run `tau doctor` to see how to add one.",
      );
    });

  program
    .command("relocate")
    .description("update a project's threads after its folder has moved")
    .argument("<old>", "the folder's old path")
    .argument("<new>", "the folder's new path")
    .action(async (from: string, to: string) => {
      const moved = await (await reach()).ask(threads, "relocate", { from: resolve(from), to: resolve(to) });
      tell(`${counted(moved.threads, "thread")} now ${moved.threads === 1 ? "runs" : "run"} in ${resolve(to)}.`);
    });

  const trash = program.command("trash").description("list, restore or purge deleted threads");
  trash
    .command("list", { isDefault: true })
    .description("list the deleted threads")
    .option("--json", "print [{ id, title, cwd, purgeAt, stays }]")
    .action(async ({ json }: { json?: boolean }) => {
      const trashed = await (await reach()).ask(threads, "trashed", {});
      printList(
        trashed,
        json,
        ({ id, purgeAt, title }) => [id, `until ${formatTime(purgeAt)}`, title],
        "The trash is empty.",
      );
    });
  trash
    .command("restore")
    .description("restore a deleted thread")
    .argument("<id>")
    .action(async (start: string) => {
      const peer = await reach();
      await peer.ask(threads, "restore", { id: (await inTrash(peer, start)).id });
    });
  trash
    .command("purge")
    .description("permanently delete a thread, and list any copies that remain")
    .argument("<id>")
    .action(async (start: string) => {
      const peer = await reach();
      const { id, stays } = await inTrash(peer, start);
      await peer.ask(threads, "purge", { id });
      stays.forEach(tell);
    });
}
