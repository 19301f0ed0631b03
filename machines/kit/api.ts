// `tau/kit`: what every part of a kit may use.
export { logInPage } from "../client/device/page-log.ts";
export { firstState, readOnce, readWholeThread } from "../client/link/watching.ts";
export { addressOn } from "../client/link/host-location.ts";
export { recapOf } from "../host/recap.ts";
export { isCovered, type Spending, TOKEN_KINDS, usageOf } from "../host/usage.ts";
export { type Address, command, type FeedShape, type Peer, repeatable, wholeFeed } from "../protocol/actor.ts";
export { blobMessages } from "../protocol/blobs.ts";
export { DENIED, DENIED_BY_USER, ONLY_READING } from "../protocol/denials.ts";
export { folderMaking, type OwnFolder } from "../protocol/folder-maker.ts";
export { host, type RuntimeInfo } from "../protocol/host.ts";
export type { Clock } from "../protocol/clock.ts";
export { type KitInfo, kits } from "../protocol/kits.ts";
export { findRemoteHost, type RemoteHostInfo, machines, peerOn, STATUS_WORDS } from "../protocol/remote-hosts.ts";
export { type Catalog, type Model, modelsOf } from "../protocol/models.ts";
export {
  type AccessLevel,
  accessLevel,
  HOST_STOPPED,
  type Outcome,
  promptFields,
  titleOf,
} from "../protocol/prompt.ts";
export { type Answer, type Question } from "../protocol/question.ts";
export { ignoreRefusal, isDisconnected, messageOf, parseOrRefuse, Refusal } from "../protocol/refusal.ts";
export {
  type Priority,
  priority,
  threadAt,
  type ThreadEvent,
  threadId,
  type ThreadInfo,
  type ThreadRow,
  type ThreadStatus,
  type ThreadView,
} from "../protocol/thread.ts";
export { type Project, threads } from "../protocol/threads.ts";
export type { ExecutionPolicy } from "../protocol/tools.ts";
export type { Item, ItemOf } from "../protocol/transcript.ts";
export { isOlder } from "../versions.ts";
export type { AgentProgram } from "./agent-program.ts";
export { approvalCard, signed } from "./approval.ts";
export { action, createActorWith, type EffectsOf, required, resource, task } from "../effects.ts";
export { counted } from "../words.ts";
export { isLoopbackName } from "./loopback.ts";
export { diffLinesOf, type FilePatch, type Hunk, type Line, readPatch, readPatchInSteps } from "./patch.ts";
export { askToPick } from "./pick.ts";
export { smallModelFor } from "./small-model.ts";
export { isTheme } from "./permissions.ts";
export { type Contribution, defineSlot, type Slot } from "./slot.ts";
