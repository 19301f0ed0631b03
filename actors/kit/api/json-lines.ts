export { DAMAGED_LINE, readJsonLines as read } from "../agent/history-files.ts";
export { objectLines as split } from "../agent/lines.ts";
