import { type Command, Option } from "commander";
import { readOnce, readWholeThread } from "../../machines/client/link/watching.ts";
import { markdownOf } from "../../machines/client/transcript/markdown-export.ts";
import { treeRows } from "../../machines/client/transcript/tree-rows.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { threadAt, type ThreadView } from "../../machines/protocol/thread.ts";
import type { Item } from "../../machines/protocol/transcript.ts";
import { type AnswerOptions, answerThread } from "./answer-command.ts";
import { print, printJson, printTable, tell, write } from "./output.ts";
import { explainSettled } from "./run-output.ts";
import { threadIdOf } from "./thread-ids.ts";

function textOf(item: Item): string {
  if (item.kind !== "tool") return item.text;
  return [`${item.name}: ${item.subject}`, item.clipped ? "[…]" : "", item.text].filter(Boolean).join("\n");
}

function show({ items, queue }: ThreadView, json: boolean | undefined): void {
  const messages = items
    .filter((item) => item.kind !== "thinking")
    .map((item) => ({
      role: item.kind,
      text: textOf(item),
      entry: item.entry,
      forgotten: item.forgotten,
      cause: item.kind === "user" ? item.cause : undefined,
    }));
  const queued = queue.map(({ id, state, text, cause }) => ({ text, id, state, cause }));
  if (json) return printJson({ messages, queue: queued });
  const sections = [
    ...messages.map(
      ({ role, text, forgotten, cause }) =>
        `[${cause ? `Tau: ${cause}` : role}${forgotten ? ", not seen by the model" : ""}]\n${text.trimEnd()}`,
    ),
    ...queued.map(({ id, state, text, cause }) => `[${state} ${id}${cause ? `, Tau: ${cause}` : ""}]\n${text}`),
  ];
  print(sections.join("\n\n"));
}

async function waitFor(
  peer: Peer,
  id: string,
  { named, machine }: { named: boolean; machine?: string },
): Promise<void> {
  const settled = await peer.ask(threadAt(id), "await-settled", {});
  if (settled.succeeded) return;
  process.exitCode = 1;
  const { info } = await readOnce(peer, threadAt(id));
  tell(`${named ? `${id}: ` : ""}${explainSettled(settled, info, undefined, machine)}`);
}

export function addThreadCommands(program: Command, reach: () => Promise<Peer>): void {
  const onThread = (name: string, description: string, parent = program): Command =>
    parent
      .command(name)
      .description(description)
      .argument("<id>", "the thread's id, or any unique start of it")
      .hook("preAction", async ({ processedArgs }) => {
        processedArgs[0] = await threadIdOf(await reach(), String(processedArgs[0]));
      });

  onThread("show", "print a thread's transcript and its queue")
    .option("--json", "print { messages: [{ role, text, entry }], queue: [{ text, id, state }] }")
    .action(async (id: string, { json }: { json?: boolean }) => show(await readWholeThread(await reach(), id), json));
  onThread("stop", "stop the turn and its processes, and hold the queue").action(async (id: string) =>
    (await reach()).ask(threadAt(id), "stop", {}),
  );
  onThread("resume", "continue an unfinished turn and release the held queue")
    .option("--at-reset", "resume when the provider's usage limit resets")
    .option("--cancel", "cancel an earlier --at-reset")
    .option("--from-transcript", "continue from Tau's transcript, if the agent has lost the conversation")
    .action(async (id: string, options: { atReset?: boolean; cancel?: boolean; fromTranscript?: boolean }) => {
      const { atReset, cancel, fromTranscript } = options;
      const peer = await reach();
      if (fromTranscript) return peer.ask(threadAt(id), "go-on", {});
      await (atReset || cancel
        ? peer.ask(threadAt(id), "resume-at-reset", { enabled: !cancel })
        : peer.ask(threadAt(id), "resume", {}));
    });

  onThread("answer", "answer a thread's open approval or question")
    .argument("<answer...>", "allow, deny with an optional reason, an option or its number, or your own text")
    .addOption(new Option("--for <scope>", "allow the same from now on, without asking").choices(["thread", "project"]))
    .option("--question <id>", "answer only this question, as `tau inbox --json` lists it")
    .action(async (id: string, words: string[], options: AnswerOptions) =>
      answerThread(await reach(), id, words.join(" "), options),
    );
  program
    .command("wait")
    .description("wait until threads have no turn, goal or runnable prompt left; exit 1 unless all succeeded")
    .argument("<id...>", "the threads' ids, or any unique start of each")
    .action(async (starts: string[], { machine }: { machine?: string }) => {
      const peer = await reach();
      const ids = new Set(await Promise.all(starts.map((start) => threadIdOf(peer, start))));
      await Promise.all(Array.from(ids, (id) => waitFor(peer, id, { named: ids.size > 1, machine })));
    });

  const queue = program.command("queue").description("list, send or remove a thread's queued prompts");
  const queued = async (peer: Peer, id: string): Promise<ThreadView["queue"]> =>
    (await readOnce(peer, threadAt(id))).queue;
  onThread("list", "list the queued prompts", queue).action(async (id: string) => {
    printTable((await queued(await reach(), id)).map((prompt) => [prompt.id, prompt.state, prompt.text.slice(0, 200)]));
  });
  onThread("send", "send a queued prompt now; it steers a running turn", queue)
    .argument("<prompt>", "as `tau queue list` lists it")
    .action(async (id: string, prompt: string) => (await reach()).ask(threadAt(id), "send-now", { prompt }));
  onThread("remove", "remove a prompt from the queue and print it", queue)
    .argument("<prompt>", "as `tau queue list` lists it")
    .action(async (id: string, prompt: string) => {
      const peer = await reach();
      const text = (await queued(peer, id)).find((candidate) => candidate.id === prompt)?.text;
      await peer.ask(threadAt(id), "withdraw", { prompt });
      print(text ?? "");
    });

  onThread("rename", "rename a thread")
    .argument("<title...>")
    .action(async (id: string, words: string[]) =>
      (await reach()).ask(threadAt(id), "rename", { title: words.join(" ") }),
    );
  onThread("btw", "answer a side question from a thread's context, without adding to it or stopping its turn")
    .argument("<question...>")
    .action(async (id: string, words: string[]) =>
      print(await (await reach()).ask(threadAt(id), "side-question", { text: words.join(" ") })),
    );
  onThread("fork", "copy a thread, whole or up to a message, and print the copy's id")
    .alias("duplicate")
    .argument("[entry]", "the message, as `tau tree` lists it; a prompt itself is left out")
    .action(async (id: string, entry: string | undefined) => {
      const into = crypto.randomUUID();
      await (await reach()).ask(threadAt(id), "fork", { into, entry });
      print(into);
    });
  onThread("tree", "list the prompts and replies of all branches; * marks the active one")
    .option("--json", "print [{ entry, parent, role, text, active }]")
    .action(async (id: string, { json }: { json?: boolean }) => {
      const nodes = await (await reach()).ask(threadAt(id), "tree", {});
      if (json) return printJson(nodes);
      for (const { entry, active, depth, branches, role, text } of treeRows(nodes)) {
        print(
          `${entry} ${active ? "*" : " "} ${"  ".repeat(depth - Number(branches))}${branches ? "+ " : ""}${role}: ${text}`,
        );
      }
    });
  onThread("goto", "continue from a message; at a prompt, go back to before it and print it")
    .argument("<entry>", "the message, as `tau tree` lists it")
    .action(async (id: string, entry: string) => {
      const { text } = await (await reach()).ask(threadAt(id), "go-to", { entry });
      if (text !== undefined) print(text);
    });
  onThread("export", "print a thread as Markdown").action(async (id: string) =>
    write(markdownOf(await readWholeThread(await reach(), id))),
  );
  onThread("repair", "stop a stuck thread's agent, close its open tool calls and clear its error").action(
    async (id: string) => (await reach()).ask(threadAt(id), "repair", {}),
  );
  onThread("delete", "move a thread to the trash").action(async (id: string) => {
    await (await reach()).ask(threadAt(id), "trash", {});
    tell(`Moved to the trash. \`tau trash restore ${id}\` restores it.`);
  });
}
