// What another kit's host part needs to agree with what Review shows.
export { readBlob } from "./contents.ts";
export { countUnstagedRenames } from "./renames.ts";
