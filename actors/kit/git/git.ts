import { realpath } from "node:fs/promises";
import { normalize } from "node:path";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { isWithin } from "../../system/folders.ts";
import { MAX_OUTPUT_MB, runProcess } from "../../system/run-process.ts";
import { commandIn, environmentFor, type GitOptions, withLiteralPaths, withPlainDiff } from "./invocation.ts";
import { GitError, GitResult } from "./output.ts";
import { Repository } from "./repository.ts";

const DEADLINE_MS = 30_000;
const SLOW_DEADLINE_MS = 600_000;
/** Of a long error, the start names the first problem and the end sums up. */
const STDERR_START_LENGTH = 6000;
const STDERR_END_LENGTH = 2000;
// A clone can bring a bare repository in any folder, whose config would name the program that fetches for it.
const WITHOUT_HOOKS = ["core.fsmonitor=false", "core.hooksPath=/dev/null", "safe.bareRepository=explicit"].flatMap(
  (setting) => ["-c", setting],
);
/** These run no filter, so a second process need not look for any. */
const READS_NO_FILES = new Set(["config", "for-each-ref", "rev-parse", "symbolic-ref"]);

/** What `git lfs install --local` and `git-crypt unlock` write. Without them, the files that they filter look changed. */
const KNOWN_FILTER =
  /^filter\.(lfs\.(clean\ngit-lfs clean -- %f|smudge\ngit-lfs smudge -- %f|process\ngit-lfs filter-process)|git-crypt(-[\w-]+)?\.(clean|smudge)\n"?(\/usr\/(local\/)?bin\/|\/opt\/homebrew\/bin\/)?git-crypt"? (clean|smudge)( --key-name=[\w-]+)?)$/;

function shortened(text: string): string {
  if (text.length <= STDERR_START_LENGTH + STDERR_END_LENGTH) return text;
  return `${text.slice(0, STDERR_START_LENGTH)}\n…\n${text.slice(-STDERR_END_LENGTH)}`.toWellFormed();
}

/** The user's own `git`. It has no terminal to prompt on, and paths are never patterns. */
export class Git {
  /** What a command throws if Git ends with an error. It has the `stderr`, `stdout` and `exitCode`. */
  static readonly Error = GitError;

  readonly #environment: () => Promise<NodeJS.ProcessEnv>;

  constructor(environment: () => Promise<NodeJS.ProcessEnv>) {
    this.#environment = environment;
  }

  /** The repository whose checkout is at `root`. */
  at(root: string): Repository {
    return new Repository(this, root);
  }

  /** The top of the checkout that a folder is in. A config that an archive has brought could name any other. */
  async rootOf(cwd: string): Promise<string> {
    const root = normalize((await this.run(cwd, ["rev-parse", "--show-toplevel"])).line);
    if (isWithin(await realpath(cwd), root)) return root;
    throw new Refusal("forbidden", `This repository's core.worktree points outside the project, to ${root}.`);
  }

  /** For what Tau does unasked. It leaves the index alone, and runs no hook, monitor, filter or diff program that the repository names. */
  async runWithoutHooks(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    // The user's own filters, such as Git LFS, stay. Those of the repository, which an archive can bring, are blanked
    // unless they are well known.
    const own = READS_NO_FILES.has(commandIn(args)) ? [] : await this.#ownFilters(cwd, options.env);
    const blanks = own.flatMap((key, at) => [
      [`GIT_CONFIG_KEY_${at}`, key] as const,
      [`GIT_CONFIG_VALUE_${at}`, ""] as const,
    ]);
    const env = {
      ...options.env,
      ...(own.length > 0 && { ...Object.fromEntries(blanks), GIT_CONFIG_COUNT: String(own.length) }),
    };
    const unasked = { ...options, env: { ...env, GIT_NO_LAZY_FETCH: "1" } };
    return this.#spawn(cwd, ["--no-optional-locks", ...WITHOUT_HOOKS, ...withPlainDiff(args)], unasked, true);
  }

  async #ownFilters(cwd: string, env: GitOptions["env"]): Promise<string[]> {
    const query = ["config", "-z", "--show-scope", "--get-regexp", "^(filter|lfs\\.(extension|customtransfer))\\."];
    const listed = (await this.run(cwd, query, { env, also: [1] })).text.split("\0");
    const own = listed.filter((_, at) => at % 2 === 1 && !["global", "system"].includes(listed[at - 1] ?? ""));
    // Git LFS runs the programs that its extensions and transfer agents name.
    const isPlain = own.every((entry) => entry.startsWith("filter."));
    return own.filter((entry) => !(isPlain && KNOWN_FILTER.test(entry))).map((entry) => entry.split("\n", 1)[0] ?? "");
  }

  /** For what the user has asked for, such as a commit. The repository's hooks run as they do in a terminal. */
  run(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    return this.#spawn(cwd, args, options, false);
  }

  async #spawn(cwd: string, args: readonly string[], options: GitOptions, unasked: boolean): Promise<GitResult> {
    const { input: given, also = [], slow, deadlineMs = slow ? SLOW_DEADLINE_MS : DEADLINE_MS, signal, said } = options;
    const input =
      typeof given === "object" && !(given instanceof Uint8Array) ? given.map((entry) => `${entry}\0`).join("") : given;
    const env = { ...environmentFor(args, await this.#environment(), unasked), ...options.env };
    signal?.throwIfAborted();
    let stderr = "";
    const onStderr = (text: string): void => {
      stderr = shortened(stderr + text);
      said?.(text);
    };
    // Not SIGKILL, so that Git removes its locks.
    const running = { cwd, env, input, deadlineMs, signal, onStderr, killSignal: "SIGTERM" } as const;
    const { stdout: bytes, code, stopped, startError } = await runProcess(["git", ...withLiteralPaths(args)], running);
    if (startError)
      throw new Refusal(
        "failed",
        `Git could not be started in ${cwd}. Check that Git is installed and that the folder exists.`,
      );
    if (stopped) {
      const reasons = {
        deadline: `Git did not finish within ${deadlineMs / 1000} seconds.`,
        cancelled: "Git was cancelled.",
        "too-much-output": `Git's output is larger than ${MAX_OUTPUT_MB} MB.`,
      };
      throw new Refusal("failed", reasons[stopped]);
    }
    if (code !== 0 && !also.includes(code ?? -1)) throw new GitError(stderr, shortened(bytes.toString()), code);
    return new GitResult(code ?? 0, bytes);
  }
}

export declare namespace Git {
  type Error = GitError;
  type Options = GitOptions;
}
