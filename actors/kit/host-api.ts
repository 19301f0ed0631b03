// `tau/kit/host`: what a kit's host and worker parts may use.
export { clients, OPEN_WORK, services } from "../../machines/protocol/kit-services.ts";
export { Feed } from "../../transports/feed.ts";
export { serve } from "../../transports/served.ts";
export { removeIn, setIn } from "../host/config/json-edit.ts";
export { editJson, editPiJson, readJson } from "../host/config/json-file.ts";
export { isWithin } from "../system/folders.ts";
export { withTemporaryFolder } from "../system/leftovers.ts";
export { linesForward } from "../system/lines.ts";
export { readAtMost, readSmallFile } from "../system/small-file.ts";
export { projectOf } from "../system/worktree-folders.ts";
export { killTagged, TAG_VARIABLE } from "../system/process-tags.ts";
export { listTagged } from "../system/tagged-processes.ts";
export { isAlive, killTree } from "../system/process-trees.ts";
export { findProgram, spawnProgram } from "../system/programs.ts";
export { runProgram } from "../system/run-process.ts";
export { watchFolder } from "../system/watchers.ts";
export { terminalCommand } from "../../machines/system/shells.ts";
export { Git } from "./git/git.ts";
export { GitError } from "./git/output.ts";
export type { HostPart, KitHost } from "./kit-host.ts";
export { actors, type Call, defineTool, gates, media, observers, piStamp, policies } from "./slots.ts";
export { jobKinds, turnHooks, variables } from "./slots.ts";
export type { JobKind } from "../../machines/protocol/job.ts";
export type { ObservedEvent } from "../../machines/protocol/kit-part.ts";
export { printOnce } from "./print-once.ts";
export { runScript } from "./script.ts";

/** Loads what a kit needs to have work done on a remote host: `chooseMachine`, `RemoteFolder`, `upload` and `BlobStore`. */
export function loadRemoteWork(): Promise<RemoteWork> {
  // oxlint-disable-next-line no-restricted-imports -- This is how installed kits, which cannot import another kit, reach it.
  return import("../../kits/remote-work/api.ts");
}
type RemoteWork = typeof import("../../kits/remote-work/api.ts");
export { releaseDatesProtocol } from "../../machines/protocol/release-dates.ts";
