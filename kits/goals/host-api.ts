// The check runner and the rules of a goal's rounds, for other kits' host parts.
export { type CheckResult, runCheck } from "./check.ts";
export { defaultCheck, limitsIn } from "./settings.ts";
export { eachMinute, followTurn, isWaiting, MINUTE_MS } from "./follow-turn.ts";
export { failurePrompt, stalled } from "./rounds.ts";
export { giveUp, limitTurn } from "./limited-turn.ts";
