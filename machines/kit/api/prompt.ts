export { HOST_STOPPED, isCommand, type Outcome, promptFields as fields, titleOf } from "../../protocol/prompt.ts";
export { restricts, stricter } from "../../protocol/prompt.ts";
export { blockOf as contextBlock, splitContext } from "../../client/composer/prompt-context.ts";
