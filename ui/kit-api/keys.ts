export { canonical } from "../../machines/keys/chords.ts";
export { IS_MAC } from "../format.ts";
export { useHint } from "../keys/live-bindings.ts";
