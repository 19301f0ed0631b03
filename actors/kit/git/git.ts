import { realpath } from "node:fs/promises";
import { normalize } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { onChildEnd } from "../../system/child-end.ts";
import { isWithin } from "../../system/folders.ts";
import { killTree, OWN_GROUP } from "../../system/process-trees.ts";
import { spawnProgram } from "../../system/programs.ts";
import { commandIn, environmentFor, withLiteralPaths } from "./invocation.ts";

const DEADLINE_MS = 30_000;
const MAX_OUTPUT_BYTES = 64 * 1024 ** 2;
/** Of a long error, the start names the first problem and the end sums up. */
const STDERR_START_LENGTH = 6000;
const STDERR_END_LENGTH = 2000;
// A clone can bring a bare repository in any folder, whose config would name the program that fetches for it.
const LOOKING = ["core.fsmonitor=false", "core.hooksPath=/dev/null", "safe.bareRepository=explicit"].flatMap(
  (setting) => ["-c", setting],
);
/** These run no filter, so a second process need not look for any. */
const READS_NO_FILES = new Set(["config", "for-each-ref", "rev-parse", "symbolic-ref"]);

/** For `git diff`, so that it runs no program that a repository names. */
export const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color"] as const;

/** For what may run a hook, or read or write every file. That can take long, with Git LFS above all. */
export const SLOW = { deadlineMs: 600_000 } as const;

export interface GitOptions {
  readonly input?: string | Uint8Array;
  readonly env?: NodeJS.ProcessEnv;
  /** 30 seconds unless given. */
  readonly deadlineMs?: number;
  readonly signal?: AbortSignal;
  /** Exit codes that are an answer, besides 0. */
  readonly also?: readonly number[];
  /** Hears standard error as it comes, such as progress. */
  readonly said?: (text: string) => void;
}

export interface GitResult {
  readonly code: number;
  readonly bytes: Buffer;
  readonly text: string;
}

/** Git's own no. */
export class GitError extends Refusal {
  readonly stderr: string;
  readonly stdout: string;
  readonly exitCode: number | null;

  constructor(stderr: string, stdout = "", exitCode: number | null = null) {
    const lock = /Unable to create '(.*\.lock)': File exists/.exec(stderr)?.[1];
    const held = `Another Git process holds ${lock}. Wait for it, or remove that file if none runs.`;
    const said = (stderr || stdout).replaceAll(/^(fatal|error): /gm, "");
    super(
      lock ? "busy" : "failed",
      lock ? held : stripVTControlCharacters(said).trim() || `Git ended with code ${exitCode}.`,
    );
    this.stderr = stderr;
    this.stdout = stdout;
    this.exitCode = exitCode;
  }
}

function shortened(text: string): string {
  if (text.length <= STDERR_START_LENGTH + STDERR_END_LENGTH) return text;
  return `${text.slice(0, STDERR_START_LENGTH)}\n…\n${text.slice(-STDERR_END_LENGTH)}`.toWellFormed();
}

/** The user's own `git`. It has no terminal to prompt on, and paths are never patterns. */
export class Git {
  readonly #environment: () => Promise<NodeJS.ProcessEnv>;

  constructor(environment: () => Promise<NodeJS.ProcessEnv>) {
    this.#environment = environment;
  }

  /** The top of the checkout that a folder is in. A config that an archive has brought could name any other. */
  async rootOf(cwd: string): Promise<string> {
    const root = normalize((await this.run(cwd, ["rev-parse", "--show-toplevel"])).text.replace(/\n$/, ""));
    if (isWithin(await realpath(cwd), root)) return root;
    throw new Refusal("forbidden", `This repository's core.worktree points outside the project, to ${root}.`);
  }

  /** For what Tau does unasked. It leaves the index alone, and runs no hook, monitor or filter that the repository names. */
  async look(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    // The user's own filters, such as Git LFS, stay. Those of the repository, which an archive can bring, are blanked.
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
    return this.#spawn(cwd, ["--no-optional-locks", ...LOOKING, ...args], unasked, true);
  }

  async #ownFilters(cwd: string, env: GitOptions["env"]): Promise<string[]> {
    const query = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."];
    const listed = (await this.run(cwd, query, { env, also: [1] })).text.split("\0");
    return listed.filter((_, at) => at % 2 === 1 && !["global", "system"].includes(listed[at - 1] ?? ""));
  }

  /** For what the user has asked for, such as a commit. The repository's hooks run as they do in a terminal. */
  run(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    return this.#spawn(cwd, args, options, false);
  }

  async #spawn(cwd: string, args: readonly string[], options: GitOptions, unasked: boolean): Promise<GitResult> {
    const { input, also = [], deadlineMs = DEADLINE_MS, signal, said } = options;
    const env = { ...environmentFor(args, await this.#environment(), unasked), ...options.env };
    signal?.throwIfAborted();
    // A session of its own has no terminal, so `ssh` cannot ask either, and its hooks end with it.
    const child = spawnProgram("git", withLiteralPaths(args), { cwd, env, ...OWN_GROUP });
    const { promise, resolve, reject } = Promise.withResolvers<GitResult>();
    const end = (why: string): void => {
      reject(new Refusal("failed", why));
      // Not SIGKILL, so that Git removes its locks.
      if (child.pid && child.exitCode === null && child.signalCode === null) killTree(child.pid, "SIGTERM");
    };
    const cancel = (): void => end("Git was cancelled.");
    const timer = setTimeout(end, deadlineMs, `Git did not finish within ${deadlineMs / 1000} seconds.`);
    signal?.addEventListener("abort", cancel);

    const chunks: Buffer[] = [];
    let [size, stderr] = [0, ""];
    child.stdout.on("data", (chunk: Buffer) =>
      (size += chunk.length) > MAX_OUTPUT_BYTES ? end("Git's answer is over 64 MB.") : chunks.push(chunk),
    );
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = shortened(stderr + text);
      said?.(text);
    });
    // Git may end before it has read its input, and its exit then says why.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", () =>
      end(`Git could not be started in ${cwd}. Check that it is installed, and that the folder is there.`),
    );
    // A hook may leave a job in the background that holds a pipe.
    onChildEnd(child, (code) => {
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      const bytes = Buffer.concat(chunks);
      if (code === 0 || also.includes(code ?? -1)) resolve({ code: code ?? 0, bytes, text: bytes.toString() });
      else reject(new GitError(stderr, shortened(bytes.toString()), code));
    });
    return promise.finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    });
  }
}
