// `tau/kit/git`: how a kit's host part reads a repository, and changes a checkout without ever losing a file.
export { checkoutMove } from "./git/checkout-rollback.ts";
export { GitContext } from "./git/context.ts";
export { statsIn } from "./git/file-versions.ts";
export type { GitOptions } from "./git/invocation.ts";
export { FILE_MODES, isSameFile, namesOf, reversed, treeChange } from "./git/output.ts";
export { Repository } from "./git/repository.ts";
export { newWorktree } from "./git/worktrees.ts";
