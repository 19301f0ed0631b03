// What another kit's host part needs to set up, merge and remove worktrees as this kit does.
export { followed, isAncestor, upstreamOf } from "./branches.ts";
export { requireCheckout } from "./checkout.ts";
export { fetchBranch, fetchJob } from "./fetch.ts";
export { advanceJob, checkoutWith, sidesOf } from "./merge-back.ts";
export { MERGE_OPTIONS, mergeJob } from "./merge.ts";
export { runInScratchCheckout } from "./scratch-checkout.ts";
export { hasSetupScript, Setups } from "./setups.ts";
export { tearDown, teardownJob, teardownScriptOf } from "./teardown.ts";
export { promptToResolve } from "./words.ts";
