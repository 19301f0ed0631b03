// `tau/kit/git`: how a kit's host part reads a repository, and changes a checkout without ever losing a file.
export { GitContext } from "./git/context.ts";
export { Repository } from "./git/repository.ts";

/** One file before and after a change, as Git stores it. */
export * as TreeChange from "./api/tree-change.ts";
