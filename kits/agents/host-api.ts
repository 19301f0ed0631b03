// What another kit's host part needs to give a new thread no more access than an existing one has.
export { type AccessSettings, ceilingFor, lowerOf } from "./access.ts";
