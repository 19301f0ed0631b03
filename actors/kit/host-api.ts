// `tau/kit/host`: what a kit's host and worker parts may use.
export { clients, OPEN_WORK, services } from "../../machines/protocol/kit-services.ts";
export { Feed } from "../../transports/feed.ts";
export { serve } from "../../transports/served.ts";
export { linesForward } from "../system/lines.ts";
export { readAtMost, readSmallFile } from "../system/small-file.ts";
export { isAlive, killTree } from "../system/process-trees.ts";
export { findProgram, spawnProgram } from "../system/programs.ts";
export { runProgram } from "../system/run-process.ts";
export { Git } from "./git/git.ts";
export type { HostPart } from "./kit-host.ts";
export { actors, defineTool, gates, media, observers, piStamp, policies } from "./slots.ts";
export { jobKinds, sandboxes, turnHooks, variables } from "./slots.ts";
export { releaseDatesProtocol } from "../../machines/protocol/release-dates.ts";

/** Loads what a kit needs to have work done on a remote host: `chooseMachine`, `RemoteFolder`, `upload` and `BlobStore`. */
export function loadRemoteWork(): Promise<RemoteWork> {
  // oxlint-disable-next-line no-restricted-imports -- This is how installed kits, which cannot import another kit, reach it.
  return import("../../kits/remote-work/api.ts");
}
type RemoteWork = typeof import("../../kits/remote-work/api.ts");

/** Working with folders on the host. */
export * as Folder from "./api/folder.ts";
/** Reading and editing a JSON file that the user also edits. Its comments and layout are kept. */
export * as JsonFile from "./api/json-file.ts";
/** Finding and ending processes by a tag that they inherit through their environment. */
export * as ProcessTag from "./api/process-tag.ts";
/** Running commands in the user's shell, on any system. */
export * as Shell from "./api/shell.ts";
