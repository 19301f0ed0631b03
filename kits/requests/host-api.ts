// How another kit's host part reaches a project's forge.
export { listAt } from "./cli-api.ts";
export { type Discussion, type Endpoint, maybe, read } from "./forge.ts";
export { Forges } from "./forges.ts";
export { commentIn, posted } from "./github-discussion.ts";
export { HttpError } from "./http.ts";
export type { Place } from "./place.ts";
export { isLocal } from "./remote.ts";
