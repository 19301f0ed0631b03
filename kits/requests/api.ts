// What other kits need to have a thread's work go to the forge as a pull request.
export { requests } from "./protocol.ts";

/**
 * Returns `kitOptions` for a prompt. Once its thread has succeeded, Tau commits and pushes the work, creates a pull
 * request and watches it. With `merge`, it also merges the request when that is ready.
 */
export function requestOptions({ merge = false }: { merge?: boolean } = {}): Record<string, unknown> {
  return { "tau.requests": { merge } };
}
