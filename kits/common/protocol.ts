// What any part of a bundled kit may use.
import { threads } from "tau/kit";

export const threadId = threads.protocol.messages.start.shape.id;

/** Whether a URL's `hostname` names this computer, judged without a DNS look-up. */
export function isLoopbackName(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Quotes a text, where that is needed, so that a POSIX shell reads it as one word. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
