import { Refusal } from "tau/kit";
import { commitAt, entriesOf, type Git, GitError, type GitOptions, headOf, lineOf, operationIn } from "tau/kit/git";
import type { AccessSettings } from "./protocol.ts";

const NO_HOOKS_OR_MONITOR = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/** The repository that a project is in. A commit takes all of it, so paths are from its root. */
export class Repository {
  readonly git: Git;
  readonly root: string;
  readonly prefix: string;

  constructor(git: Git, root: string, prefix: string) {
    this.git = git;
    this.root = root;
    this.prefix = prefix;
  }

  static async around(git: Git, cwd: string): Promise<Repository> {
    try {
      const [root, prefix] = await Promise.all([git.rootOf(cwd), git.run(cwd, ["rev-parse", "--show-prefix"])]);
      return new Repository(git, root, lineOf(prefix));
    } catch (error) {
      if (!(error instanceof GitError) || !error.stderr.includes("not a git repository")) throw error;
      throw new Refusal("not-found", "This project is not in a Git repository. Run `git init` in it to start one.");
    }
  }

  runWithoutHooks(args: readonly string[], options?: GitOptions): ReturnType<Git["runWithoutHooks"]> {
    return this.git.runWithoutHooks(this.root, args, options);
  }

  /** For what the user asks for. Filters run, or what git-crypt guards would be staged in the clear. */
  run(args: readonly string[], options?: GitOptions): ReturnType<Git["run"]> {
    // Hooks would inherit these settings, so a commit and a push get none.
    const runsHooks = args[0] === "commit" || args[0] === "push";
    return this.git.run(this.root, [...(runsHooks ? [] : NO_HOOKS_OR_MONITOR), ...args], options);
  }

  /** For a question about refs or settings, which runs nothing. `undefined` if Git has no answer. */
  async value(...args: string[]): Promise<string | undefined> {
    return lineOf(await this.run(args, { also: [1] })) || undefined;
  }

  /** For a command that is given `-z`. */
  async paths(...args: string[]): Promise<string[]> {
    return entriesOf(await this.runWithoutHooks(args));
  }

  commitAt(ref: string): Promise<string | undefined> {
    return commitAt(this.git, this.root, ref);
  }

  /** Returns the current commit or, before the first one, the empty tree. */
  head(): Promise<string> {
    return headOf(this.git, this.root);
  }

  async branch(): Promise<string | undefined> {
    return (await this.value("symbolic-ref", "--quiet", "HEAD"))?.replace(/^refs\/heads\//, "");
  }

  async remotes(): Promise<string[]> {
    return (await this.value("remote"))?.split("\n") ?? [];
  }

  async gitFolder(): Promise<string> {
    return lineOf(await this.run(["rev-parse", "--absolute-git-dir"]));
  }

  async conflicts(): Promise<string[]> {
    const stages = await this.paths("ls-files", "--unmerged", "-z");
    return [...new Set(stages.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
  }

  /** Lists untracked files, without the inner repositories that Git lists as folders. */
  async untracked(...under: string[]): Promise<string[]> {
    const listed = await this.paths("ls-files", "--others", "--exclude-standard", "-z", "--", ...under);
    return listed.filter((path) => !path.endsWith("/"));
  }

  async standing(): Promise<AccessSettings> {
    const [branch, head, folder, conflicts] = await Promise.all([
      this.branch(),
      this.commitAt("HEAD"),
      this.gitFolder(),
      this.conflicts(),
    ]);
    const operation = operationIn(folder);
    const underway = operation === "bisect" ? undefined : operation;
    return { root: this.root, prefix: this.prefix, branch, hasCommits: head !== undefined, underway, conflicts };
  }
}
