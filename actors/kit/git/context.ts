import { services } from "../../../machines/protocol/kit-services.ts";
import type { KitHost } from "../kit-host.ts";
import { checkoutMove, CheckoutMoves } from "./checkout-rollback.ts";
import { FileChanges } from "./file-changes.ts";
import { Git } from "./git.ts";
import { SavedCopies } from "./saved-copies.ts";
import { WorktreeRemover } from "./worktree-removal.ts";
import { newWorktree, Worktrees } from "./worktrees.ts";

/** A host part's means to read repositories and to change checkouts safely: `git`, `files`, `copies`, `moves`, `worktrees` and `remover`. */
export class GitContext {
  /** The schema of what `moves` plans, for a job to store. */
  static readonly checkoutMove = checkoutMove;
  /** The schema of what `worktrees` plans, for a job to store. */
  static readonly newWorktree = newWorktree;

  readonly peer: KitHost["peer"];
  readonly jobs: KitHost["jobs"];
  readonly logged: KitHost["logged"];
  readonly git: Git;
  readonly copies: SavedCopies;
  readonly files: FileChanges;
  readonly moves: CheckoutMoves;
  readonly worktrees: Worktrees;
  readonly remover: WorktreeRemover;

  constructor({ peer, jobs, logged }: KitHost) {
    this.peer = peer;
    this.jobs = jobs;
    this.logged = logged;
    this.git = new Git(() => peer.ask(services, "environment", {}));
    this.copies = new SavedCopies(async () => (await peer.ask(services, "folders", {})).state);
    this.files = new FileChanges(this.copies, peer);
    this.moves = new CheckoutMoves(this.git, this.files);
    this.worktrees = new Worktrees(this.git, this.copies);
    this.remover = new WorktreeRemover(this);
  }
}
