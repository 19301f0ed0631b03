import type { Command } from "commander";
import { firstState, readOnce } from "../../machines/client/link/watching.ts";
import { TurnFollower } from "../../machines/client/transcript/turn-follower.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { Question } from "../../machines/protocol/question.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { type PromptFate, type Settled, threadAt, type ThreadView } from "../../machines/protocol/thread.ts";
import { deliverTo } from "../client/delivery.ts";
import { openLog } from "../system/log.ts";
import { statePaths } from "../system/state-folder.ts";
import type { RunFolder } from "./kit-parts.ts";
import { oneLine, printJson, tell, write } from "./output.ts";
import { addRunOptions, describeRun, type RunAdditions, type RunOptions } from "./run-options.ts";
import { explain, explainSettled, PlainPrinter, StatusChanges, threadArguments } from "./run-output.ts";

/** Gives a handler that writes to the host's log, so that the turn's output stays as it is. */
function logged(message: string): (error: unknown) => void {
  return (error) => openLog(statePaths().log).error(message, { error });
}

/** Returns a function to call with each list of open questions. It asks the first of them. */
function questionAsker(
  peer: Peer,
  thread: string,
  announce: (question: Question) => void,
  attended: boolean,
): (open: readonly Question[]) => void {
  let current: { id: string; withdraw: AbortController } | undefined;
  return ([question]) => {
    if (question?.id === current?.id) return;
    current?.withdraw.abort();
    current = question && { id: question.id, withdraw: new AbortController() };
    if (!question || !current) return;
    announce(question);
    if (!attended) return;
    const { signal } = current.withdraw;
    import("./answer-on-terminal.ts")
      .then(({ answerOnTerminal }) => answerOnTerminal(question, signal))
      .then((answer) => peer.ask(threadAt(thread), "answer", { question: question.id, answer }))
      // Another client was first to answer, or the link has closed, which ends the command.
      .catch(Refusal.ignore("not-found", "disconnected"))
      .catch((error: unknown) => signal.aborted || logged("An answer from the terminal was not delivered")(error));
  };
}

async function changeFolders(
  peer: Peer,
  thread: string,
  makers: readonly RunFolder[],
  { added, removed }: Record<"added" | "removed", string[]>,
): Promise<void> {
  for (const path of removed) await peer.ask(threadAt(thread), "remove-folder", { path });
  if (added.length === 0) return;
  const { info } = await readOnce(peer, threadAt(thread));
  const maker = makers.find((one) => one.chooseAdded?.(info));
  for (const path of added)
    await peer.ask(threadAt(thread), "add-folder", { path, ownFolder: maker?.chooseAdded?.(info) });
  await maker?.accepted(peer, thread);
}

/** Whether a kit carries the run on after its turn, as a goal does, or has found that it failed. */
function hasWorkOfKits({ statuses = {} }: ThreadView["info"], except: readonly string[]): boolean {
  return Object.entries(statuses).some(
    ([name, { state }]) => !except.includes(name) && (state === "running" || state === "failed"),
  );
}

async function run(
  reach: () => Promise<Peer>,
  additions: RunAdditions,
  given: string,
  options: RunOptions,
): Promise<void> {
  const attended = !options.detach && given !== "-" && process.stdin.isTTY === true && process.stderr.isTTY === true;
  const { peer, maker, folders, run: described } = await describeRun(reach, additions, { given, options, attended });
  const { thread, start, content } = described;
  if (!start) await changeFolders(peer, thread, additions.folders, folders);
  const prompt = crypto.randomUUID();
  const send = async (): Promise<void> => {
    await deliverTo(peer, { id: prompt, thread, at: Date.now(), content, start });
    await maker?.accepted(peer, thread);
  };

  if (options.detach) {
    await send();
    return options.json ? printJson({ type: "accepted", thread, prompt }) : write(`${thread}\n`);
  }
  if (start) await send();
  const watch = peer.watch(threadAt(thread));
  const before = await firstState(watch);
  const follower = new TurnFollower(prompt, start ? [] : before.items);
  if (!start) await send();

  const plain = new PlainPrinter();
  if (options.json) printJson({ type: "accepted", thread, prompt });
  else if (!start && before.info.phase && !options.steer) tell("The thread is busy, so the prompt is queued.");
  const announce = (question: Question): void => {
    if (options.json) printJson({ type: "question", question });
    else if (attended) plain.endLine();
    else
      plain.say(
        `Waiting for an answer in Tau's page (\`tau link\`) or by \`tau answer ${threadArguments(thread, options.machine)}\`: ${question.title}`,
      );
  };
  const ask = questionAsker(peer, thread, announce, attended);
  const statuses = new StatusChanges(start ? {} : before.info.statuses);
  let phase: ThreadView["info"]["phase"];
  const show = ({ info, items, questions }: ThreadView, reread: boolean): void => {
    if (info.phase === "slot" && phase !== "slot") tell("Waiting for another thread's turn to end.");
    phase = info.phase;
    for (const progress of follower.advance(items, reread)) {
      if (options.json) printJson(progress);
      else plain.print(progress);
    }
    for (const [name, { state, label, detail }] of statuses.advance(info.statuses)) {
      if (options.json) printJson({ type: "status", name, state, label, detail });
      else plain.say(oneLine(label));
    }
    ask(questions);
  };
  const showCurrent = (reread: boolean): unknown =>
    watch.current.status === "ready" && show(watch.current.state, reread);
  watch.subscribe((event) => showCurrent(!event || event.type === "history-reread"));
  showCurrent(false);

  // Ctrl-C takes back this prompt alone: out of the queue if it is still there, else by stopping its turn.
  process.once("SIGINT", () => {
    peer
      .ask(threadAt(thread), "withdraw", { prompt })
      .catch(() => peer.ask(threadAt(thread), "stop", {}))
      .catch(Refusal.ignore("not-found", "disconnected"))
      .catch(logged("Ctrl-C did not stop the turn"));
  });
  let fate: PromptFate;
  let settled: Settled | undefined;
  let after: ThreadView;
  try {
    fate = await peer.ask(threadAt(thread), "await-prompt", { prompt });
    // A slow reader is sent no events until it has caught up, so the answer may have overtaken the last of them.
    after = await readOnce(peer, threadAt(thread));
    const except = statuses.untouched(after.info.statuses);
    if (fate.kind !== "withdrawn" && hasWorkOfKits(after.info, except)) {
      follower.followLaterTurns();
      settled = await peer.ask(threadAt(thread), "await-settled", { except });
      after = await readOnce(peer, threadAt(thread));
      fate = settled.outcome ?? (after.info.blocked ? fate : { kind: "completed" });
    }
    watch.close();
    show({ ...after, questions: [] }, true);
  } finally {
    ask([]);
    plain.endLine();
  }
  const explanation = settled
    ? explainSettled(settled, after.info, plain.lastNotice, options.machine)
    : explain(fate, after.info, plain.lastNotice, options.machine);
  const succeeded = settled?.succeeded ?? fate.kind === "completed";
  if (options.json) printJson({ type: "ended", outcome: fate, succeeded });
  if (explanation) tell(explanation);
  process.exitCode = succeeded ? 0 : 1;
}

export function addRunCommand(program: Command, reach: () => Promise<Peer>, additions: RunAdditions): Command {
  const command = program
    .command("run")
    .summary("send a prompt and print the answer")
    .description(
      "Send a prompt to a new or given thread. The answer streams to standard output; progress and errors go to standard error. A busy thread queues the prompt.",
    )
    .argument("<prompt>", "the prompt, or - to read it from standard input");
  return addRunOptions(command)
    .addHelpText(
      "after",
      `
Exit status: 0 when the turn completes and its check, if it has one, passes; 1 when it fails, is limited or is stopped;
2 for invalid usage.

Examples:
  tau run "Why does the build fail?"
  git diff | tau run -
  id=$(tau run --detach "Upgrade the linter") && tau run --thread "$id" "Now fix what it finds"`,
    )
    .action((prompt: string, options: RunOptions) => run(reach, additions, prompt, options));
}
