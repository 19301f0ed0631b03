// What another kit's host part needs to remove a worktree that was set up by this kit.
export { tearDown, teardownJob, teardownScriptOf } from "./teardown.ts";
