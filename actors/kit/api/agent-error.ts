export { outcomeOfError as outcomeOf } from "../../../machines/host/provider-limit.ts";
export { conversationLost, signedOut, tooOld } from "../agent/driver.ts";
