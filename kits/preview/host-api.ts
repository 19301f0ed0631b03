// What another kit's host part needs to give an agent a screen of its own, as this kit does.
export { OnDemand } from "./on-demand.ts";
export { Screenshots } from "./screenshots.ts";
