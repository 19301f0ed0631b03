// `tau/kit`: what every part of a kit may use.
export { logInPage } from "../client/device/page-log.ts";
export { firstState, readOnce, readWholeThread } from "../client/link/watching.ts";
export { recapOf } from "../host/recap.ts";
export { isCovered, TOKEN_KINDS, usageOf } from "../host/usage.ts";
export { type Address, command, type Peer, repeatable, wholeFeed } from "../protocol/actor.ts";
export { blobMessages } from "../protocol/blobs.ts";
export { DENIALS } from "../protocol/denials.ts";
export { folderMaking, type OwnFolder } from "../protocol/folder-maker.ts";
export { doctorProtocol, type Finding, host } from "../protocol/host.ts";
export { kits } from "../protocol/kits.ts";
export { findRemoteHost, type RemoteHostInfo, machines, peerOn, STATUS_WORDS } from "../protocol/remote-hosts.ts";
export { modelsOf } from "../protocol/models.ts";
export {
  type AccessLevel,
  accessLevel,
  HOST_STOPPED,
  type Outcome,
  promptFields,
  titleOf,
} from "../protocol/prompt.ts";
export { ignoreRefusal, messageOf, parseOrRefuse, Refusal } from "../protocol/refusal.ts";
export { priority, threadAt, threadId, type ThreadInfo, type ThreadRow, type ThreadView } from "../protocol/thread.ts";
export { threads } from "../protocol/threads.ts";
export type { Item } from "../protocol/transcript.ts";
export { isOlder } from "../versions.ts";
export { approvalCard, signed } from "./approval.ts";
export { action, createActorWith, type EffectsOf, required, resource, stopTree, task } from "../effects.ts";
export { type Replied, request } from "../request.ts";
export { counted } from "../words.ts";
export { isLoopbackName } from "./loopback.ts";
export { diffLinesOf, readPatch, readPatchInSteps } from "./patch.ts";
export { isTheme } from "./permissions.ts";
export { type Contribution, defineSlot } from "./slot.ts";
