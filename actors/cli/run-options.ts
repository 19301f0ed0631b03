// The options of `tau run`, and the run that they describe. Commands that start a run later take the same options.
import { resolve } from "node:path";
import { type Command, Option, type OptionValues } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { OwnFolder } from "../../machines/protocol/folder-maker.ts";
import { AccessLevel, type PromptContent, promptContent } from "../../machines/protocol/prompt.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { expandHome } from "../system/folders.ts";
import { readStandardInput } from "./input.ts";
import type { RunFolder } from "./kit-parts.ts";
import { threadIdOf } from "./thread-ids.ts";

/** A prompt and the thread that it goes to. `start` is given if that thread is new. */
export interface Run {
  readonly thread: string;
  readonly start?: { cwd: string; addedFolders: string[]; runtime?: string; ownFolder?: OwnFolder; title?: string };
  readonly content: PromptContent;
}

/** Applies the options that a kit has added to `tau run`. */
export type RunExtension = (run: Run, options: OptionValues, peer: Peer) => Run | Promise<Run>;

/** What kits have added to `tau run`. */
export interface RunAdditions {
  readonly folders: RunFolder[];
  readonly extensions: RunExtension[];
}

export interface RunOptions {
  cwd?: string;
  addDir?: string[];
  removeDir?: string[];
  machine?: string;
  thread?: string;
  runtime?: string;
  steer?: boolean;
  detach?: boolean;
  json?: boolean;
}

/** These make sense only for a prompt that is sent now. */
const IMMEDIATE = new Set(["thread", "remove-dir", "steer", "detach", "json"]);
const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addRunOptions(run: Command): Command {
  return run
    .addOption(
      new Option("--cwd <dir>", "the project of a new thread (default: the current folder)").conflicts("thread"),
    )
    .option("--add-dir <dir>", "also work in this folder from now on, such as another repository; repeatable", collect)
    .option("--remove-dir <dir>", "with --thread: stop working in this added folder; repeatable", collect)
    .option("--thread <id>", "continue this thread")
    .addOption(new Option("--runtime <id>", "the agent of a new thread; see `tau runtimes`").conflicts("thread"))
    .option("--model <provider/id>", "use this model from now on; see `tau models`")
    .addOption(new Option("--thinking <level>", "use this thinking level from now on").choices(THINKING_LEVELS))
    .option("--mode <id>", "work in this mode from now on, such as plan or default")
    .addOption(
      new Option(
        "--access <level>",
        "what the agent may do from now on; a new thread uses the default in Settings, and if none is set Pi runs its tools without asking",
      ).choices(AccessLevel.options),
    )
    .option("--steer", "send the prompt into the running turn instead of queueing it")
    .option("--detach", "print only the thread's id, once the prompt is stored")
    .option("--json", "print events as JSON, one a line");
}

/** An option that the command has already stays as it is, so that it can describe it in its own words. */
export function copyRunOptions(run: Command, to: Command): void {
  const own = new Set(to.options.map(({ long }) => long));
  for (const option of run.options) if (!IMMEDIATE.has(option.name()) && !own.has(option.long)) to.addOption(option);
}

function projectOf({ machine, cwd }: RunOptions): string {
  if (machine === undefined) return resolve(cwd ?? ".");
  if (cwd !== undefined && /^([/~]|\w:)/.test(cwd)) return cwd;
  throw new Refusal(
    "invalid",
    "A new thread on another machine needs --cwd with an absolute path on that machine, or one that starts with '~'.",
  );
}

function folderOf(given: string, { machine }: RunOptions): string {
  if (given === "") throw new Refusal("invalid", "--add-dir and --remove-dir need a folder.");
  if (machine === undefined) return resolve(expandHome(given));
  if (/^([/~]|\w:)/.test(given)) return given;
  throw new Refusal(
    "invalid",
    `${given} is on another machine, so it needs an absolute path, or one that starts with '~'.`,
  );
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

export interface DescribedRun {
  readonly run: Run;
  readonly peer: Peer;
  /** The kit that makes the new thread's folder. */
  readonly maker?: RunFolder;
  /** The changes to an existing thread's folders. */
  readonly folders: Record<"added" | "removed", string[]>;
}

/** Checks the options and turns them into a run, without sending anything. `attended`: a terminal can be asked. */
export async function describeRun(
  reach: () => Promise<Peer>,
  { folders: makers, extensions }: RunAdditions,
  { given, options, attended }: { given: string; options: RunOptions; attended: boolean },
): Promise<DescribedRun> {
  const text = given === "-" ? await readStandardInput() : given;
  const content = Refusal.unlessValid(
    promptContent,
    { ...options, text, unattended: !attended, background: options.detach },
    "prompt",
  );
  if (options.thread === "") throw new Refusal("invalid", "--thread needs a thread's id.");
  const cwd = options.thread === undefined ? projectOf(options) : undefined;
  if (options.removeDir && options.thread === undefined)
    throw new Refusal("invalid", "--remove-dir can only be used with --thread.");
  const [added = [], removed = []] = [options.addDir, options.removeDir].map((paths) =>
    paths?.map((path) => folderOf(path, options)),
  );
  const peer = await reach();
  const { maker, ownFolder } = await chooseFolder(
    makers,
    options,
    cwd === undefined ? undefined : { peer, cwd, addedFolders: added, attended },
  );
  let run: Run = {
    thread: options.thread === undefined ? crypto.randomUUID() : await threadIdOf(peer, options.thread),
    start: cwd === undefined ? undefined : { cwd, addedFolders: added, runtime: options.runtime, ownFolder },
    content,
  };
  for (const extend of extensions) run = await extend(run, options, peer);
  return { run, peer, maker, folders: { added, removed } };
}
