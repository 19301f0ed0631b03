// `tau/kit`: what every part of a kit may use.
export { firstState, listThreads, readOnce } from "../client/link/watching.ts";
export { settledOf } from "../host/settled.ts";
export { command, repeatable, wholeFeed } from "../protocol/actor.ts";
export { blobMessages } from "../protocol/blobs.ts";
export { folderMaking } from "../protocol/folder-maker.ts";
export { doctorProtocol, host } from "../protocol/host.ts";
export { kits } from "../protocol/kits.ts";
export { machines, peerOn } from "../protocol/remote-hosts.ts";
export { modelsOf } from "../protocol/models.ts";
export { messageOf, Refusal } from "../protocol/refusal.ts";
export { service } from "../protocol/service.ts";
export { threadAt } from "../protocol/thread.ts";
export { threads } from "../protocol/threads.ts";
export { isOlder } from "../versions.ts";
export { counted } from "../words.ts";
export { type Contribution, defineSlot } from "./slot.ts";

/** Asking the user to approve a tool call, and reporting a denial. */
export * as Approval from "./api/approval.ts";
/** Reading and writing unified diffs. */
export * as Patch from "./api/patch.ts";
/** What a prompt consists of, and how its turn ended. */
export * as Prompt from "./api/prompt.ts";
/** Declaring the effects of an XState machine once, and running it with them. */
export * as Statechart from "./api/statechart.ts";
/** A thread's messages and tool calls. */
export * as Transcript from "./api/transcript.ts";
