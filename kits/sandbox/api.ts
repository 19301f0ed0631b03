// What other kits may use of the sandbox.
export { shellWord } from "./shell-word.ts";
