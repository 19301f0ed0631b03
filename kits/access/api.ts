// What other bundled kits may use of the Access kit. It works while that kit is switched off.
export { askOrRemember, foldersOf, reasonIn, secretsAtStake } from "./agents.ts";
export { type Asked, toolSubject, verbForWriting } from "./cards.ts";
export { withoutShell } from "./commands.ts";
export { askInThread, requestApproval } from "./approvals.ts";
export { PROTECTED_NAMES } from "./coverage.ts";
export { asPiReads } from "./cards.ts";
export { filesMeantBy, fitsGlob, realPathOf } from "./paths.ts";
export { isSecret, type Secrets, secretsFor } from "./secrets.ts";
