import { realpath } from "node:fs/promises";
import { normalize } from "node:path";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { isWithin } from "../system/folders.ts";
import { killTree, OWN_GROUP } from "../system/process-trees.ts";
import { spawnProgram } from "../system/programs.ts";

const DEADLINE_MS = 30_000;
const MAX_OUTPUT_BYTES = 64 * 1024 ** 2;
const DRAIN_MS = 1000;
const STDERR_TAIL_LENGTH = 4000;
/** These would point Git at another repository than the folder's. */
const ELSEWHERE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX)$/;
const NEVER_PROMPT = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GIT_EDITOR: "true",
  LC_MESSAGES: "C",
  LANGUAGE: "C",
};
// A clone can bring a bare repository in any folder, whose config would name the program that fetches for it.
const LOOKING = ["core.fsmonitor=false", "core.hooksPath=/dev/null", "safe.bareRepository=explicit"].flatMap(
  (setting) => ["-c", setting],
);
/** These run no filter, so a second process need not look for any. */
const READS_NO_FILES = new Set<string | undefined>(["config", "for-each-ref", "rev-parse", "symbolic-ref"]);

/** For `git diff`, so that it runs no program that a repository names. */
export const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color"] as const;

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

  constructor(stderr: string) {
    const lock = /Unable to create '(.*\.lock)': File exists/.exec(stderr)?.[1];
    const held = `Another Git process holds ${lock}. Wait for it, or remove that file if none runs.`;
    super(lock ? "busy" : "failed", lock ? held : stderr.replaceAll(/^(fatal|error): /gm, "").trim());
    this.stderr = stderr;
  }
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
    const own = READS_NO_FILES.has(args[0]) ? [] : await this.#ownFilters(cwd, options.env);
    const blanks = own.flatMap((key, at) => [
      [`GIT_CONFIG_KEY_${at}`, key] as const,
      [`GIT_CONFIG_VALUE_${at}`, ""] as const,
    ]);
    const env = {
      ...options.env,
      ...(own.length > 0 && { ...Object.fromEntries(blanks), GIT_CONFIG_COUNT: String(own.length) }),
    };
    return this.run(cwd, ["--no-optional-locks", ...LOOKING, ...args], {
      ...options,
      env: { ...env, GIT_NO_LAZY_FETCH: "1" },
    });
  }

  async #ownFilters(cwd: string, env: GitOptions["env"]): Promise<string[]> {
    const query = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."];
    const listed = (await this.run(cwd, query, { env, also: [1] })).text.split("\0");
    return listed.filter((_, at) => at % 2 === 1 && !["global", "system"].includes(listed[at - 1] ?? ""));
  }

  /** For what the user has asked for, such as a commit. The repository's hooks run as they do in a terminal. */
  async run(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const { input, also = [], deadlineMs = DEADLINE_MS, signal, said } = options;
    const shell = Object.entries(await this.#environment()).filter(([name]) => !ELSEWHERE.test(name));
    const env = { ...Object.fromEntries(shell), ...NEVER_PROMPT, ...options.env };
    signal?.throwIfAborted();
    // A session of its own has no terminal, so `ssh` cannot ask either, and its hooks end with it.
    const child = spawnProgram("git", ["--literal-pathspecs", ...args], { cwd, env, ...OWN_GROUP });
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
      stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH);
      said?.(text);
    });
    child.stdin.on("error", () => {}).end(input);
    child.on("error", () =>
      end(`Git could not be started in ${cwd}. Check that it is installed, and that the folder is there.`),
    );
    // A hook may leave a job in the background that holds the pipe.
    child.on("exit", () => setTimeout(() => child.stderr.destroy(), DRAIN_MS).unref());
    child.on("close", (code) => {
      const bytes = Buffer.concat(chunks);
      if (code === 0 || also.includes(code ?? -1)) resolve({ code: code ?? 0, bytes, text: bytes.toString() });
      else
        reject(new GitError(stderr || bytes.toString().slice(-STDERR_TAIL_LENGTH) || `Git ended with code ${code}.`));
    });
    return promise.finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    });
  }
}
