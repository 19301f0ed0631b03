export { signed } from "../approval.ts";
export { diffLinesOf as linesOf, readPatch as read, readPatchInSteps as readInSteps } from "../patch.ts";
