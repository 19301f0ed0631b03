// What other bundled kits may use of Agents.
export { type Replied, request } from "./machine-request.ts";
