// What other kits need to know about files.
export { mediaTypeOf } from "./media-types.ts";
