export { scriptCommand, terminalCommand } from "../../../machines/system/shells.ts";
export { runScript } from "../script.ts";
