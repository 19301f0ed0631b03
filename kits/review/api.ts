// What another kit's host part needs to serve the versions of a file that Review shows.
export { readBlob } from "./contents.ts";
