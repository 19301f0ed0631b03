// The arguments and environment of a Git command. Git hands both its options and its environment on to hooks and
// filters, so a command that can run them gets nothing that it would not get in a terminal.

/** The options of one Git command. */
export interface GitOptions {
  /** A list is for a command that is given `-z`. */
  readonly input?: string | Uint8Array | readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** 30 seconds unless given. */
  readonly deadlineMs?: number;
  /** Allows ten minutes, for a command that may run a hook or touch every file. */
  readonly slow?: boolean;
  readonly signal?: AbortSignal;
  /** Exit codes that are an answer, besides 0. */
  readonly also?: readonly number[];
  /** Hears standard error as it comes, such as progress. */
  readonly said?: (text: string) => void;
}

/** These variables would point Git at a repository other than the folder's. */
const ELSEWHERE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX)$/;
/** Nobody would see the question, or a dialog would open on the host's screen. */
const NEVER_ASK_FOR_LOGIN = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
/** Tau recognises some of Git's errors by their wording. */
const IN_ENGLISH = { LC_MESSAGES: "C", LANGUAGE: "C" };

const commands = (names: string): ReadonlySet<string> => new Set(names.split(" "));
const RUNS_HOOKS_OR_FILTERS = commands(
  "add am apply branch checkout checkout-index cherry-pick clone commit fetch hash-object merge merge-tree pull push read-tree rebase reset restore revert stash switch update-index update-ref worktree",
);
const CONTACTS_A_REMOTE = commands("clone fetch pull push");
const TAKES_PATHSPECS = commands(
  "add checkout clean commit diff diff-files diff-index diff-tree grep log ls-files ls-tree reset restore rev-list rm show stash status",
);

/** The subcommand, which follows Git's own options. */
export function commandIn(args: readonly string[]): string {
  return args.find((arg, at) => !arg.startsWith("-") && !["-c", "-C"].includes(args[at - 1] ?? "")) ?? "";
}

/** Keeps each path after `--` from being read as a pattern. Git's own `--literal-pathspecs` would switch off the patterns in hooks too. */
export function withLiteralPaths(args: readonly string[]): readonly string[] {
  const paths = args.indexOf("--");
  if (paths < 0 || !TAKES_PATHSPECS.has(commandIn(args)) || args.slice(0, paths).includes("--no-index")) return args;
  return args.map((arg, at) => (at > paths ? `:(literal)${arg}` : arg));
}

/** Keeps a diff from running any program that the repository names. */
export function withPlainDiff(args: readonly string[]): readonly string[] {
  const command = commandIn(args);
  if (!command.startsWith("diff")) return args;
  return args.toSpliced(args.indexOf(command) + 1, 0, "--no-ext-diff", "--no-textconv", "--no-color");
}

export function environmentFor(args: readonly string[], shell: NodeJS.ProcessEnv, unasked: boolean): NodeJS.ProcessEnv {
  const command = commandIn(args);
  const own = Object.fromEntries(Object.entries(shell).filter(([name]) => !ELSEWHERE.test(name)));
  if (unasked || !RUNS_HOOKS_OR_FILTERS.has(command))
    return { ...own, ...NEVER_ASK_FOR_LOGIN, ...IN_ENGLISH, GIT_EDITOR: "true" };
  return CONTACTS_A_REMOTE.has(command) ? { ...own, ...NEVER_ASK_FOR_LOGIN } : own;
}
