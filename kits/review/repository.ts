import { Refusal } from "tau/kit";
import { Repository as GitRepository } from "tau/kit/git";
import { Git } from "tau/kit/host";
import type { RepositoryStatus } from "./protocol.ts";

const NO_HOOKS_OR_MONITOR = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/** The repository that a project is in. A commit takes all of it, so paths are from its root. */
export class Repository extends GitRepository {
  readonly prefix: string;

  constructor(git: Git, root: string, prefix: string) {
    super(git, root);
    this.prefix = prefix;
  }

  static async around(git: Git, cwd: string): Promise<Repository> {
    try {
      const [root, prefix] = await Promise.all([git.rootOf(cwd), git.run(cwd, ["rev-parse", "--show-prefix"])]);
      return new Repository(git, root, prefix.line);
    } catch (error) {
      if (!(error instanceof Git.Error) || !error.stderr.includes("not a git repository")) throw error;
      throw new Refusal("not-found", "This project is not in a Git repository. Run `git init` in it to start one.");
    }
  }

  /** For what the user asks for. Filters run, or what git-crypt guards would be staged in the clear. */
  runWithFilters(args: readonly string[], options?: Git.Options): ReturnType<Git["run"]> {
    return this.run([...NO_HOOKS_OR_MONITOR, ...args], options);
  }

  /** For a question about refs or settings, which runs nothing. `undefined` if Git has no answer. */
  async value(...args: string[]): Promise<string | undefined> {
    return (await this.runWithFilters(args, { also: [1] })).line || undefined;
  }

  /** For a command that is given `-z`. */
  async paths(...args: string[]): Promise<string[]> {
    return (await this.runWithoutHooks(args)).entries;
  }

  async branch(): Promise<string | undefined> {
    return (await this.value("symbolic-ref", "--quiet", "HEAD"))?.replace(/^refs\/heads\//, "");
  }

  async remotes(): Promise<string[]> {
    return (await this.value("remote"))?.split("\n") ?? [];
  }

  async gitFolder(): Promise<string> {
    return (await this.runWithFilters(["rev-parse", "--absolute-git-dir"])).line;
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

  async standing(): Promise<RepositoryStatus> {
    const [branch, head, folder, conflicts] = await Promise.all([
      this.branch(),
      this.commitAt("HEAD"),
      this.gitFolder(),
      this.conflicts(),
    ]);
    const operation = this.operationIn(folder);
    const underway = operation === "bisect" ? undefined : operation;
    return { root: this.root, prefix: this.prefix, branch, hasCommits: head !== undefined, underway, conflicts };
  }
}
