// What another kit's host part needs to commit a thread's work.
export { commitEverything, commitJob } from "./committing.ts";
