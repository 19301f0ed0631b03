export { HOST_STOPPED, isCommand, type Outcome, promptFields as fields, titleOf } from "../../protocol/prompt.ts";
