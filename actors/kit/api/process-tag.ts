export { killTagged as kill, TAG_VARIABLE as VARIABLE } from "../../system/process-tags.ts";
export { recordGroup } from "../../system/process-groups.ts";
export { listTagged as list } from "../../system/tagged-processes.ts";
export { findTagged as find } from "../../system/process-table.ts";
