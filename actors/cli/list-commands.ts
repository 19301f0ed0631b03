import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import type { ThreadRow } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { counted, shortPath } from "../../machines/words.ts";
import { formatTime, printList, tell } from "./output.ts";

const PAGE_ROWS = 5000;

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > PAGE_ROWS)
    throw new InvalidArgumentError(`It is a number from 1 to ${PAGE_ROWS}.`);
  return Number(text);
}

async function allThreads(peer: Peer): Promise<ThreadRow[]> {
  const rows: ThreadRow[] = [];
  for (let more = true; more;) {
    const page = await peer.ask(threads, "list", {
      limit: PAGE_ROWS,
      after: rows.at(-1),
      children: true,
      complete: true,
    });
    rows.push(...page.rows);
    more = page.more;
  }
  return rows;
}

export function addListCommands(program: Command, reach: () => Promise<Peer>): void {
  program
    .command("threads")
    .description("list every thread, newest first")
    .option("--json", "print [{ id, title, cwd, runtime, status, queued, updatedAt, parent }]")
    .action(async ({ json }: { json?: boolean }) => {
      const cells = ({ id, status, queued, cwd, title }: ThreadRow): string[] => [
        id,
        queued > 0 ? `${status} +${queued}` : status,
        shortPath(cwd, homedir()),
        title,
      ];
      printList(
        await allThreads(await reach()),
        json,
        cells,
        'There are no threads yet. Start one with `tau run "…"`.',
      );
    });

  program
    .command("search")
    .description("find text in the titles, prompts, replies and tool calls of all threads")
    .argument("<text...>", "found as it stands, in any case")
    .option("--limit <n>", "at most this many hits", parseLimit, 100)
    .option("--json", "print [{ threadId, title, snippet, cwd, project, entry }]")
    .action(async (words: string[], { json, limit }: { json?: boolean; limit: number }) => {
      const hits = await (await reach()).ask(threads, "search", { text: words.join(" "), limit, complete: true });
      printList(
        hits,
        json,
        ({ threadId, title, snippet }) => [threadId, Array.from(title).slice(0, 40).join(""), snippet],
        "Nothing was found.",
      );
      if (hits.length === limit) tell(`These are the newest ${limit} hits; --limit shows more.`);
    });

  program
    .command("models")
    .description("list the models that are set up")
    .option("--runtime <id>", "whose models", "pi")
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
        "No model is set up. `tau doctor` says how to get one.",
      );
    });

  program
    .command("relocate")
    .description("point the threads of a project that has moved at its new folder")
    .argument("<old>", "where the folder was")
    .argument("<new>", "where it is now")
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
    .description("bring a thread back")
    .argument("<id>")
    .action(async (id: string) => (await reach()).ask(threads, "restore", { id }));
  trash
    .command("purge")
    .description("remove a thread for good, and say which copies stay")
    .argument("<id>")
    .action(async (id: string) => {
      const peer = await reach();
      const thread = (await peer.ask(threads, "trashed", {})).find((trashed) => trashed.id === id);
      await peer.ask(threads, "purge", { id });
      thread?.stays.forEach(tell);
    });
}
