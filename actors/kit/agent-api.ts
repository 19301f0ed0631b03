// `tau/kit/agent`: what a worker part needs to drive an agent's program.
export { unknownEvent } from "../../machines/host/unknown-events.ts";
export { defineAgent } from "./agent/serve.ts";
