import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { firstState, readOnce } from "../../machines/client/link/watching.ts";
import { TurnFollower } from "../../machines/client/transcript/turn-follower.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { OwnFolder } from "../../machines/protocol/folder-maker.ts";
import { AccessLevel, promptContent } from "../../machines/protocol/prompt.ts";
import type { Question } from "../../machines/protocol/question.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { type PromptFate, threadAt, type ThreadView } from "../../machines/protocol/thread.ts";
import { deliverTo } from "../client/delivery.ts";
import { expandHome } from "../system/folders.ts";
import { openLog } from "../system/log.ts";
import { statePaths } from "../system/state-folder.ts";
import { readStandardInput } from "./input.ts";
import type { RunFolder } from "./kit-parts.ts";
import { printJson, tell, write } from "./output.ts";
import { explain, PlainPrinter } from "./run-output.ts";

interface RunOptions {
  cwd?: string;
  addDir?: string[];
  removeDir?: string[];
  machine?: string;
  thread?: string;
  runtime?: string;
  model?: string;
  thinking?: string;
  steer?: boolean;
  detach?: boolean;
  json?: boolean;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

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

function projectOf({ machine, cwd }: RunOptions): string {
  if (machine === undefined) return resolve(cwd ?? ".");
  if (cwd !== undefined && /^([/~]|\w:)/.test(cwd)) return cwd;
  throw new Refusal("invalid", "A new thread on another machine needs --cwd with a full path there, or one from '~'.");
}

function folderOf(given: string, { machine }: RunOptions): string {
  if (given === "") throw new Refusal("invalid", "--add-dir and --remove-dir need a folder.");
  if (machine === undefined) return resolve(expandHome(given));
  if (/^([/~]|\w:)/.test(given)) return given;
  throw new Refusal("invalid", `${given} is on another machine, so it needs a full path there, or one from '~'.`);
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

async function chooseFolder(
  makers: readonly RunFolder[],
  ...asked: Parameters<RunFolder["choose"]>
): Promise<{ maker?: RunFolder; ownFolder?: OwnFolder }> {
  for (const maker of makers) {
    const ownFolder = await maker.choose(...asked);
    if (ownFolder) return { maker, ownFolder };
  }
  return {};
}

async function run(
  reach: () => Promise<Peer>,
  folders: readonly RunFolder[],
  given: string,
  options: RunOptions,
): Promise<void> {
  const attended = !options.detach && given !== "-" && process.stdin.isTTY === true && process.stderr.isTTY === true;
  const text = given === "-" ? await readStandardInput() : given;
  const content = Refusal.unlessValid(promptContent, { ...options, text, unattended: !attended }, "prompt");
  if (options.thread === "") throw new Refusal("invalid", "--thread needs a thread's id.");
  const cwd = options.thread === undefined ? projectOf(options) : undefined;
  if (options.removeDir && options.thread === undefined)
    throw new Refusal("invalid", "--remove-dir goes with --thread.");
  const [added = [], removed = []] = [options.addDir, options.removeDir].map((paths) =>
    paths?.map((path) => folderOf(path, options)),
  );
  const peer = await reach();
  const { maker, ownFolder } = await chooseFolder(
    folders,
    options,
    cwd === undefined ? undefined : { peer, cwd, addedFolders: added, attended },
  );
  if (options.thread !== undefined) await changeFolders(peer, options.thread, folders, { added, removed });
  const thread = options.thread ?? crypto.randomUUID();
  const prompt = crypto.randomUUID();
  const start = cwd !== undefined ? { cwd, addedFolders: added, runtime: options.runtime, ownFolder } : undefined;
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
    else plain.say(`Waiting for an answer in Tau's page (\`tau link\`): ${question.title}`);
  };
  const ask = questionAsker(peer, thread, announce, attended);
  let phase: ThreadView["info"]["phase"];
  const show = ({ info, items, questions }: ThreadView, reread: boolean): void => {
    if (info.phase === "slot" && phase !== "slot") tell("Waiting for another thread's turn to end.");
    phase = info.phase;
    for (const progress of follower.advance(items, reread)) {
      if (options.json) printJson(progress);
      else plain.print(progress);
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
  let after: ThreadView;
  try {
    fate = await peer.ask(threadAt(thread), "await-prompt", { prompt });
    watch.close();
    // A slow reader is sent no events until it has caught up, so the answer may have overtaken the last of them.
    after = await readOnce(peer, threadAt(thread));
    show({ ...after, questions: [] }, true);
  } finally {
    ask([]);
    plain.endLine();
  }
  const explanation = explain(fate, after.info, plain.lastNotice, options.machine);
  if (options.json) printJson({ type: "ended", outcome: fate });
  if (explanation) tell(explanation);
  process.exitCode = fate.kind === "completed" ? 0 : 1;
}

export function addRunCommand(program: Command, reach: () => Promise<Peer>, folders: readonly RunFolder[]): void {
  program
    .command("run")
    .summary("send a prompt and print the answer")
    .description(
      "Send a prompt to a new or given thread. The answer streams to standard output; progress and errors go to standard error. A busy thread queues the prompt.",
    )
    .argument("<prompt>", "the prompt, or - to read it from standard input")
    .addOption(
      new Option("--cwd <dir>", "the project of a new thread (default: the current folder)").conflicts("thread"),
    )
    .option("--add-dir <dir>", "also work in this folder from now on, such as another repository; repeatable", collect)
    .option("--remove-dir <dir>", "with --thread: stop working in this added folder; repeatable", collect)
    .option("--thread <id>", "continue this thread")
    .addOption(new Option("--runtime <id>", "the agent of a new thread; see `tau runtimes`").conflicts("thread"))
    .option("--model <provider/id>", "use this model from now on; see `tau models`")
    .addOption(
      new Option("--thinking <level>", "think this much from now on").choices([
        "off",
        "minimal",
        "low",
        "medium",
        "high",
        "xhigh",
        "max",
      ]),
    )
    .option("--mode <id>", "work in this mode from now on, such as plan or default")
    .addOption(
      new Option(
        "--access <level>",
        "what the agent may do from now on; a new thread has the setting access.default, and without that Pi runs its tools without asking",
      ).choices(AccessLevel.options),
    )
    .option("--steer", "join the running turn instead of waiting for its end")
    .option("--detach", "print only the thread's id, once the prompt is stored")
    .option("--json", "print events as JSON, one a line")
    .addHelpText(
      "after",
      `
Exit status: 0 when the turn completes; 1 when it fails, is limited or is stopped; 2 for a wrong call.

Examples:
  tau run "Why does the build fail?"
  git diff | tau run -
  id=$(tau run --detach "Upgrade the linter") && tau run --thread "$id" "Now fix what it finds"`,
    )
    .action((prompt: string, options: RunOptions) => run(reach, folders, prompt, options));
}
