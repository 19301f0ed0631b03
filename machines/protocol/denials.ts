// Runtimes store a denied call as a failed one with a text, so that text is all that tells the two apart.

export const DENIED_BY_USER = "The user did not allow this call.";
/** Where an agent does not say whose refusal it was. */
export const DENIED = "It was not allowed.";
/** Ends the reason that a read-only thread gives. */
export const ONLY_READING = "Only reading and searching work.";
/** The last is what Pi's own permission gate says. */
const ENDINGS = [DENIED_BY_USER, DENIED, ONLY_READING, "Blocked by user"];

/** An agent may put words of its own before the reason. A command that only printed one has more lines. */
export function wasDenied(status: string, output: string): boolean {
  return status === "failed" && !output.includes("\n") && ENDINGS.some((ending) => output.endsWith(ending));
}
