// `tau/kit/cli`: what a kit's CLI part may use, besides the `Cli` that it is given.
export { settingsOf } from "../../machines/protocol/settings.ts";
export type { Cli } from "../cli/kit-parts.ts";
