import { isDisconnected, messageOf } from "../../protocol/refusal.ts";

/** Browsers have no code for a script that could not be fetched. They report the failed request themselves. */
const NOT_FETCHED = /dynamically imported module|module script failed|Unable to preload CSS|when fetching the script/;

/**
 * Gives a handler for a failure in the page that nobody waits for. It writes the error and the message to the console,
 * unless the cause is that the host is away, which the page shows already.
 */
export function logInPage(message: string): (error: unknown) => undefined {
  return (error) => {
    // The error comes first, since the browser tests recognise a bug by how the line starts.
    if (!isDisconnected(error) && !NOT_FETCHED.test(messageOf(error))) console.error(error, message);
  };
}
