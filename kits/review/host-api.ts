// What another kit's host part needs to commit a thread's work.
export { commitEverything, commitJob } from "./committing.ts";
export { pushBranch } from "./pushing.ts";
export { LIKELY_SECRET } from "./secrets.ts";
