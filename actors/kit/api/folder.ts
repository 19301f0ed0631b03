export { isWithin } from "../../system/folders.ts";
export { withTemporaryFolder as withTemporary } from "../../system/leftovers.ts";
export { filesNamedBy } from "../../system/named-files.ts";
export { watchFolder as watch } from "../../system/watchers.ts";
export { projectOf } from "../../system/worktree-folders.ts";
export { statsIn } from "../git/file-versions.ts";
export { filesAt, removeFolder as remove } from "../git/uncommitted-files.ts";
