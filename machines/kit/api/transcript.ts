export { readWholeThread as readWhole } from "../../client/link/watching.ts";
export { liveLabel } from "../../client/transcript/work-labels.ts";
export { recapOf as recap } from "../../host/recap.ts";
export { type Item } from "../../protocol/transcript.ts";
