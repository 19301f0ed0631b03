// `tau/kit/cli`: what a kit's CLI part may use.
export { type Command, Option } from "commander";
export { readStandardInput } from "../cli/input.ts";
export type { Cli, CliPart } from "../cli/kit-parts.ts";
export {
  formatTime,
  oneLine,
  print,
  printJson,
  printList,
  printTable,
  quotedPath,
  tell,
  write,
} from "../cli/output.ts";
export { settingsOf, valueIn } from "../../machines/protocol/settings.ts";
